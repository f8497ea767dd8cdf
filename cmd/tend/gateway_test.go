package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

func TestHeadersGoOnlyToTheServerThatTheSettingsName(t *testing.T) {
	p := newTrial(t, "../tend/config.toml", "[headers]\nX-Team = \"${TEAM}\"\n")
	if _, status := p.tend("run", "Go."); status == 0 || len(p.model.Requests()) > 0 {
		t.Errorf("without the variable, the exit status is %d", status)
	}
	p.env = append(p.env, "TEAM=plums")
	for named, want := range map[string]string{p.model.URL: "plums", "http://127.0.0.1:1/v1": ""} {
		p.save("../tend/config.toml", "base_url = \""+named+"\"\n[headers]\nX-Team = \"${TEAM}\"\n")
		if _, status := p.tend("run", "Go."); status != 0 || p.model.Last().Header.Get("X-Team") != want {
			t.Errorf("with %s in the settings: exit status %d, and the headers %v", named, status, p.model.Last().Header)
		}
	}
}

func TestOllamasWindowIsLearntOnceItsModelRuns(t *testing.T) {
	p := newTrial(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/ps" && len(p.model.Requests()) > 0 {
			_, _ = io.WriteString(w, `{"models":[{"name":"scripted:latest","context_length":4096}]}`)
			return
		}
		p.model.ServeHTTP(w, r)
	}))
	defer server.Close()
	p.model.Add(modeltest.Answer{Text: "So.", Input: 1000, Cached: 250}.Step())
	command := p.command("tend", "--provider", "ollama", "--base-url", server.URL+"/v1", "--model", modeltest.Model)
	command.Stdin = strings.NewReader("Go.\n/context\n")
	said, err := command.CombinedOutput()
	p.must(err)
	for _, want := range []string{"OLLAMA_CONTEXT_LENGTH", "of the window of 4096", "25% of the 1000 tokens"} {
		if !strings.Contains(string(said), want) {
			t.Errorf("%q is not in %s", want, said)
		}
	}
}
