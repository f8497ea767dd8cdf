//go:build unix

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/term"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

const floorToRound = `{"path":"tax.go","edits":[{"old_string":"Floor","new_string":"Round"}]}`

const taxSource = "package tax\n\nfunc Of(x float64) float64 {\n\treturn math.Floor(x * rate)\n}\n"

func TestConsoleAsksChangesAndUndoes(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource, "a.wav", "1", "take 2.wav", "22")
	p.model.Add(
		modeltest.Call("edit", floorToRound),
		modeltest.Call("file_move", `{"items":[{"glob":"*.wav","to":"audio/"}]}`),
		modeltest.Text("## Done\n\nIt now **rounds**: 日本語 🎉\n\n- one\n- two\n\n```go\nreturn 1\n```\n\n| a | b |\n|---|--:|\n| x | 12 |"),
	)
	w := p.inWindow(60, "--task", "Round the tax.")
	w.looksLike("edit", "yes, once")
	p.holds("tax.go", taxSource)
	w.press("y")
	w.shows("✓ edit", "yes, once")
	w.looksLike("batch", "yes, once")
	w.press("y")
	w.looksLike("answer", "takes it back")
	p.holds("audio/a.wav", "1")

	w.press("/diff", keyEnter)
	w.shows("› /diff", "4 +     return math.Round", "→ audio/a.wav")
	w.press("/und", keyEnter)
	w.shows("Undid turn")
	p.holds("tax.go", taxSource)
	w.typeIn("/history", keyEnter, "/redo", keyEnter, "/quit", keyEnter)
	w.shows("› /history", "Round the tax.", "undone")
	w.ends(0)
	p.holds("audio/a.wav", "1")
	if strings.Contains(w.written(), "\x1b[?1049h") || regexp.MustCompile(`\x1b\[\?100[0-356]h`).MatchString(w.written()) {
		t.Error("the console took the alternate screen or the mouse")
	}
}

func TestConsoleTakesAPasteWithoutMarkersAsOneMessage(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource)
	p.model.Add(modeltest.Call("edit", floorToRound))
	w := p.inWindow(80)
	w.shows("asks first")
	w.press("first\r\tsee @tax.go\r\nthird\r")
	w.shows("third")
	w.press("\x05", keyEnter)
	w.shows("yes, once")
	w.press("yarn build\r")
	w.shows("yarn build")
	p.holds("tax.go", taxSource)
	if said := p.model.Last().Said("user"); len(said) != 1 || said[0] != "first\n\tsee @tax.go\nthird\n" {
		t.Errorf("the model got %q", said)
	}
}

func TestConsoleSaysNoWithAReason(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource)
	p.model.Add(modeltest.Call("edit", floorToRound), modeltest.Call("bash", `{"command":"touch made"}`))
	w := p.inWindow(80, "--task", "Go.")
	w.shows("yes, once")
	w.typeIn(keyTab, "any rate, really", keyEnter)
	w.shows("No: any rate", "$ touch made", "Run this command?", "ALL commands")
	w.press(keyEsc)
	w.shows("Done.")
	p.results("any rate, really", "error[denied]")
	p.holds("tax.go", taxSource)
	if _, err := os.Stat(p.path("made")); err == nil {
		t.Error("the command ran")
	}
}

func TestConsoleShowsAllOfALongChangeOnce(t *testing.T) {
	p := newTrial(t)
	var content strings.Builder
	for n := range 300 {
		fmt.Fprintf(&content, "row %d.\n", n)
	}
	p.model.Add(modeltest.Call("write", `{"path":"long.txt","content":`+strconv.Quote(content.String())+`}`))
	w := p.inWindow(60, "--task", "Go.")
	w.shows("yes, once", "301 lines above")
	before := w.text()
	if rows := regexp.MustCompile(`row \d+\.\n`).FindAllString(before, -1); strings.Join(rows, "") != content.String() || strings.Contains(before, "\n\n\n") {
		t.Errorf("the scrollback holds:\n%s", before)
	}
	w.press("\x0f")
	w.shows("row 0.", "1-23 of 301")
	w.press(keyEnd)
	w.shows("row 299.", "279-301 of 301")
	w.press("q")
	w.until("the question as it was", func() bool { return w.text() == before })
	w.press("y")
	w.shows("Done.")
	p.holds("long.txt", content.String())
}

func TestConsolePreviewsAWriteAndStops(t *testing.T) {
	p := newTrial(t)
	arguments := strconv.Quote(`{"path":"new.py","content":"import os\nprint(os.getc`)
	p.model.Add(modeltest.Stall(modeltest.Chunk(`{"content":"Writing it."}`, "") +
		modeltest.Chunk(`{"tool_calls":[{"index":0,"id":"c","function":{"name":"write","arguments":`+arguments+`}}]}`, "")))
	w := p.inWindow(60, "--task", "Go.")
	w.shows("print(os.getc")
	w.press("and tests", keyEnter)
	w.looksLike("streaming", "queued")
	w.press(keyEsc)
	w.looksLike("stopped", "Stopped.")
	if len(p.model.Requests()) != 1 {
		t.Error("the queued message was sent after the stop")
	}
}

func TestConsoleTailsACommandAndSteers(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("bash", `{"command":"seq 101 120; until test -e go; do sleep 0.02; done"}`))
	w := p.inWindow(80, "--yes", "--task", "Go.")
	w.shows("\nauto-approved: run seq", "│ 115", "│ 120", "esc stops")
	w.press("Use tabs.", keyEnter)
	w.shows("queued: Use tabs.")
	p.save("go", "")
	w.shows("✓ bash", "› Use tabs.", "Done.", idle)
	if said := p.model.Last().Said("user"); len(p.model.Requests()) != 2 || said[len(said)-1] != "Use tabs." {
		t.Errorf("the model was told %q", said)
	}
	w.press("\x0f")
	w.shows("$ seq", "101", "q closes")
}

func TestConsoleReceiptCountsAStoppedCommandsChanges(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("bash", `{"command":"touch a b; echo $((6*7)); sleep 600"}`))
	w := p.inWindow(80, "--yes", "--task", "Go.")
	w.shows("│ 42")
	w.press(keyEsc)
	w.shows("create a", "Stopped.", "2 files changed", "/undo takes it back")
}

func TestConsoleCompletesPathsAndKeepsPastes(t *testing.T) {
	p := newTrial(t, "src/my parser.rs", "fn quince() {}\n", "build/parser.o", "", ".gitignore", "build/\n", "other.txt", "medlar\n")
	w := p.inWindow(60)
	w.shows("asks first")
	w.press("See @pars")
	w.looksLike("popup", "my parser.rs")
	w.press(keyTab)
	w.paste("line one\r\n@other.txt\r")
	w.press("日本🎉x\x7f")
	w.looksLike("draft", "日本")
	w.press(keyEnter)
	w.shows("Done.", idle)
	said := strings.Join(p.model.Last().Said("user"), "")
	if !strings.HasPrefix(said, "See src/my parser.rs line one\n@other.txt\n日本🎉\n") || !strings.Contains(said, "quince") || strings.Contains(said, "medlar") {
		t.Errorf("the model was told %q", said)
	}
	w.press(keyUp)
	w.shows("Done.", "› See @")
}

func TestConsoleAttachesImagesAndUsesTheEditor(t *testing.T) {
	var picture bytes.Buffer
	p := newTrial(t, "../bin/edit", "#!/bin/sh\necho \"Edited: $(cat \"$1\")\" > \"$1\"\n")
	p.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	p.save("../my shot.png", picture.String())
	p.must(os.Chmod(p.path("../bin/edit"), 0o700))
	process := p.command("tend")
	process.Env = append(process.Env, "EDITOR="+p.path("../bin/edit"))
	w := p.startInWindow(200, process)
	w.shows("asks first")
	w.paste(strings.ReplaceAll(p.path("../my shot.png"), " ", `\ `))
	w.shows("[image: my shot.png]")
	w.press("\x07")
	w.shows("› Edited: ")
	w.press(keyEnter)
	w.shows("Done.")
	if sent := p.model.Last().Messages[1].Content; len(sent.Images) != 1 || !strings.HasPrefix(sent.Text, "Edited: ") {
		t.Errorf("the model got %+v", sent)
	}
}

func TestConsoleGrantsAPrefixAndCountsTheCost(t *testing.T) {
	p := newTrial(t, "../tend/config.toml", "context_window = 100000\n[prices]\ninput = 2\noutput = 10\n")
	p.model.Add(
		modeltest.Call("bash", `{"command":"uname"}`), modeltest.Call("bash", `{"command":"uname"}`),
		modeltest.Answer{Text: "Twice.", Input: 50_000, Output: 2_000}.Step(),
	)
	w := p.inWindow(60, "--task", "Go.")
	w.shows("yes, once", "  p  ")
	w.press("p")
	w.shows("\nauto-approved: run uname", "Twice.", "52k tokens", idle, "context 50% · 52k tokens · $0.12")
	p.model.Add(modeltest.Answer{Text: "The notes.", Input: 8_000, Output: 1_000}.Step())
	w.press("/compact", keyEnter)
	w.shows("61k tokens · $0.15")
}

func TestConsoleModes(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource)
	p.model.Add(modeltest.Call("edit", floorToRound), modeltest.Text("Planned."), modeltest.Call("edit", floorToRound))
	w := p.inWindow(80)
	w.shows("asks first")
	w.press(keyShiftTab, keyShiftTab)
	w.shows("approves undoable")
	w.press(keyShiftTab)
	w.shows("plan mode")
	w.typeIn("/tools", keyEnter, "/plan Go.", keyEnter)
	w.shows("closed: plan mode", "not allowed", "Planned.", idle)
	p.holds("tax.go", taxSource)
	w.press(keyShiftTab, keyShiftTab, "Now.", keyEnter)
	w.shows("\nauto-approved: edit tax.go", "+     return math.Round", "Done.", "approves edits")
}

func TestConsoleMovesBetweenConversationsAndModels(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Text("A quince."), modeltest.Call("ask_user", `{"question":"Which?","choices":["pear","plum"]}`))
	w := p.inWindow(80, "--task", "Name a fruit.")
	w.shows("A quince.", idle)
	w.typeIn("/new", keyEnter, "/model other", keyEnter, "/resume", keyEnter)
	w.shows("new conversation", "Going on with other", "Which conversation?", "▸ Name a fruit.")
	w.press(keyEnter)
	w.shows("Going on with conversation", "A quince.", idle)
	w.press("Another.", keyEnter)
	w.shows("│ Which?", "Your answer")
	w.press(keyDown, keyDown, keyEnter)
	w.shows("Done.", idle)
	p.results("The user answered: plum")
	if last := p.model.Last(); last.Model != "other" || last.Said("assistant")[0] != "A quince." {
		t.Errorf("the last request was %s", last.Raw)
	}
	w.typeIn("/context", keyEnter, "/nope", keyEnter, "/help", keyEnter)
	w.shows("tool definitions", "no command /nope", "› /help", "ask, edits, undoable or plan", "ctrl+d")
	_, help, _ := strings.Cut(w.text(), "› /help")
	for _, name := range strings.Fields("tools plan undo redo history diff model context compact resume new jobs share help quit") {
		if !strings.Contains(help, "\n  /"+name+" ") {
			t.Errorf("/help lacks /%s", name)
		}
	}
	w.press("/rewind", keyEnter)
	w.shows("▸ Another.")
	w.press(keyEnter)
	w.shows("What goes back?")
	w.press(keyEnter)
	w.shows("Went back", "› Another.")
}

func TestConsoleKeepsControlSequencesFromTheTerminal(t *testing.T) {
	const attack = `\u001b]0;title\u0007\u001b[?1049h\u009b2J\u202e`
	unquoted, _ := strconv.Unquote(`"` + attack + `"`)
	p := newTrial(t, "a.txt", "old "+unquoted+"\n", "name\x1b]0;title\a.txt", "")
	p.model.Add(
		modeltest.Answer{Reasoning: unquoted, Text: unquoted + " &#27;]0;title&#7;\n\n```sh\n" + unquoted + "\n```", Calls: []modeltest.ToolCall{
			{Name: "edit", Arguments: `{"path":"a.txt","edits":[{"old_string":"old","new_string":"new"}]}`},
			{Name: "bash", Arguments: `{"command":"cat a.txt # ` + attack + `"}`},
			{Name: "x" + unquoted, Arguments: "{}"},
		}}.Step(),
	)
	process := p.command("tend", "--yes", "--task", "Go.")
	process.Env = append(process.Env, "NO_COLOR=1")
	w := p.startInWindow(100, process)
	w.shows(`+ new \x1b]0;title`, "Done.", idle)
	w.paste(unquoted)
	w.press(" @name")
	w.shows(`▸ name\x1b]0;`)
	if found := regexp.MustCompile(`\x1b\]0;|\x1b\[\?1049h|\x{9b}|\x{202e}|\x1b\[(\d+;)*[34][0-8][;m]`).FindString(w.written()); found != "" {
		t.Errorf("the terminal got %q", found)
	}
}

func TestConsoleFollowsTheWindowAndRestoresIt(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newTrial(t)
			p.model.Add(modeltest.Stall(modeltest.Chunk(`{"content":"`+strings.Repeat("word ", 15)+`end"}`, "")))
			// The shell outlives tend, as some systems take a terminal away with its first process.
			w := p.startInWindow(60, p.command("sh", "-c", `sh -c 'echo $$ > ../pid; exec tend --task Go'; echo "status $?"; read -r line`))
			w.shows("word\nword", "end")
			w.mu.Lock()
			w.emulator.Resize(100, 24)
			w.mu.Unlock()
			p.must(w.pty.Resize(100, 24))
			w.shows(strings.Repeat("word ", 15) + "end")
			raw, err := term.GetState(int(w.pty.Slave().Fd()))
			p.must(err)
			written, _ := os.ReadFile(p.path("../pid"))
			pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
			p.must(err)
			p.must(syscall.Kill(pid, signal))
			w.shows("status 130")
			after, err := term.GetState(int(w.pty.Slave().Fd()))
			p.must(err)
			last := func(sequence string) int { return strings.LastIndex(w.written(), sequence) }
			if *after == *raw || last("\x1b[?2004l") < last("\x1b[?2004h") || last("\x1b[?25h") < last("\x1b[?25l") {
				t.Error("raw mode, bracketed paste or a hidden cursor was left behind")
			}
		})
	}
}

func TestConsoleDiffHasRows(t *testing.T) {
	p := newTrial(t)
	p.must(p.command(needs.Program(t, "sqlite3"), "band.db", "CREATE TABLE players(id INTEGER PRIMARY KEY, name TEXT)").Run())
	p.model.Add(modeltest.Call("write", `{"path":"band.db:players","content":"{\"name\":\"bass\"}"}`), modeltest.Text("Added."))
	w := p.inWindow(80, "--task", "Add a player.", "--yes")
	w.shows("takes it back")
	w.press("/diff", keyEnter)
	w.until("the row after /diff", func() bool {
		_, after, _ := strings.Cut(w.text(), "› /diff")
		return strings.Contains(after, "band.db:players:1 · new") && strings.Contains(after, `+ name: "bass"`)
	})
}
