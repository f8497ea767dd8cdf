package main

import (
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

// inEditor plays a scene of testdata/peers/editor.cjs, in which the model takes these steps.
func (p *trial) inEditor(scene string, steps ...modeltest.Step) {
	p.Helper()
	p.model.Add(steps...)
	p.runPeer("@agentclientprotocol/sdk", "editor.cjs", p.examples("editors.md", "json")[0], scene)
}

func TestEditorSeesWorkAndLoadsIt(t *testing.T) {
	p := newTrial(t, "a.txt", "zero\none\n")
	p.inEditor("work",
		modeltest.Call("todo", `{"items": [{"text": "Edit"}]}`),
		modeltest.Call("read", `{"path": "a.txt:2-2"}`),
		modeltest.Call("edit", `{"path": "a.txt", "edits": [{"old_string": "one", "new_string": "two"}]}`),
		modeltest.Text("All done."),
		modeltest.Call("write", "{\"path\": \"b.txt\", \"content\": \"```\\u202e\"}"),
		modeltest.Call("ask_user", `{"question": "Which?", "choices": ["red", "green"]}`),
		modeltest.Text("Stopped."),
		modeltest.Text("Going on."),
	)
	p.lacks("b.txt")
	p.results("Edit", "2|one", "done", "error[denied]", "green")
}

func TestEditorSessionsKeepTheirOwnFolderAndMode(t *testing.T) {
	p := newTrial(t, "../outside/keep", "")
	write := func(content string) modeltest.Step {
		return modeltest.Call("write", `{"path": "new.txt", "content": "`+content+`"}`)
	}
	done := modeltest.Text("Done.")
	p.inEditor("modes", write("planned"), done, write("here"), done, write("there"), done, modeltest.Status(400))
}

func TestEditorCancels(t *testing.T) {
	p := newTrial(t)
	endless := modeltest.Call("bash", `{"command": "echo started | tr a-z A-Z; sleep 600", "timeout": 600}`)
	p.inEditor("cancel", modeltest.Stall(modeltest.Chunk(`{"content": "Thinking"}`, "")), modeltest.Call("write", `{"path": "new.txt", "content": "x"}`), endless, endless, endless)
	p.results("error[failed]", "interrupted the command", "interrupted the command")
}

func TestEditorBringsServersToOneSession(t *testing.T) {
	p := newTrial(t)
	call, done := modeltest.Call("mcp__everything__get-env", "{}"), modeltest.Text("Done.")
	p.inEditor("servers", call, done, call, done, call, done)
	p.results("the editor's settings")
}

func TestEditorGivesLastingAnswers(t *testing.T) {
	p := newTrial(t)
	bash := func(command string) modeltest.Step { return modeltest.Call("bash", `{"command": "`+command+`"}`) }
	write := func(path string) modeltest.Step {
		return modeltest.Call("write", `{"path": "`+path+`", "content": "x"}`)
	}
	done := modeltest.Text("Done.")
	p.inEditor("answers", bash("touch one"), done, bash("touch two"), write("three"), write("four"), done)
	p.holds("two", "")
	p.holds("four", "x")
}

func TestEditorListsCustomCommandsAndPrompts(t *testing.T) {
	p := newTrial(t, "../tend/commands/plan.md", "Plan $1.", "../tend/commands/empty.md", "", "../tend/skills/ship/SKILL.md", "---\ndescription: Ship it\n---\n")
	p.inEditor("commands")
}

func TestEditorAttachesContext(t *testing.T) {
	p := newTrial(t, "a.txt", "same\n", "b.txt", "saved\n", "my notes.txt", "linked\n", ".env", "KEY=secret\n", "dot.png", onePixel(), ".tend/config.toml", "")
	p.inEditor("context", modeltest.Call("write", `{"path": "a.txt", "content": "new\n"}`), modeltest.Text("Done."))
	p.holds("a.txt", "new\n")
	sent := p.model.Last().Said("user")[0]
	for _, want := range []string{"Compare my notes.txt a.txt b.txt:2-3 .env (not attached", "\nlinked\n", "\nsame\n", "b.txt:2-3, as the editor has it:\nunsaved @a.txt\n"} {
		if !strings.Contains(sent, want) {
			t.Errorf("the model did not get %q in\n%s", want, sent)
		}
	}
	if raw := string(p.model.Last().Raw); strings.Contains(raw, "KEY=") || !strings.Contains(raw, "data:image/png") {
		t.Errorf("the request has a secret, or no image:\n%s", raw)
	}
}
