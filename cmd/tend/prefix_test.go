package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

// thinking answers with thinking that is bound to the request.
func thinking(answer modeltest.Answer) modeltest.Step {
	return modeltest.Func(func(request modeltest.Request) modeltest.Step {
		answer.Reasoning = "Hm."
		answer.Signature = request.Signature()
		return answer.Step()
	})
}

// randomTurn scripts a turn, and returns how many requests it takes.
func randomTurn(p *trial, random *rand.Rand) int {
	calls := []modeltest.ToolCall{
		{Name: "read", Arguments: `{"path":"a.txt"}`},
		{Name: "Read", Arguments: `{"file_path":"a.txt"}`},
		{Name: "load_tools", Arguments: `{"names":["file_move"]}`},
		{Name: "load_tools", Arguments: `{"names":["delegate","recall"]}`},
		{Name: "load_tools", Arguments: `{"names":["memory"]}`},
	}
	steps := random.IntN(3)
	for range steps {
		random.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
		p.model.Add(thinking(modeltest.Answer{Calls: slices.Clone(calls[:1+random.IntN(3)])}))
	}
	p.model.Add(thinking(modeltest.Answer{Text: "So."}))
	return steps + 1
}

func TestEachRequestOfAnyConversationStartsWithTheOneBefore(t *testing.T) {
	for seed, api := range slices.Repeat([]string{"chat", "messages", "responses"}, 3) {
		t.Run(fmt.Sprint(api, seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			p := newTrial(t, "a.txt", "one\n")
			p.model.Enforce(modeltest.SoundSchemas, modeltest.BoundThinking)
			want := 0
			for run := range 3 {
				p.save("AGENTS.md", fmt.Sprintf("Mind rule %d.\n", run))
				var typed string
				for range 3 {
					typed += strings.Repeat("/plan\n", random.IntN(2)) + "Go on.\n"
					want += randomTurn(p, random)
				}
				flags := []string{"--api", api}
				if run == 0 && seed >= 6 {
					flags = append(flags, "--plan")
				} else if run > 0 {
					flags = append(flags, "--continue")
				}
				command := p.command("tend", flags...)
				command.Stdin = strings.NewReader(typed)
				p.must(command.Run())
				if last := p.model.Last(); !strings.Contains(string(last.Raw), fmt.Sprint("Mind rule ", run)) {
					t.Fatalf("run %d never told the model of its instructions", run)
				}
			}
			requests := p.model.Requests()
			if len(requests) != want {
				t.Fatalf("%d requests, want %d", len(requests), want)
			}
			checkPrefixes(t, requests)
		})
	}
}

func checkPrefixes(t *testing.T, requests []modeltest.Request) {
	for i, request := range requests[1:] {
		earlier, later := requests[i].Prefix(), request.Prefix()
		if len(later) <= len(earlier) || !slices.Equal(later[:len(earlier)], earlier) {
			t.Fatalf("request %d does not start with the one before:\n%s\n%s", i+2, requests[i].Raw, request.Raw)
		}
		for _, name := range []string{"file_move", "delegate", "memory"} {
			if strings.Contains(string(request.Raw), "Loaded "+name) && !slices.Contains(request.ToolNames(), name) {
				t.Fatalf("request %d lacks the loaded %s", i+2, name)
			}
		}
	}
}

func TestATaskRunsOnTheModelThatItNames(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("delegate", `{"tasks":[{"prompt":"look","model":"small"}]}`))
	p.tend("run", "Go.", "--effort", "low")
	var models []string
	for _, request := range p.model.Requests() {
		models = append(models, request.Model)
		if !strings.Contains(string(request.Raw), `"reasoning_effort":"low"`) {
			t.Errorf("sent %s", request.Raw)
		}
	}
	if !slices.Equal(models, []string{modeltest.Model, "small", modeltest.Model}) {
		t.Errorf("asked %v", models)
	}
}

func TestCompactionDropsBoundThinkingAndKeepsLoadedTools(t *testing.T) {
	p := newTrial(t)
	for i := range 6 {
		p.save(fmt.Sprint(i), strings.Repeat(fmt.Sprintf("some words in file %d\n", i), 400))
	}
	p.model.Enforce(modeltest.SoundSchemas, func(request modeltest.Request) error {
		if err := modeltest.BoundThinking(request); err != nil {
			t.Error(err)
		}
		return nil
	})
	p.model.Add(thinking(modeltest.Answer{Calls: []modeltest.ToolCall{{Name: "load_tools", Arguments: `{"names":["recall"]}`}}}))
	for i := range 6 {
		p.model.Add(thinking(modeltest.Answer{Calls: []modeltest.ToolCall{{Name: "read", Arguments: fmt.Sprintf(`{"path":"%d"}`, i)}}}))
	}
	p.tend("run", "Read.", "--api", "messages", "--context-window", "12000")
	if last := p.model.Last(); !strings.Contains(string(last.Raw), "dropped to save room") || !slices.Contains(last.ToolNames(), "recall") {
		t.Errorf("the last request has %v, and the results %.80q", last.ToolNames(), last.Results())
	}
}
