package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/creack/pty"

	"tend/internal/testutil/modeltest"
)

var approvalModes = []string{"ask", "edits", "undoable"}

// prompt ends each of tend's questions: the keys, as in "y/a/n> ".
var prompt = regexp.MustCompile(`(?m)^y(/\w)+>\z`)

type replayed struct {
	questions, failedCalls int
	solved                 bool
}

func (r runner) replayAll(ctx context.Context, tasks []task, out io.Writer) error {
	const row = "%-18s %-9s %9v %7v %7v\n"
	fmt.Fprintf(out, row, "task", "mode", "questions", "failed", "solved")
	questions := map[string]int{}
	err := forEach(ctx, tasks, func(ctx context.Context, t task) error {
		recorded, err := r.load(t, "tend")
		if err != nil || recorded == nil || recorded.Requests == 0 {
			return err
		}
		for _, mode := range approvalModes {
			err := r.cache.inWorkspace(ctx, t, func(w workspace) error {
				got, err := r.replay(ctx, w, *recorded, mode)
				if err != nil {
					return err
				}
				questions[mode] += got.questions
				fmt.Fprintf(out, row, t.name, mode, got.questions, got.failedCalls, got.solved)
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(questions) == 0 {
		return fmt.Errorf("%s holds no recorded run of tend; -out names the folder", r.out)
	}
	for _, mode := range approvalModes {
		fmt.Fprintf(out, row, "total", mode, questions[mode], "", "")
	}
	return nil
}

func (r runner) replay(ctx context.Context, w workspace, recorded result, mode string) (replayed, error) {
	var got replayed
	transcript, err := os.ReadFile(r.path(w.task, "tend") + "l")
	if err != nil {
		return got, err
	}
	_, steps, err := analyse(slices.Collect(bytes.Lines(transcript)))
	if err != nil {
		return got, err
	}
	server := modeltest.Start()
	defer server.Close()
	for _, step := range steps {
		var calls []modeltest.ToolCall
		for _, c := range step {
			c.Function.Arguments = strings.ReplaceAll(c.Function.Arguments, recorded.Folder, w.folder)
			calls = append(calls, c.Function)
		}
		server.Add(modeltest.Calls(calls...))
	}
	server.Add(modeltest.Text("Done."))
	words, err := r.tendLine(w, mode, append(server.Flags(), "--context-window", contextWindow))
	if err != nil {
		return got, err
	}
	limited, cancel := context.WithTimeout(ctx, r.limit)
	defer cancel()
	command := w.command(limited, words)
	terminal, err := pty.Start(command)
	if err != nil {
		return got, err
	}
	defer terminal.Close()
	questions, last := answerYes(terminal)
	if err := command.Wait(); err != nil {
		return got, fmt.Errorf("under %s: %w\n%s", mode, err, last)
	}
	got.questions = questions
	for _, text := range server.Last().Results() {
		if refusal.MatchString(text) {
			got.failedCalls++
		}
	}
	fault, err := r.cache.judge(ctx, w, []byte(recorded.Answer))
	got.solved = fault == ""
	return got, err
}

// answerYes agrees to each question until the terminal closes, and returns what came after the last ">".
func answerYes(terminal io.ReadWriter) (questions int, last string) {
	screen := bufio.NewReader(terminal)
	for {
		shown, err := screen.ReadString('>')
		if err != nil {
			return questions, shown
		}
		if prompt.MatchString(shown) {
			questions++
			_, _ = io.WriteString(terminal, "y\n")
		}
	}
}
