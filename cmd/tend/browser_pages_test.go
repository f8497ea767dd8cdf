//go:build unix

package main

import (
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// doing is a call of browser_action: the action's name, and its other arguments.
func doing(action string, arguments ...string) string {
	return `browser_action {` + strings.Join(append([]string{`"action":"` + action + `"`}, arguments...), ",") + `}`
}

func TestAClickLandsOnItsElementOrIsNotMade(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<fancy-button><template shadowrootmode=open><button onclick="out.append('saved;')"><slot></slot></button></template><b>Save</b></fancy-button>
		<fancy-button><template shadowrootmode=open><button onclick="out.append('sent;')"><slot></slot></button></template>Send</fancy-button>
		<p><input id=terms type=checkbox style="position:absolute;left:-9999px"><label for=terms>Agree</label>
		<p style="position:relative"><button style="width:200px" onclick="out.append('wide;')">Wide</button><i style="position:absolute;left:80px;width:40px;height:30px"></i></p>
		<div style="position:relative"><iframe srcdoc="<button>Behind</button>"></iframe><div id=veil onclick="out.append('veil;')" style="position:absolute;inset:0" aria-hidden=true></div></div>
		<div style="height:2000px"></div><iframe style="scale:.5" srcdoc="<div style='height:900px'></div><button onclick=parent.out.append('far;')>Far</button>"></iframe><p id=out></p>`)
	p.browses("",
		exchange{`browser_tab {"url":"page.html"}`, `[e1] button "Save"`, `[e2] button "Send"`, `[e3] checkbox "Agree"`, `[e4] button "Wide"`, `[e5] button "Behind"`, `[e6] button "Far"`},
		exchange{doing("click", `"ref":"e1"`), "saved;"},
		exchange{doing("click", `"ref":"e2"`), "sent;"},
		exchange{doing("click", `"ref":"e3"`), `checkbox "Agree" checked`},
		exchange{doing("click", `"ref":"e4"`), "wide;"},
		exchange{doing("click", `"ref":"e5"`), `is covered by <div id="veil"`},
		exchange{doing("click", `"ref":"e6"`), "far;", "!veil;"},
	)
}

func TestTypingReachesFieldsThatScriptsManage(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<meta charset=utf-8><form onsubmit="out.append('booked ' + day.value + ';'); return false"><input id=day type=date><button>Book</button></form>
		<button id=erase onclick="out.append('erased;')">Erase</button><input id=city aria-label=City value=old><textarea id=note aria-label=Note></textarea>
		<div id=code oninput="event.target.nextElementSibling?.focus()"><input maxlength=1><input maxlength=1><input maxlength=1></div><p id=out></p>
		<script>
		// As React does, this ignores an event whose value was assigned by a script.
		const plain = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
		let known = "";
		Object.defineProperty(day, "value", {get: plain.get, set(value) { plain.set.call(this, known = value) }});
		day.oninput = () => day.value != known && out.append("noticed;");
		erase.focus();
		</script>`)
	p.browses("",
		exchange{doing("type", `"url":"page.html","selector":"#day","text":"2030-01-31","submit":true`), "noticed;booked 2030-01-31;", "!erased;"},
		exchange{doing("type", `"selector":"#day","text":""`), "!error", "!= \"2030"},
		exchange{doing("type", `"selector":"#code :first-child","text":"407"`), `= "4"`, `= "0"`, `= "7"`},
		exchange{doing("type", `"selector":"#city","text":"Zoë's 東京 & \"Co\" 🙂 ~A_1"`), `"City" = "Zoë's 東京 & \"Co\" 🙂 ~A_1"`},
		exchange{doing("type", `"selector":"#note","text":"one\n\ttwo"`), `"Note" = "one\n\ttwo"`},
		exchange{doing("press", `"selector":"#out","key":"Enter"`), "cannot take the focus", "!-32000"},
		exchange{doing("press", `"selector":"body","key":"x"`), "The snapshot is unchanged"},
	)
}

func TestAReferenceNeverMeansAnotherElement(t *testing.T) {
	p := newBrowserTrial(t, "cv.txt", "my life", "popup.html", `<button onclick=window.close()>Done</button>`,
		"page.html", `<button onclick="this.textContent = 'Erased'">Erase</button><div id=app><input type=file aria-label=CV></div>
		<button onclick="app.innerHTML = app.innerHTML">Render</button><a href=popup.html target=_blank>Help</a><input id=off type=file disabled hidden>`)
	const gone = "is no longer in the page"
	p.browses("",
		exchange{`browser_tab {"url":"page.html"}`, `[e1] button "Erase"`, `[e2] button "CV"`},
		exchange{doing("click", `"ref":"e3"`), `[e5] button "CV"`},
		exchange{doing("upload", `"ref":"e2","paths":["cv.txt"]`), gone},
		exchange{doing("press", `"ref":"e2","key":"Enter"`), gone},
		exchange{doing("scroll", `"ref":"e2"`), gone},
		exchange{`browser_extract {"ref":"e2"}`, gone},
		exchange{doing("upload", `"selector":"#off","paths":["cv.txt"]`), "is disabled"},
		exchange{doing("click", `"ref":"e4"`), "The page opened tab 2"},
		exchange{doing("wait", `"tab":2,"text":"Done"`), `[e6] button "Done"`},
		exchange{doing("click", `"ref":"e1"`), "e1 is in tab 1"},
		exchange{doing("click", `"ref":"e6"`), "Tab 2 closed itself"},
		exchange{doing("click", `"ref":"e6"`), "error[stale]"},
		exchange{`browser_extract {}`, "Erase", "!Erased"},
	)
}

func TestWaitingAndSelectorsSeeIntoComponents(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<my-app><template shadowrootmode=open><style>.unseen {}</style><p>Loading</p><p hidden>Secret</p>
		<button id=go onclick="this.previousElementSibling.previousElementSibling.remove()">Go</button></template></my-app>
		<iframe srcdoc="Framed words"></iframe><iframe hidden srcdoc="Secret"></iframe><script>document.write("Route " + location.search + location.hash)</script>`)
	p.browses("",
		exchange{doing("wait", `"url":"page.html?a=1#/cart","text":"Loading"`), "Route ?a=1#/cart"},
		exchange{doing("wait", `"text":"Framed words"`), "!error"},
		exchange{doing("wait", `"text":"Loading","gone":true,"timeout":1`), "error[timeout]"},
		exchange{doing("wait", `"text":"Secret","gone":true`), "!error"},
		exchange{doing("wait", `"text":"unseen","gone":true`), "!error"},
		exchange{doing("wait", `"selector":"#go"`), "!error"},
		exchange{doing("click", `"selector":"#go"`), `button "Go"`, "!Loading"},
	)
}

func TestAChangeAtTheEndOfALongPageIsShown(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<button id=buy onclick="this.ariaPressed = true; out.innerHTML = '<p>Sold out</p><button onclick=out.remove()>Close</button>'">Buy</button>
		<table><tr><th>Name<th>Debit<th>Credit<tr><td>Ada<td><td>5</table>`+strings.Repeat("<p>One of very many lines of a long list</p>", 500)+`<div id=out></div>`)
	p.browses("",
		exchange{`browser_tab {"url":"page.html"}`, "Ada\n  (empty)\n  5\n", "lines more"},
		exchange{doing("click", `"ref":"e1"`), `button "Buy" pressed`, "Sold out\n" + `[e2] button "Close"`},
		exchange{doing("click", `"ref":"e2"`), "2 lines went", "!Sold out"},
	)
}

func TestAPageThatNeverEndsIsStoppedAndCanBeRead(t *testing.T) {
	p := newBrowserTrial(t)
	slow := p.serveSite(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/never":
			<-r.Context().Done()
		case "/ask":
			_, _ = io.WriteString(w, `<script>document.write(confirm("Enter?") ? "Inside" : "Outside")</script>`)
		default:
			_, _ = io.WriteString(w, `<h1>First half</h1><script src=/never></script>`)
		}
	})
	p.browses("--allow-host "+slow.host,
		exchange{doing("navigate", `"url":"`+slow.url+`","timeout":10`), "error[timeout]"},
		exchange{`browser_extract {}`, "# First half"},
		exchange{doing("navigate", `"url":"`+slow.url+`/never","timeout":1`), "had not answered after 1s"},
		exchange{doing("navigate", `"url":"`+slow.url+`/ask","accept":true`), "Inside"},
	)
}

func TestADownloadDoesNotWaitForThePagesImages(t *testing.T) {
	p := newBrowserTrial(t)
	files := p.serveSite(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/never":
			<-r.Context().Done()
		case "/a.zip":
			w.Header().Set("Content-Disposition", "attachment")
			_, _ = io.WriteString(w, "PK")
		case "/a.pdf":
			_, _ = io.WriteString(w, "%PDF-1.4")
		default:
			_, _ = io.WriteString(w, `<html><img src=/never><a href=/a.zip>Get</a>`)
		}
	})
	p.browses("--allow-host "+files.host,
		exchange{doing("click", `"url":"`+files.url+`","selector":"a"`), `The download of "a.zip" was not saved`},
		exchange{doing("evaluate", `"script":"location.reload(); await new Promise(() => {})"`), "went on to another page", "!-32000"},
		exchange{`browser_extract {"url":"` + files.url + `/a.pdf"}`, "The read tool gives its text", "!chrome"},
	)
}

func TestAFormIsShownAsWhatCanBeActedOn(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<form>Order<input name=attributes type=hidden><input type=date aria-label=Day value=2030-01-31>
		<select aria-label=Size><optgroup label=Small><option>S</select><a href=cart.html><svg width=9 height=9></svg></a></form>`)
	p.browses("",
		exchange{`browser_tab {"url":"page.html"}`, `[e1] date "Day" = "2030-01-31"` + "\n [e2] combobox", `  option "S"`, "[e3] link to file://", "cart.html"},
		exchange{`browser_extract {}`, "Order", "!error"},
	)
}

func TestAScriptsValueIsBoundedInTheDataToo(t *testing.T) {
	p := newBrowserTrial(t, "page.html", "Page")
	out, _ := p.tend(append([]string{"tool", "browser_action", `{"action":"evaluate","url":"page.html","script":"'x'.repeat(1e6)"}`, "--json"}, strings.Fields(everyFlag)...)...)
	if !strings.Contains(out, "xxx…") || len(out) > 150<<10 {
		t.Errorf("the result has %d bytes: %.200s", len(out), out)
	}
}

func TestTheConsoleReadsAsInTheBrowser(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<script>console.error("%cWarning: %s has %d keys, 100%% %s", "color: red", "List", 2); console.log("ids", [4, 5], "%s")</script>`)
	p.browses("", exchange{`browser_state {"url":"page.html"}`, "error: Warning: List has 2 keys, 100% %s\n", "log: ids [4, 5] %s\n"})
}

func TestCallsAtOnceEachReadTheirOwnPage(t *testing.T) {
	p := newBrowserTrial(t, "a.html", "Page a", "b.html", "Page b", "c.html", "Page c")
	call := p.servedTo()
	read := func(name string) {
		result := call(&mcp.CallToolParams{Name: "browser_extract", Arguments: map[string]string{"url": name + ".html"}})
		if got := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(got, "Page "+name) {
			t.Errorf("%s.html gave %q", name, got)
		}
	}
	read("a")
	var running sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		running.Go(func() { read(name) })
	}
	running.Wait()
}

func TestABrowserThatDiedIsNamedAndStartsAgain(t *testing.T) {
	p := newBrowserTrial(t, "a.html", "Page a")
	p.must(os.WriteFile(p.path("browser.sh"), []byte("#!/bin/sh\necho $$ >\"$0.pid\"\nexec chromium \"$@\"\n"), 0o700))
	p.env = []string{"TEND_BROWSER=" + p.path("browser.sh")}
	call := p.servedTo()
	says := func(arguments map[string]string, want string) {
		result := call(&mcp.CallToolParams{Name: "browser_extract", Arguments: arguments})
		if got := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(got, want) {
			t.Fatalf("%v gave %q, want %q", arguments, got, want)
		}
	}
	says(map[string]string{"url": "a.html"}, "Page a")
	written, err := os.ReadFile(p.path("browser.sh.pid"))
	p.must(err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
	p.must(err)
	p.must(syscall.Kill(pid, syscall.SIGKILL))
	for range 2 { // by the second call tend knows of it beforehand
		says(map[string]string{}, "the browser has exited")
	}
	says(map[string]string{"url": "a.html"}, "Page a")
}

func TestAKeyReachesAnotherSitesFrameOnlyByReference(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<iframe sandbox srcdoc="<input aria-label=Card>"></iframe>`)
	p.browses("",
		exchange{`browser_tab {"url":"page.html"}`, `[e1] textbox "Card"`},
		exchange{doing("click", `"ref":"e1"`), "!error"},
		exchange{doing("press", `"key":"4"`), "the focus is in a frame of another site"},
		exchange{doing("press", `"key":"2","ref":"e1"`), `"Card" = "2"`},
	)
}

func TestAScaledScreenshotSaysSo(t *testing.T) {
	p := newBrowserTrial(t, "page.html", `<body style="margin:0;height:2000px">Tall`)
	p.browses("",
		exchange{`browser_screenshot {"url":"page.html"}`, "A picture of the window", "!scaled"},
		exchange{`browser_screenshot {"full_page":true}`, "by 2000 pixels"},
	)
}
