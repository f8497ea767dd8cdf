package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

const copyBuffer = 1 << 20

// copier is the part of a transaction that moves bytes.
type copier struct {
	progress    func(done, total int64)
	done, total int64
	buffer      []byte
	// carried holds the fingerprint that each source had before it was copied to another drive.
	carried map[string]string
	// linked finds, by size, the copies of files that have several names.
	linked map[int64][]linkedCopy
}

type linkedCopy struct {
	original fs.FileInfo
	path     string
}

func (t *transaction) startProgress(report func(done, total int64)) {
	t.copier = copier{progress: report, carried: map[string]string{}, linked: map[int64][]linkedCopy{}}
	for i, s := range t.Steps {
		switch {
		case s.Staged != "" && s.Moved:
			t.total += 2 * s.Result().Size // copied, then compared
		case s.Staged != "" && s.After.Data == nil:
			t.total += s.After.Size
		case t.keep[i] == asBlob:
			t.total += s.Before.Size
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// watch makes reading from r report progress and stop on an interrupt.
func (t *transaction) watch(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if t.ctx == nil { // a rollback always runs to its end
			return r.Read(p)
		}
		if err := t.ctx.Err(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		t.done += int64(n)
		if t.progress != nil && t.total > 0 {
			t.progress(min(t.done, t.total), t.total)
		}
		return n, err
	})
}

func (t *transaction) copyFrom(r io.Reader) func(io.Writer) error {
	return func(w io.Writer) error {
		if t.buffer == nil {
			t.buffer = make([]byte, copyBuffer)
		}
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, t.watch(r), t.buffer)
		return err
	}
}

// stage prepares all new content under temporary names. A full disk or a
// damaged store shows here, before anything of the user's is touched.
func (t *transaction) stage() error {
	for _, s := range slices.SortedStableFunc(slices.Values(t.Steps), func(a, b step) int { return a.streamOrder() - b.streamOrder() }) {
		var err error
		switch {
		case s.Rewritten():
			s.After.Attributes = withMissing(s.Before.Attributes, s.After.Attributes)
			if s.Temp == "" {
				_, err = t.read(s.After)
			} else {
				err = t.stageFile(s.Temp, s.After)
			}
		case s.Created():
			err = t.stageNew(s)
		}
		if fault.Is(err, fault.Failed) && !s.After.Streamed {
			return fmt.Errorf("nothing was changed, as %s cannot be restored: %w", t.Name(s.To), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s step) streamOrder() int {
	if s.After == nil || s.After.Stream == nil {
		return 0
	}
	return s.After.Stream.Order
}

// writtenWhileOpen reports whether a held file looks as if a program that had it
// open wrote on. Only after a command does a write in place count as that, not as damage.
func writtenWhileOpen(was, now *change.State) bool {
	if was.Hash != "" || now.Modified <= was.Modified {
		return false
	}
	return now.Size > was.Size || now.Size == was.Size && strings.HasSuffix(was.Held, heldForCommand)
}

func (t *transaction) stageNew(s step) error {
	state := s.After
	isCopy := state.Source != "" && state.Hash == ""
	if isCopy {
		state.Attributes = volume.Attributes(state.Source)
	}
	if held := t.path(heldDir, state.Held); state.Held != "" && !holds(held, state) {
		// It may have been written to through another name, and is still that file.
		now, err := change.Stat(held)
		if err != nil || now.Links < 2 && !writtenWhileOpen(state, now) {
			return damaged(held, "missing or damaged")
		}
	}
	switch {
	case s.Staged == "":
		return nil
	case state.Kind == change.Link:
		if err := t.symlink(s.Staged, state); err != nil {
			return err
		}
		return t.dress(s.Staged, state, !state.Fresh)
	case state.Kind == change.Special:
		return fault.New(fault.Failed, "it is a special file, and the undo store is on another drive. Make it again by hand.")
	}
	original := *state
	if err := t.stageFile(s.Staged, state); err != nil {
		return err
	}
	if isCopy && !holds(state.Source, &original) {
		return t.stale(state.Source, &original)
	}
	return nil
}

// stageFile writes a state's content to a new file, and records in the state
// how the disk took it.
func (t *transaction) stageFile(path string, state *change.State) error {
	content, err := t.open(state)
	if err != nil {
		return err
	}
	defer content.Close()
	sum := sha256.New()
	fill := t.copyFrom(content)
	if state.Data != nil {
		fill = bytesWriter(state.Data)
	} else if state.Hash == "" {
		fill = t.copyFrom(io.TeeReader(content, sum))
	}
	if err := t.create(path, state, fill); err != nil {
		return err
	}
	if !state.Fresh {
		err = t.dress(path, state, true)
	} else if state.Streamed && state.Modified != 0 {
		err = t.FS.SetModified(path, state.Modified)
	}
	if err != nil {
		return err
	}
	written, err := change.Stat(path)
	if err != nil {
		return err
	}
	state.Mode = written.Mode
	state.Modified = written.Modified
	state.Size = written.Size
	if state.Hash == "" {
		state.Hash = hex.EncodeToString(sum.Sum(nil))
	}
	return nil
}

// carry copies what moves to another drive, and compares the copy with it.
func (t *transaction) carry() error {
	for i := range t.Steps {
		s := &t.Steps[i]
		if !s.Moved || s.Staged == "" {
			continue
		}
		leavesItself := func(path string) bool {
			_, leaves := t.layout.Leaving(path)
			return leaves && path != s.From
		}
		var err error
		t.carried[s.From], err = fingerprint(s.From, leavesItself)
		if err != nil {
			return err
		}
		if err := t.carryTree(s.From, s.Staged, s.To, leavesItself); err != nil {
			return err
		}
		s.Proof, err = fingerprint(s.Staged, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

// carryTree copies from to the temporary name to. final is the name that it will get.
func (t *transaction) carryTree(from, to, final string, skip func(string) bool) error {
	state, err := change.Stat(from)
	if err != nil || skip(from) {
		return err
	}
	state.Attributes = volume.Attributes(from)
	t.metadata[from].restore(state)
	switch state.Kind {
	case change.File:
		err = t.carryFile(from, to, state)
	case change.Link:
		err = t.symlink(to, state)
	case change.Folder:
		names, listErr := readNames(from)
		err = cmp.Or(listErr, t.mkdir(to, state))
		for i := 0; i < len(names) && err == nil; i++ {
			err = t.carryTree(filepath.Join(from, names[i]), filepath.Join(to, names[i]), filepath.Join(final, names[i]), skip)
		}
	case change.Special:
		err = t.stale(from, state) // it was not there when the move was checked
	}
	if err == nil {
		err = t.dress(to, state, true)
	}
	if err != nil {
		return err
	}
	return t.noteLostMetadata(to, final, state)
}

func (t *transaction) carryFile(from, to string, state *change.State) error {
	file, err := volume.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && state.Links > 1 {
		for _, earlier := range t.linked[state.Size] {
			// A drive without hard links gets a second copy.
			if os.SameFile(info, earlier.original) && t.FS.Link(earlier.path, to) == nil {
				t.dirty.mark(change.Parent(to))
				return nil
			}
		}
		t.linked[state.Size] = append(t.linked[state.Size], linkedCopy{info, to})
	}
	if err := t.create(to, state, t.copyFrom(file)); err != nil {
		return err
	}
	if !fileEquals(to, t.watch(io.NewSectionReader(file, 0, math.MaxInt64))) {
		return cmp.Or(t.ctx.Err(), error(fault.New(fault.Failed, "the copy of %s differs from it, so nothing was moved. Check that no program is writing it and that the drive is sound.", t.Name(from))))
	}
	return nil
}

// fingerprint sums up the names, sizes and times in a tree.
func fingerprint(top string, skip func(path string) bool) (string, error) {
	sum := sha256.New()
	err := change.Walk(top, func(path string, state *change.State) error {
		if skip != nil && skip(path) {
			if state.Kind == change.Folder {
				return fs.SkipDir
			}
			return nil
		}
		if state.Kind != change.File {
			state.Modified = 0
		}
		_, err := fmt.Fprintf(sum, "%q %s %d %d %q\n", path[len(top):], state.Kind, state.Size, state.Modified, state.Target)
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}
