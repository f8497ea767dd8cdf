package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

// unconfigured returns a command with no model, and no way to the keyring of whoever runs the tests.
func (p *trial) unconfigured(args ...string) *exec.Cmd {
	command := p.command("tend", args...)
	command.Env = slices.DeleteFunc(command.Env, func(v string) bool {
		return strings.HasPrefix(v, "TEND_BASE_URL=") || strings.HasPrefix(v, "TEND_MODEL=")
	})
	command.Env = append(command.Env, "TEND_SERVERS=none", "DBUS_SESSION_BUS_ADDRESS=unix:path="+p.path("../no-bus"))
	return command
}

func TestConsoleFirstRun(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Status(401), modeltest.Text("ok"), modeltest.Text("Hello."))
	w := p.startInWindow(60, p.unconfigured("--task", "Hi."))
	w.looksLike("setup", "1 of ")
	for _, key := range []string{"sk-wrong", "sk-quince"} {
		w.shows("▸ local")
		w.press("another", keyEnter)
		w.shows("server's address?")
		w.press(p.model.URL, keyEnter)
		w.shows("API key")
		w.paste(key + "\n")
		w.press(keyEnter)
		w.shows("Which model?")
		w.press("mine", keyEnter)
		if key == "sk-wrong" {
			w.shows("401", "Save this choice anyway?")
			w.press("n")
		}
	}
	w.shows("Saved", "› Hi.", "Hello.", idle)
	w.press(ctrlD)
	w.ends(0)
	settings, _ := os.ReadFile(p.path("../tend/config.toml"))
	if strings.Contains(w.written()+string(settings), "quince") {
		t.Error("the key was shown, or saved among the settings")
	}

	p.must(p.unconfigured("run", "Again.").Run())
	if last := p.model.Last(); last.Model != "mine" || last.Header.Get("Authorization") != "Bearer sk-quince" {
		t.Errorf("a later run asked %s with %q", last.Model, last.Header.Get("Authorization"))
	}
	other := modeltest.Start()
	defer other.Close()
	p.must(p.unconfigured(append(other.Flags(), "run", "Again.")...).Run())
	if sent := other.Last().Header.Get("Authorization"); strings.Contains(sent, "quince") {
		t.Errorf("another address got %q", sent)
	}
}

func TestSetupFromAScript(t *testing.T) {
	p := newTrial(t, "../tend/config.toml", "# mine\nmax_steps = 9\n")
	for _, wrong := range [][]string{{}, {"--provider", "nobody"}, {"--base-url", "::"}, {"--provider", "openai", "--key", "sk-1"}, {"--provider", "openai", "--key", "-"}} {
		if err := p.unconfigured(append(wrong, "setup")...).Run(); err == nil {
			t.Errorf("setup took %q", wrong)
		}
	}
	p.holds("../tend/config.toml", "# mine\nmax_steps = 9\n")
	setup := p.unconfigured(append(p.model.Flags(), "setup", "--key", "-")...)
	setup.Stdin = strings.NewReader("\ufeffsk-quince\r\n")
	p.must(setup.Run())

	// Not even a root that holds the saved key lets a tool read it.
	p.model.Add(modeltest.Call("grep", `{"pattern":"sk-quinc[e]","path":"../tend/state/keys"}`))
	p.must(p.unconfigured("run", "Go.", "--root", p.path("..")).Run())
	if last := p.model.Last(); last.Header.Get("Authorization") != "Bearer sk-quince" || strings.Contains(string(last.Raw), "sk-quince") {
		t.Errorf("the model got %q with %q", last.Results(), last.Header.Get("Authorization"))
	}
}

func TestConsolePastesTheClipboardsImage(t *testing.T) {
	const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYPgPAAEDAQAIicLsAAAAAElFTkSuQmCC"
	p := newTrial(t, "../bin/xclip", "#!/bin/sh\necho "+pixel+" | base64 -d\n")
	p.must(os.Chmod(p.path("../bin/xclip"), 0o700))
	process := p.command("tend")
	process.Env = append(process.Env, "PATH="+p.path("../bin")+":"+os.Getenv("PATH"))
	w := p.startInWindow(60, process)
	w.shows("asks first")
	w.press("What is this?\x16", keyEnter)
	w.shows("[image: clipboard]", "Done.")
	if sent := p.model.Last().Messages[1].Content.Images; len(sent) != 1 || !strings.HasSuffix(sent[0], pixel) {
		t.Errorf("the model got the images %q", sent)
	}
}
