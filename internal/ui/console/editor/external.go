package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/shell"

	"tend/internal/process/proc"
)

// External edits a text in the person's own editor. It is a command for Bubble Tea's Exec.
type External struct {
	// Text is replaced if the editor ends well.
	Text string
	// Environment is the editor's.
	Environment proc.Environment

	stdin          io.Reader
	stdout, stderr io.Writer
}

// SetStdin gives the editor its input.
func (x *External) SetStdin(r io.Reader) { x.stdin = r }

// SetStdout gives the editor its output.
func (x *External) SetStdout(w io.Writer) { x.stdout = w }

// SetStderr gives the editor its error output.
func (x *External) SetStderr(w io.Writer) { x.stderr = w }

// Run waits until the editor is closed.
func (x *External) Run() error {
	words, err := editorCommand()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "tend-message-*.md")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(x.Text)
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	command := x.Environment.Command(context.Background(), words[0], append(words[1:], file.Name())...)
	command.Stdin = x.stdin
	command.Stdout = x.stdout
	command.Stderr = x.stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s failed (%w), so the draft is unchanged. VISUAL or EDITOR names the editor", words[0], err)
	}
	saved, err := os.ReadFile(file.Name())
	if err == nil {
		saved, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), saved)
	}
	if err == nil {
		x.Text = strings.TrimRight(strings.ReplaceAll(string(saved), "\r\n", "\n"), "\n")
	}
	return err
}

func editorCommand() ([]string, error) {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	setting := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), usual)
	if _, err := exec.LookPath(setting); err == nil {
		return []string{setting}, nil // a path, perhaps with spaces
	}
	words, err := shell.Fields(setting, nil)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("%q is not a command. Correct VISUAL or EDITOR", setting)
	}
	return words, nil
}
