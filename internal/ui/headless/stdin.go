package headless

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
)

const (
	// maxArgument bounds what "-" stands for, and maxPiped the data beside a task.
	maxArgument = 256 << 20
	maxPiped    = 32 << 20
	// pipePatience is how long a pipe may stay silent, and how long a wait goes unannounced.
	pipePatience = 3 * time.Second
)

// Argument returns an argument, or all of standard input if it is "-".
func (s Streams) Argument(ctx context.Context, given string) (string, error) {
	if given != "-" {
		return given, nil
	}
	return readToEnd(ctx, s.In, maxArgument)
}

// readToEnd decodes text that has a byte-order mark, and leaves other bytes as they are.
func readToEnd(ctx context.Context, stdin io.Reader, limit int64) (string, error) {
	var data strings.Builder
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(&data, io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)), limit+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("standard input could not be read: %w", err)
		}
	}
	if int64(data.Len()) > limit {
		return "", fault.New(fault.TooLarge, "standard input is longer than %d MiB. Put the content in a file and name that.", limit>>20)
	}
	return data.String(), nil
}

// taskInput is standard input as a run takes it: as the task, or as data beside one.
type taskInput struct {
	stdin      io.Reader
	isTerminal bool
	emit       event.Sink
	// late is set once a silent pipe was left out, and gets true if data comes after all.
	late chan bool
}

// message returns the run's message. With wait, input beside the task is read however long it takes.
func (t *taskInput) message(ctx context.Context, task string, wait bool) (agent.Message, error) {
	if task == "-" {
		task, err := t.read(ctx, maxArgument)
		return agent.Message{Text: task, FromStdin: true}, err
	}
	message := agent.Message{Text: task}
	if !wait && (t.isDevice() || !t.begins(ctx)) {
		return message, ctx.Err()
	}
	data, err := t.read(ctx, maxPiped)
	message.Piped = data
	return message, err
}

// isDevice is true of a terminal, and of /dev/null, which nohup opens so that it cannot be read.
func (t *taskInput) isDevice() bool {
	if file, ok := t.stdin.(*os.File); ok {
		info, err := file.Stat()
		return err != nil || info.Mode()&fs.ModeCharDevice != 0
	}
	return t.isTerminal
}

// begins reports whether data, or its end, comes in time. Many programs start
// others with a pipe that they never write to and never close.
func (t *taskInput) begins(ctx context.Context) bool {
	buffered := bufio.NewReader(t.stdin)
	t.stdin = buffered
	came := make(chan bool, 1)
	go func() {
		_, err := buffered.Peek(1)
		came <- err == nil
	}()
	select {
	case <-came:
		return true
	case <-time.After(pipePatience):
		t.late = came
		t.notify("Standard input is a pipe that stayed silent for %s, so it is left out. `tend run TASK -` waits for it, and </dev/null skips this wait.", pipePatience)
	case <-ctx.Done():
	}
	return false
}

func (t *taskInput) read(ctx context.Context, limit int64) (string, error) {
	announcement := time.AfterFunc(pipePatience, func() {
		if !t.isTerminal {
			t.notify("Waiting for the end of standard input.")
		}
	})
	data, err := readToEnd(ctx, t.stdin, limit)
	announcement.Stop()
	switch {
	case err != nil:
		return "", err
	case text.Form{}.IsBinary([]byte(text.Head(data, text.SniffSize))):
		return "", fault.New(fault.Unsupported, "standard input is binary, or UTF-16 without a byte-order mark. Pipe UTF-8 text, or name a document with @path and an image with --image.")
	case !utf8.ValidString(data):
		t.notify("Standard input is not UTF-8, so the model gets \uFFFD in place of some characters. Convert it first, such as with iconv.")
		return text.Valid(data) + "\n[This input is not UTF-8: \uFFFD stands for characters that could not be read.]", nil
	default:
		return data, nil
	}
}

// missed returns an error if data has come from a pipe that was left out.
func (t *taskInput) missed() error {
	select {
	case came := <-t.late:
		if came {
			return fault.New(fault.Failed, "data came on standard input after it was left out, so the model worked without it. `tend run TASK -` waits for it.")
		}
	default:
	}
	return nil
}

func (t *taskInput) notify(format string, args ...any) {
	t.emit(event.Notice{Text: fmt.Sprintf(format, args...)})
}
