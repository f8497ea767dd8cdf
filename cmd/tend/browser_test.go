//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

const (
	loginPage = `<title>Sign in</title><form method=post action=/login><label>User <input name=user value=old></label>
		<label>Password <input name=password type=password></label><select name=plan aria-label=Plan><option>Free<option value=p>Paid</select>
		<button>Sign in</button></form>`
	homePage = `<title>Home</title><h1>Welcome, %s</h1><p hidden>Hidden words</p><p id=out></p>
		<button id=erase onclick="out.textContent = confirm('Erase all?') ? 'Erased' : 'Kept'">Erase</button>
		<button id=pop onclick="window.open('/popup')">Help</button> <a id=get href=/report download=report.txt>Report</a>
		<input id=file type=file hidden onchange="this.files[0].text().then(t => out.textContent = 'Got ' + t)"><button id=pick onclick=file.click()>Attach</button>
		<button id=under style="position:fixed;right:0;top:0">Under</button><div id=veil style="position:fixed;right:0;top:0;width:99px;height:99px"></div>
		<iframe srcdoc="<button onclick=&quot;this.textContent='Pressed'&quot;>Framed</button>"></iframe><div onclick=this.remove()>Dismiss</div><div style="height:3000px"></div>
		<script>console.warn("low on", {flour: 2}); fetch("/missing"); out.textContent = "Theme " + localStorage.theme;
		new WebSocket("ws://" + location.host + "/socket").onmessage = e => document.body.append(e.data)</script>`
)

func serveShop(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch user, err := r.Cookie("user"); {
	case r.URL.Path == "/login" && r.FormValue("password") == "sésame" && r.FormValue("plan") == "p":
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), HttpOnly: true})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case r.URL.Path == "/socket":
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			_ = socket.Write(r.Context(), websocket.MessageText, []byte("Live news"))
			_ = socket.Close(websocket.StatusNormalClosure, "")
		}
	case r.URL.Path == "/popup":
		_, _ = io.WriteString(w, "<script>alert('Hello')</script>Help text")
	case r.URL.Path == "/report":
		_, _ = io.WriteString(w, "figures")
	case r.URL.Path != "/":
		http.NotFound(w, r)
	case err != nil:
		_, _ = io.WriteString(w, loginPage)
	default:
		_, _ = fmt.Fprintf(w, homePage, user.Value)
	}
}

func newBrowserTrial(t *testing.T, files ...string) *trial {
	needs.Program(t, "chromium")
	return newTrial(t, files...)
}

// browses runs one turn of these calls, with flags on top of those that allow every action.
func (p *trial) browses(flags string, all ...exchange) {
	p.Helper()
	p.plans(all...)
	p.leavesNothing(func() { p.tend(strings.Fields("run work " + everyFlag + " " + flags)...) })
	results := p.model.Last().Results()
	if len(results) != len(all) {
		p.Fatalf("%d results of %d: %q", len(results), len(all), results)
	}
	for i, e := range all {
		p.Logf("%s\n%s", e[0], results[i])
		for _, want := range e[1:] {
			if part, negated := strings.CutPrefix(want, "!"); strings.Contains(results[i], part) == negated {
				p.Errorf("%s: want %q", e[0], want)
			}
		}
	}
	if left, _ := filepath.Glob(p.path("../tend/*/browser/profile-*")); len(left) > 0 {
		p.Errorf("the browser left %q", left)
	}
}

func TestTheBrowserSignsInAndWorksInAPage(t *testing.T) {
	p := newBrowserTrial(t, "cv.txt", "my life", ".env", "KEY=1", "../outside/far.txt", "far")
	shop := p.serveSite(serveShop)
	open := `browser_tab {"url":"` + shop.url + `"}`
	act := func(arguments string) string { return `browser_action {"action":` + arguments + `}` }
	p.browses("--allow-host "+shop.host,
		exchange{act(`"click","ref":"e1"`), "no tab is open"},
		exchange{open, `"Sign in"`, `[e1] textbox "User" = "old"`, `[e3] combobox "Plan"`, `option "Paid"`, `[e4] button "Sign in"`},
		exchange{act(`"type","ref":"e1","text":"ada"`), `"User" = "ada"`},
		exchange{act(`"select","ref":"e3","options":["Gold"]`), "There are: Free, Paid"},
		exchange{act(`"select","ref":"e3","options":["Paid"]`), `"Plan" = "Paid"`},
		exchange{act(`"type","ref":"e2","text":"sésame","submit":true`), `heading "Welcome, ada"`, `[e9] button "Under"`, `[e10] button "Framed"`, `[e11] clickable "Dismiss"`},
		exchange{act(`"click","ref":"e4"`), "error[stale]"},
		exchange{act(`"wait","text":"Live news"`), "!error"},
		exchange{act(`"click","ref":"e10"`), `button "Pressed"`},
		exchange{act(`"click","ref":"e11"`), "Welcome", "!Dismiss"},
		exchange{act(`"click","ref":"e11"`), "error[stale]"},
		exchange{act(`"click","ref":"e9"`), `is covered by <div id="veil"`},
		exchange{act(`"click","selector":"button"`), "error[ambiguous]"},
		exchange{act(`"click","selector":"#erase"`), `"Erase all?", and was dismissed`, "Kept"},
		exchange{act(`"press","selector":"#erase","key":"Enter","accept":true`), "Erased"},
		exchange{act(`"upload","selector":"#pick","paths":["../outside/far.txt"]`), "error[outside_root]"},
		exchange{act(`"upload","selector":"#file","paths":[".env"]`), "error[private]"},
		exchange{act(`"upload","selector":"#pick","paths":["cv.txt"]`), "!error"},
		exchange{act(`"wait","text":"Got my life"`), "!error"},
		exchange{act(`"click","selector":"#get"`), `The download of "report.txt" was not saved`},
		exchange{act(`"scroll","direction":"top"`), "Pixels 0 to 800 of"},
		exchange{act(`"evaluate","script":"localStorage.theme = 'dark'; await Promise.resolve({sum: 1 + 1})"`), `{"sum":2}`},
		exchange{act(`"evaluate","script":"nothing()"`), "ReferenceError"},
		exchange{act(`"evaluate","script":"for (;;);","timeout":1`), "error[timeout]"},
		exchange{`browser_extract {}`, "# Welcome, ada", "[Report](" + shop.url + "/report)", "!Hidden words"},
		exchange{`browser_state {}`, "warning: low on {flour: 2}", "/missing: status 404", "user = (HttpOnly", "theme = dark"},
		exchange{`browser_state {"action":"save","name":"ada"}`, "1 cookie and the local storage of 1 site"},
		exchange{act(`"click","selector":"#pop"`), "The page opened tab 2"},
		exchange{act(`"wait","tab":2,"text":"Help text"`), "!error"},
		exchange{`browser_tab {"action":"close"}`, "Closed tab 2", "tab 1: " + shop.url},
	)
	p.browses("--allow-host "+shop.host,
		exchange{open, `button "Sign in"`},
		exchange{`browser_state {"action":"restore","name":"bob"}`, `["ada"]`},
		exchange{`browser_state {"action":"restore","name":"ada"}`, "Restored"},
		exchange{act(`"reload"`), "Welcome, ada", "Theme dark"},
		exchange{act(`"navigate","url":"` + shop.url + `/lost"`), "status 404"},
		exchange{act(`"back"`), "Welcome, ada"},
	)
}

func TestAPageReachesOnlyWhatWasApproved(t *testing.T) {
	p := newBrowserTrial(t, ".env", "var secret = 1", "../outside/far.js", "var far = 1", "near.js", "var near = 1",
		"page.html", `<script src=.env></script><script src=link.js></script><script src=../outside/far.js></script><script src=near.js></script>
		<a href=.env>Keys</a><script>document.write([typeof secret, typeof far, typeof near])</script>`)
	p.must(os.Symlink("../outside/far.js", p.path("link.js")))
	other := p.serveSite(serveShop)
	page := p.serveSite(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, other.url, http.StatusFound)
			return
		}
		_, _ = fmt.Fprintf(w, `<html><link rel=preconnect href=%[1]s><img src=%[1]s/a.png><iframe src=%[1]s></iframe><a href=%[1]s>Away</a><script>
			fetch("%[1]s"); new WebSocket("ws://%[2]s/socket"); new Worker(URL.createObjectURL(new Blob(["fetch('%[1]s')"])))</script>`, other.url, other.host)
	})
	p.browses("--allow-host "+page.host,
		exchange{`browser_extract {"url":"` + other.url + `"}`, "error[private]"},
		exchange{`browser_tab {"url":"` + page.url + `"}`, "Not contacted, for lack of approval: " + other.host},
		exchange{`browser_action {"action":"click","selector":"a"}`, "was kept from going to " + other.url},
		exchange{`browser_extract {"url":"` + page.url + `/away"}`, "--allow-host " + other.host},
		exchange{`browser_tab {"url":"` + page.url + `","hosts":["` + other.host + `"]}`, "--allow-host " + other.host},
		exchange{`browser_extract {"url":"page.html"}`, "undefined,undefined,number", "Not loaded (private)", "Not loaded (outside_root)"},
		exchange{`browser_action {"action":"click","selector":"a"}`, "was kept from going to", "!secret"},
		exchange{`browser_extract {"url":"file://` + p.path(".env") + `"}`, "error[private]"},
		exchange{`browser_extract {"url":"view-source:file://` + p.path(".env") + `"}`, "error[", "!var secret"},
		exchange{`browser_extract {"url":"chrome://version"}`, "error[unsupported]"},
	)
	if hits := other.hits.Load(); hits > 0 {
		t.Errorf("the host that was not approved got %d requests", hits)
	}
}

func TestAPersonIsAskedAboutEachHostAndThenItsActions(t *testing.T) {
	p := newBrowserTrial(t)
	shop := p.serveSite(serveShop)
	door := p.serveSite(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, shop.url, http.StatusFound) })
	p.model.Add(
		modeltest.Call("browser_tab", `{"url":"`+door.url+`"}`),
		modeltest.Call("browser_action", `{"action":"type","ref":"e1","text":"ada"}`),
		modeltest.Call("browser_action", `{"action":"click","ref":"e4"}`), modeltest.Text("Tried."))
	s := p.onTerminal()
	s.say("sign in")
	s.answer("contact "+door.host, "y")
	s.answer("contact "+shop.host, "y")
	s.expect(`type in textbox "User" on ` + shop.host + " (cannot be undone)")
	s.answer("allow all actions on "+shop.host+" in the browser", "a")
	s.expect("Tried.")
	s.quit()
	p.results(`button "Sign in"`, `"ada"`, "/login, status 404")
}

func TestAScreenshotIsAnImageOfTheElement(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<div style="height:2000px"></div><div id=box style="width:120px;height:40px;background:#f00"></div>`)
	p.browses("", exchange{`browser_screenshot {"url":"page.html","selector":"#box","width":400}`, "A picture of #box"})
	request, err := json.Marshal(p.model.Last())
	p.must(err)
	_, encoded, _ := strings.Cut(string(request), "base64,")
	data, err := base64.StdEncoding.DecodeString(encoded[:max(0, strings.IndexAny(encoded, `"\`))])
	p.must(err)
	shot, _, err := image.Decode(bytes.NewReader(data))
	p.must(err)
	if red, green, _, _ := shot.At(60, 20).RGBA(); shot.Bounds().Size() != image.Pt(120, 40) || red != 0xffff || green != 0 {
		t.Errorf("the picture is %v, with %v in the middle", shot.Bounds(), shot.At(60, 20))
	}
}

func TestWithoutABrowserTheToolsSayHowToGetOne(t *testing.T) {
	p := newTrial(t)
	p.env = []string{"TEND_BROWSER=no-such-browser"}
	p.toolSays("browser_tab", fields{}, "", "error[unavailable]", "TEND_BROWSER names no-such-browser")
}
