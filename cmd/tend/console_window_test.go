//go:build unix

package main

import (
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/charmbracelet/x/xpty"
)

var updateScreens = flag.Bool("update-screens", false, "rewrite testdata/screens from what the console shows")

const (
	keyEnter, keyTab, keyShiftTab = "\r", "\t", "\x1b[Z"
	keyUp, keyDown, keyEnd        = "\x1b[A", "\x1b[B", "\x1b[F"
	// keyEsc is spelt as in the kitty protocol, which no later key can be taken for a part of.
	keyEsc = "\x1b[27u"
	// idle is shown while the draft is empty and no turn runs.
	idle = "Say what you want done"
)

// window is a terminal emulator in which the console runs.
type window struct {
	*trial
	process *exec.Cmd
	pty     *xpty.UnixPty

	mu       sync.Mutex
	emulator *vt.Emulator
	// raw is every byte that tend wrote.
	raw []byte
}

func (p *trial) inWindow(columns int, args ...string) *window {
	return p.startInWindow(columns, p.command("tend", args...))
}

func (p *trial) startInWindow(columns int, process *exec.Cmd) *window {
	const rows = 24
	pty, err := xpty.NewUnixPty(columns, rows)
	p.must(err)
	w := &window{trial: p, process: process, pty: pty, emulator: vt.NewEmulator(columns, rows)}
	process.Env = append(process.Env, "TERM=xterm-256color", "COLORTERM=truecolor", "HOME="+filepath.Dir(p.root), "TEND_SERVERS=none")
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.must(pty.Start(process))
	go func() { _, _ = io.Copy(pty, w.emulator) }() // its answers to queries
	go func() { _, _ = io.Copy(w, pty) }()
	p.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		_ = pty.Close()
	})
	return w
}

func (w *window) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.raw = append(w.raw, data...)
	return w.emulator.Write(data)
}

func (w *window) written() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.raw)
}

var trailingBlanks = regexp.MustCompile(`(?m) +$`)

// text returns the scrollback and the screen.
func (w *window) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var all strings.Builder
	if !w.emulator.IsAltScreen() {
		for _, line := range w.emulator.Scrollback().Lines() {
			all.WriteString(line.String() + "\n")
		}
	}
	return strings.TrimRight(trailingBlanks.ReplaceAllString(all.String()+w.emulator.String(), ""), "\n") + "\n"
}

func (w *window) until(what string, holds func() bool) {
	w.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience/2 {
			w.Fatalf("waited in vain for %s\nThe terminal shows:\n%s", what, w.text())
		}
	}
}

// shows waits until the terminal has the texts in this order.
func (w *window) shows(texts ...string) {
	w.Helper()
	w.until(strings.Join(texts, " … "), func() bool {
		rest, found := w.text(), true
		for _, text := range texts {
			if _, rest, found = strings.Cut(rest, text); !found {
				break
			}
		}
		return found
	})
}

func (w *window) press(keys ...string) {
	_, err := w.pty.Write([]byte(strings.Join(keys, "")))
	w.must(err)
}

// typeIn presses keys as a person does, never so that they run together into a paste.
func (w *window) typeIn(keys ...string) {
	const endOfLine = "\x05"
	w.press(strings.Join(keys, endOfLine))
}

func (w *window) paste(text string) { w.press("\x1b[200~", text, "\x1b[201~") }

// varying are times, ids, the spinner, and counts that follow the system prompt.
var varying = regexp.MustCompile(`[0-9.]+s\b|context [0-9.]+[k%]?|[0-9.]+k? tokens|[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]`)

// looksLike waits until the terminal shows testdata/screens/NAME.txt, in which last is the last text to appear.
func (w *window) looksLike(name, last string) {
	w.Helper()
	w.shows(last)
	path := filepath.Join("testdata", "screens", name+".txt")
	steady := func() string { return varying.ReplaceAllString(w.text(), "#") }
	if *updateScreens {
		time.Sleep(time.Second)
		w.must(os.WriteFile(path, []byte(steady()), 0o644))
	}
	golden, err := os.ReadFile(path)
	w.must(err)
	w.until(path+" (-update-screens rewrites it):\n"+string(golden), func() bool { return steady() == string(golden) })
}

func (w *window) ends(status int) {
	w.Helper()
	if err := w.process.Wait(); w.process.ProcessState.ExitCode() != status {
		w.Fatalf("ended with %v, want status %d. The terminal shows:\n%s", err, status, w.text())
	}
}
