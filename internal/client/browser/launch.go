package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
)

const (
	startTime = 60 * time.Second
	// abandonedAfter is when a profile that a killed tend left behind is removed.
	abandonedAfter = 7 * 24 * time.Hour
)

// Find returns the browser's program: the one named, or else one that is installed.
func Find(named string) (string, error) {
	if runtime.GOOS == "windows" {
		return "", fault.New(fault.Unavailable, "the browser tools do not run on Windows itself. Run tend in WSL, with `sudo apt install chromium`.")
	}
	candidates := []string{
		"chromium", "google-chrome", "google-chrome-stable", "chromium-browser",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
	}
	if named != "" {
		candidates = []string{named}
	}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(program)
		}
	}
	if named != "" {
		return "", fault.New(fault.Unavailable, "TEND_BROWSER names %s, which is not a program. Correct it, or unset it.", named)
	}
	return "", fault.New(fault.Unavailable, "neither Chromium nor Chrome is on PATH. Install one, as with `sudo apt install chromium` or `brew install --cask google-chrome`, or name it in TEND_BROWSER.")
}

// switches leave the browser no way out but the proxy, which only the pages' context is given.
func switches(root bool) []string {
	all := []string{
		"--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--no-default-browser-check",
		"--proxy-server=socks5://nowhere.invalid:1", "--proxy-bypass-list=<-loopback>", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad", "--disable-default-apps",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--password-store=basic", "--use-mock-keychain",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-gpu", "--mute-audio", "--hide-scrollbars", "--deny-permission-prompts", "--disable-back-forward-cache",
		// A page's frames share its process, so that one outline covers them all.
		"--disable-site-isolation-trials",
		"--disable-features=IsolateSandboxedIframes,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,Prerender2,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
	}
	if root { // as whom Chromium refuses to start with its sandbox
		all = append(all, "--no-sandbox")
	}
	return all
}

// launcher moves the pipes to where the browser expects them. Unlike a debugging
// port, they are open to no other program. A confined browser is given no
// profile, as it can write only to the sandbox's temporary folder. It also
// puts a socket in that folder, and a socket's path must be short.
const launcher = `profile=${1:-$TMPDIR/browser}; shift
[ ${#TMPDIR} -le 55 ] || TMPDIR=/tmp
XDG_CONFIG_HOME=$profile XDG_CACHE_HOME=$profile XDG_DATA_HOME=$profile exec "$@" --user-data-dir="$profile" 3<&0 4>&1 </dev/null >&2`

// instance is one run of the browser's program.
type instance struct {
	session
	process *proc.Process
	proxy   *proxy
	profile string
}

func (b *Browser) launch(ctx context.Context) (err error) {
	program, err := Find(b.Program)
	if err != nil {
		return err
	}
	runner, err := b.admitStart()
	if err != nil {
		return err
	}
	run := &instance{}
	defer func() {
		if err != nil {
			run.end()
		}
	}()
	confined := runner.Sandbox.Mode() == sandbox.On
	if !confined {
		run.profile, err = newProfile(b.Profiles)
		if err != nil {
			return fault.New(fault.Failed, "the browser's profile could not be made: %v.", err)
		}
	}
	run.proxy, err = serveProxy()
	if err != nil {
		return err
	}
	argv := slices.Concat([]string{"/bin/sh", "-c", launcher, "browser", run.profile, program}, switches(os.Geteuid() == 0))
	run.process, err = runner.Start(proc.Spec{Argv: argv, Dir: "/", Confined: confined})
	if err != nil {
		return err
	}
	run.wire = &wire{pipe: chromedp.NewPipeConn(run.process.Stdout, run.process.Stdin), lost: make(chan struct{}), waiting: map[int64]chan *cdproto.Message{}}
	go run.listen(func(message *cdproto.Message) { b.handle(run, message) })
	err = b.prepare(ctx, run)
	if err != nil && ctx.Err() == nil {
		_ = run.process.Close()
		return fault.New(fault.Unavailable, "%s did not start. Check that it runs, or name another in TEND_BROWSER. It said:\n%s", program, strings.TrimSpace(run.process.Log.Tail(1000)))
	}
	return err
}

// prepare makes the context of all pages, and has every request and new tab wait for tend.
func (b *Browser) prepare(ctx context.Context, run *instance) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	made, err := call(ctx, run.session, target.CreateBrowserContext, target.CreateBrowserContextParams{
		ProxyServer: "socks5://" + run.proxy.listener.Addr().String(), ProxyBypassList: "<-loopback>",
	})
	if err != nil {
		return err
	}
	err = errors.Join(
		do(ctx, run.session, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true), Patterns: []*fetch.RequestPattern{{URLPattern: "*"}}}),
		do(ctx, run.session, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: made.BrowserContextID, EventsEnabled: new(true)}),
		do(ctx, run.session, target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}),
	)
	if err == nil {
		b.mu.Lock()
		b.run, b.context = run, made.BrowserContextID
		b.mu.Unlock()
	}
	return err
}

func newProfile(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	others, _ := os.ReadDir(folder) // tidying up is a courtesy
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(folder, other.Name()))
		}
	}
	return os.MkdirTemp(folder, "profile-")
}

func (run *instance) end() {
	if run.process != nil {
		// Asked to, the browser also removes its temporary files.
		tell(run.session, cdpbrowser.Close, struct{}{})
		select {
		case <-run.process.Done():
		case <-time.After(2 * time.Second):
		}
		_ = run.process.Close()
	}
	if run.proxy != nil {
		_ = run.proxy.listener.Close()
	}
	if run.profile != "" {
		_ = os.RemoveAll(run.profile)
	}
}
