package ast

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/proc"
)

const (
	maxMatchBytes   = 1000
	maxCaptureBytes = 200
	// maxBatchBytes leaves room in the shortest command line, that of Windows.
	maxBatchBytes = 24_000
)

// batch is what one run searches.
type batch struct {
	files []string
	// content, if not nil, is searched in place of the one file.
	content []byte
}

func (s *searcher) batches(all sources) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		for files := all.named; len(files) > 0; {
			n := 0
			for size := 0; n < len(files) && size < maxBatchBytes; n++ {
				size += len(files[n]) + len(`"" `)
			}
			if !yield(batch{files: files[:n]}, nil) {
				return
			}
			files = files[n:]
		}
		for _, file := range all.piped {
			content, _, err := s.read(file)
			if !yield(batch{files: []string{file}, content: content}, err) {
				return
			}
		}
	}
}

// verdict is what ast-grep had to say besides its matches.
type verdict struct {
	refused  bool // the pattern cannot be used
	doubtful bool // it was refused, or parsed with errors
}

func run(ctx context.Context, programs proc.Guard, language string, f form, b batch, found func(Match)) (verdict, error) {
	args := []string{"run", "--json=stream", "--lang=" + language, "--pattern=" + f.pattern}
	if f.selector != "" {
		args = append(args, "--selector="+f.selector)
	}
	if b.content == nil {
		args = append(append(args, "--"), b.files...)
	} else {
		args = append(args, "--stdin")
	}
	cmd := programs.Query(ctx, Program, args...)
	cmd.Stdin = bytes.NewReader(b.content)
	// From the top of the disk it finds no project's sgconfig.yml, which can name libraries to load.
	cmd.Dir = filepath.VolumeName(b.files[0]) + string(filepath.Separator)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return verdict{}, err
	}
	if err := cmd.Start(); err != nil {
		return verdict{}, err
	}
	readErr := decode(stdout, func(m Match) {
		if b.content != nil {
			m.Path = b.files[0]
		}
		found(m)
	})
	_, _ = io.Copy(io.Discard, stdout) // after bad output, so that it can exit
	exitErr := cmd.Wait()
	if ctx.Err() != nil {
		return verdict{}, ctx.Err()
	}
	said := stderr.String()
	v := verdict{refused: strings.Contains(said, "Cannot parse query")}
	v.doubtful = v.refused || strings.Contains(said, "contains an ERROR node")
	const nothingFound = 1
	if readErr != nil || exitErr != nil && !v.refused && cmd.ProcessState.ExitCode() != nothingFound {
		return v, fault.New(fault.Failed, "ast-grep failed: %v. %s", errors.Join(readErr, exitErr), text.Clip(strings.TrimSpace(said), 500))
	}
	return v, nil
}

// node is a piece of code as ast-grep reports it. It counts from 0.
type node struct {
	Text  string
	Range struct {
		ByteOffset struct{ Start, End int }
		Start, End struct{ Line, Column int }
	}
}

type report struct {
	node
	File          string
	MetaVariables struct {
		Single map[string]node
		Multi  map[string][]node
	}
}

func decode(stdout io.Reader, found func(Match)) error {
	for decoder := json.NewDecoder(stdout); decoder.More(); {
		var r report
		if err := decoder.Decode(&r); err != nil {
			return err
		}
		found(r.match())
	}
	return nil
}

func (r *report) match() Match {
	m := Match{
		Path: r.File, Line: r.Range.Start.Line + 1, Column: r.Range.Start.Column + 1, EndLine: r.Range.End.Line + 1,
		Text: clip(r.Text, maxMatchBytes), Captures: map[string]string{}, size: len(r.Text),
	}
	for name, n := range r.MetaVariables.Single {
		m.Captures[name] = clip(n.Text, maxCaptureBytes)
	}
	for name, nodes := range r.MetaVariables.Multi {
		m.Captures[name] = clip(r.spanning(nodes), maxCaptureBytes)
	}
	return m
}

// spanning returns the match's text from the first of the nodes to the last.
func (r *report) spanning(nodes []node) string {
	if len(nodes) == 0 {
		return ""
	}
	within := func(offset int) int { return min(max(offset-r.Range.ByteOffset.Start, 0), len(r.Text)) }
	end := within(nodes[len(nodes)-1].Range.ByteOffset.End)
	return r.Text[min(within(nodes[0].Range.ByteOffset.Start), end):end]
}

// clip copies, so that a kept match does not keep all the text that it came from.
func clip(code string, size int) string {
	return strings.Clone(strings.ReplaceAll(text.Clip(code, size), "\r\n", "\n"))
}
