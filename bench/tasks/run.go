package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"tend/bench/measure"
)

// contextWindow is what both agents are told, so that neither compacts sooner.
const contextWindow = "200000"

type runner struct {
	agent, tend, url, model, out string
	// arguments go to the agent.
	arguments []string
	limit     time.Duration
	cache     cache
}

type result struct {
	Task   string `json:"task"`
	Agent  string `json:"agent"`
	Solved bool   `json:"solved"`
	traffic
	// Fault is the end of what the judge printed.
	Fault  string `json:"fault,omitempty"`
	Answer string `json:"answer"`
	// Exit says how the agent ended, if not well.
	Exit string `json:"exit,omitempty"`
	// Folder is where it worked, which its calls may name.
	Folder string `json:"folder"`
}

// path names a run's result; with an "l" added, its transcript of one request a line.
func (r runner) path(t task, agent string) string {
	return filepath.Join(r.out, t.name+"."+agent+".json")
}

func (r runner) runAndSave(ctx context.Context, t task) error {
	path := r.path(t, r.agent)
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s exists. Delete it, or choose another -out", path)
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	return r.cache.inWorkspace(ctx, t, func(w workspace) error {
		got, requests, err := r.run(ctx, w)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path+"l", append(bytes.Join(requests, []byte("\n")), '\n'), 0o644); err != nil {
			return err
		}
		data, err := json.MarshalIndent(got, "", "  ")
		if err != nil {
			return err
		}
		log.Printf("%s, %s: solved %t, %+v", t.name, r.agent, got.Solved, got.traffic)
		return os.WriteFile(path, append(data, '\n'), 0o644)
	})
}

func (r runner) run(ctx context.Context, w workspace) (result, [][]byte, error) {
	got := result{Task: w.task.name, Agent: r.agent, Folder: w.folder}
	target, err := url.Parse(r.url)
	if err != nil {
		return got, nil, err
	}
	between := startProxy(target, os.Getenv("TEND_API_KEY"))
	defer between.Close()
	words, err := r.commandLine(ctx, w, between.URL+target.Path)
	if err != nil {
		return got, nil, err
	}
	limited, cancel := context.WithTimeout(ctx, r.limit)
	defer cancel()
	command := w.command(limited, words)
	var progress bytes.Buffer
	command.Stderr = &progress
	answer, exit := command.Output()
	between.Close()
	if len(between.requests) == 0 && (r.url != "" || len(answer) == 0) {
		return got, nil, errors.Join(fmt.Errorf("the model did not answer:\n%s", &progress), exit)
	}
	if exit != nil {
		got.Exit = exit.Error()
	}
	got.Answer = string(answer)
	if got.traffic, _, err = analyse(between.requests); err != nil {
		return got, nil, err
	}
	got.Fault, err = r.cache.judge(ctx, w, answer)
	got.Solved = got.Fault == ""
	return got, between.requests, err
}

func (w workspace) command(ctx context.Context, words []string) *exec.Cmd {
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = w.project
	command.Env = w.env
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 10 * time.Second
	return command
}

func (r runner) commandLine(ctx context.Context, w workspace, address string) ([]string, error) {
	switch {
	case r.agent == "tend" && r.url == "":
		return r.tendLine(w, "all", nil)
	case r.agent == "tend":
		return r.tendLine(w, "all", []string{"--base-url", address, "--model", r.model, "--context-window", contextWindow})
	case r.agent == "pi" && r.url != "":
		return r.piLine(ctx, w, address)
	}
	return nil, errors.New("-agent is tend or pi, and pi needs -url")
}

func (r runner) tendLine(w workspace, approve string, model []string) ([]string, error) {
	tend, err := measure.Locate(r.tend)
	return slices.Concat([]string{tend, "run", w.task.request, "--allow-write", "--allow-command", "--approve", approve}, model, r.arguments), err
}

func (r runner) piLine(ctx context.Context, w workspace, address string) ([]string, error) {
	pi, err := r.cache.pi(ctx)
	if err != nil {
		return nil, err
	}
	settings := filepath.Join(w.home, ".pi", "agent")
	if err := os.MkdirAll(settings, 0o755); err != nil {
		return nil, err
	}
	models := fmt.Appendf(nil, `{"providers": {"tasks": {"baseUrl": %q, "api": "openai-completions", "apiKey": "none", "models": [{"id": %q, "contextWindow": %s}]}}}`,
		address, r.model, contextWindow)
	err = os.WriteFile(filepath.Join(settings, "models.json"), models, 0o644)
	return slices.Concat(pi, []string{"--offline", "--provider", "tasks", "--model", r.model}, r.arguments, []string{"--print", w.task.request}), err
}
