package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"tend/internal/testutil/modeltest"
)

// site is a server on loopback that counts its requests.
type site struct {
	url, host string
	hits      atomic.Int32
}

func (p *trial) serveSite(handler http.HandlerFunc) *site {
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Add(1)
		handler(w, r)
	}))
	p.Cleanup(server.Close)
	s.url, s.host = server.URL, server.Listener.Addr().String()
	return s
}

// fields are a tool's arguments.
type fields map[string]any

// toolSays makes one call, whose text must hold each wanted part, or lack one that starts with "!".
func (p *trial) toolSays(name string, arguments fields, flags string, want ...string) {
	p.Helper()
	encoded, err := json.Marshal(arguments)
	p.must(err)
	out, _ := p.tend(append([]string{"tool", name, string(encoded), "--json"}, strings.Fields(flags)...)...)
	var result toolOutcome
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		p.Fatalf("%s %s: %v\n%s", name, encoded, err, out)
	}
	for _, part := range want {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(result.Text, part) == absent {
			p.Errorf("%s %.300s %s: %q is there: %v\n%.2000s", name, encoded, flags, part, absent, result.Text)
		}
	}
}

func TestAURLIsReadAsItsKind(t *testing.T) {
	p := newTrial(t)
	article := "<title>Bread</title><nav><a href=/shop>Shop</a></nav><article>" + strings.Repeat("<p>"+strings.Repeat("Flour, water, salt and a good deal of time. ", 9), 5) + "</article>"
	pages := map[string][2]string{
		"/":            {"text/html; charset=iso-8859-1", "<h1>Caf\xe9</h1><script>secret()</script><a href=menu>Menu</a>"},
		"/article":     {"text/html", article},
		"/book.ipynb":  {"text/html", "<p>Sign in first."},
		"/japan.txt":   {"text/plain; charset=Shift_JIS", "\x93\xfa\x96\x7b\nsecond\n"},
		"/odd.txt":     {"text/plain; charset=no-such", "plain"},
		"/data":        {"application/json", `{"z":12345678901234567890,"a":"` + strings.Repeat("x", 200) + `"}`},
		"/John_3:16":   {"text/plain", "one\ntwo\nthree\n"},
		"/blob":        {"application/octet-stream; charset=iso-8859-1", "\x00\xe9\x01"},
		"/app":         {"text/html", `<div id=root></div><script src=app.js></script>`},
		"/with space?": {"text/plain", "spaced"},
	}
	s := p.serveSite(func(w http.ResponseWriter, r *http.Request) {
		switch page, ok := pages[r.URL.Path]; {
		case ok:
			w.Header().Set("Content-Type", page[0])
			_, _ = io.WriteString(w, page[1])
		case r.URL.Path == "/old":
			http.Redirect(w, r, "/japan.txt", http.StatusMovedPermanently)
		case r.URL.Path == "/circle":
			http.Redirect(w, r, "/circle", http.StatusFound)
		case r.URL.Path == "/local":
			http.Redirect(w, r, "file:///notes.txt", http.StatusFound)
		case r.URL.Path == "/busy":
			http.Error(w, "Back at noon.", http.StatusServiceUnavailable)
		case r.URL.Path == "/cut":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "the start")
		case r.URL.Path == "/vast":
			w.Header().Set("Content-Encoding", "gzip")
			packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			_, _ = packer.Write(make([]byte, 65<<20))
			_ = packer.Close()
		default:
			http.NotFound(w, r)
		}
	})
	for path, want := range map[string][]string{
		"":                     {"# Café", "[Menu](" + s.url + "/menu)", "!secret"},
		":raw":                 {"<h1>Café</h1><script>"},
		"/article#recipe":      {"1|# Bread", "!Shop", "add :full"},
		"/article:full":        {"[Shop]", "Flour"},
		"/book.ipynb":          {"1|Sign in first."},
		"/old":                 {"1|日本", "redirected to " + s.url + "/japan.txt"},
		"/japan.txt:2":         {"2|second", "!日本"},
		"/odd.txt":             {"1|plain"},
		"/data":                {`2| "z": 12345678901234567890,`},
		"/data:raw":            {`{"z":123`},
		"/John_3:16":           {"1|one"},
		"/John_3:16:2-":        {"2|two", "!one"},
		"/blob":                {"00 e9 01"},
		"/app":                 {"scripts were not run"},
		"/with space%3F?q=a b": {"spaced"},
		"/missing":             {"error[not_found]", "404"},
		"/busy":                {"error[failed]", "503", "Back at noon."},
		"/circle":              {"error[failed]", "circle"},
		"/local":               {"error[unsupported]"},
		"/cut":                 {"error[failed]", "broke off"},
		"/vast":                {"error[too_large]"},
		"/100%":                {"error[invalid]"},
	} {
		p.toolSays("read", fields{"path": s.url + path}, "--allow-host "+s.host, want...)
	}
}

func TestNothingIsSentToAHostThatIsNotApproved(t *testing.T) {
	p := newTrial(t)
	other := p.serveSite(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "there") })
	first := p.serveSite(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.url, http.StatusFound) })
	direct, allowed := fields{"path": other.url}, "--allow-host "+other.host
	p.toolSays("read", direct, "--yes", "error[private]", allowed)
	p.toolSays("read", fields{"path": strings.Replace(other.url, "127.0.0.1", "LocalHost.", 1)}, "--yes", "error[private]")
	p.toolSays("read", fields{"path": first.url}, "--yes --allow-host "+first.host, "error[private]", "redirects to "+other.url)
	p.toolSays("read", direct, allowed+" --profile organize", "error[not_allowed]")
	p.toolSays("read", direct, allowed+" --dry-run", "Would contact "+other.host, "GET "+other.url)
	p.model.Add(reading(other.url), modeltest.Text("Refused."))
	if _, status := p.tend("run", "Read it."); status != 3 {
		t.Errorf("run exited with %d", status)
	}
	if _, status := p.tend("tools", "--allow-host", other.url); status != 2 {
		t.Errorf("a URL as a host exited with %d", status)
	}
	p.save("../tend/config.toml", "[rules.deny]\nhosts = ['127.0.0.1']\n")
	p.toolSays("read", direct, allowed, "error[denied]")
	p.toolSays("read", fields{"path": strings.Replace(other.url, "127.0.0.1", "localhost", 1)}, "--allow-host localhost", "error[denied]")
	if other.hits.Load() != 0 {
		t.Fatal("the host was contacted")
	}
	p.save("../tend/config.toml", "[rules.allow]\nhosts = ['"+other.host+"']\n")
	p.toolSays("read", fields{"path": first.url}, "--plan --allow-host "+first.host, "1|there")
}

func TestAPersonApprovesEachHost(t *testing.T) {
	p := newTrial(t)
	page := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "at "+r.URL.Path) }
	a, b := p.serveSite(page), p.serveSite(page)
	for _, address := range []string{a.url + "/1", a.url + "/2", a.url + "/3", b.url + "/4"} {
		p.model.Add(reading(address))
	}
	s := p.onTerminal("run", "Read them.", "--allow-write", "--yes")
	s.answer("GET "+a.url+"/1", "y")
	s.answer("allow "+a.host+" this session", "a")
	s.expect("auto-approved: contact " + a.host)
	s.answer("GET "+b.url+"/4", "n")
	for s.watch() {
	}
	if a.hits.Load() != 3 || b.hits.Load() != 0 {
		t.Errorf("the hosts got %d and %d requests", a.hits.Load(), b.hits.Load())
	}
}

func TestReadingOnContinuesTheSameDownload(t *testing.T) {
	p := newTrial(t)
	var edition atomic.Int32
	s := p.serveSite(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat(fmt.Sprintf("edition %d\n", edition.Add(1)), 2500))
	})
	byOffset := modeltest.Calls(modeltest.ToolCall{Name: "read", Arguments: `{"path": "` + s.url + `", "offset": 2400}`})
	p.model.Add(reading(s.url), reading(s.url+"/:2001-"), byOffset, reading(s.url), modeltest.Text("Read."))
	p.tend("run", "Read it.", "--allow-host", s.host)
	p.results("more: read "+s.url+"/:2001-]", "2001|edition 1", "2400|edition 1", "1|edition 2")
}

// serveSearch answers as each of the three services does, and sets up SearXNG.
func (p *trial) serveSearch() string {
	s := p.serveSite(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch asked := r.Method + " " + r.URL.Path; {
		case asked == "GET /res/v1/web/search" && r.Header.Get("X-Subscription-Token") == "brave-key":
			fmt.Fprintf(w, `{"web": {"results": [{"title": "Brave", "url": "https://example.com/b", "page_age": "2025-01-02T03:04:05", "description": "It&#x27;s %s"}]}}`, r.FormValue("q")+" "+r.FormValue("freshness"))
		case asked == "POST /search" && r.Header.Get("Authorization") == "Bearer tavily-key":
			fmt.Fprintf(w, `{"results": [{"title": "Tavily", "url": "https://example.com/t", "content": %q}]}`, body)
		case asked == "GET /search" && r.FormValue("q") == "nothing":
			fmt.Fprint(w, `{"results": [], "unresponsive_engines": []}`)
		case asked == "GET /search" && r.FormValue("format") == "json":
			hit := `{"title": "Sear\nXNG", "url": "https://example.com/s", "publishedDate": null, "content": "` + strings.Repeat("word ", 40) + `"}`
			fmt.Fprint(w, `{"results": [`+strings.Repeat(hit+",", 20)+hit+`]}`)
		default:
			http.Error(w, "bad token "+r.Header.Get("X-Subscription-Token"), http.StatusForbidden)
		}
	})
	p.env = []string{"SEARXNG_URL=" + s.url}
	return s.host
}

func TestWebSearch(t *testing.T) {
	p := newTrial(t)
	query := fields{"query": "rye & spelt", "recent": "week", "limit": 2}
	p.toolSays("web_search", query, "--yes", "error[unavailable]", "BRAVE_API_KEY, TAVILY_API_KEY or SEARXNG_URL")
	host := p.serveSearch()
	allowed := "--allow-host " + host
	p.toolSays("web_search", query, "", "error[private]")
	p.toolSays("web_search", query, "--dry-run", "Search with searxng for: rye & spelt")
	p.toolSays("web_search", query, allowed, "2. Sear XNG\nhttps://example.com/s\nword", "!3. ")
	p.toolSays("web_search", fields{"query": "nothing"}, allowed, "[no results]")
	p.env = []string{"SEARXNG_URL=http://" + host + "/html-only/"}
	p.toolSays("web_search", query, allowed, "search.formats")

	use := func(provider string, variables ...string) {
		p.env = variables
		p.save("../tend/config.toml", fmt.Sprintf("[web_search]\nprovider = %q\nurl = 'http://%s'\n", provider, host))
	}
	use("brave")
	p.toolSays("web_search", query, allowed, "error[unavailable]", "BRAVE_API_KEY is not set")
	use("brave", "BRAVE_API_KEY=wrong-key")
	p.toolSays("web_search", query, allowed, "403", "check BRAVE_API_KEY", "!wrong-key")
	use("brave", "BRAVE_API_KEY=brave-key")
	p.toolSays("web_search", query, allowed, "1. Brave\nhttps://example.com/b\n2025-01-02: It's rye & spelt pw\n")
	use("tavily", "BRAVE_API_KEY=brave-key", "TAVILY_API_KEY=tavily-key")
	p.toolSays("web_search", query, allowed, "1. Tavily", `"max_results":2,"time_range":"week"`)
	p.toolSays("bash", fields{"command": "env"}, "--allow-command --yes", "PATH=", "!-key")
}
