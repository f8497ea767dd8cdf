package search

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/search/walk"
)

// headSize is how much of a file is compared before the rest is read.
const headSize = 4096

// Group is files of equal content.
type Group struct {
	Paths []string // relative to the result's Dir, and sorted
	Size  int64    // of one file
}

// Spare is the room that all but one of the files take.
func (g Group) Spare() int64 { return g.Size * int64(len(g.Paths)-1) }

// DuplicatesResult has the groups with the most spare room first.
type DuplicatesResult struct {
	Dir    string
	Groups []Group
	// Empty counts the files without content, which are in no group.
	Empty   int
	Skipped Skipped
}

// candidate is a file that may have a twin.
type candidate struct {
	path string
	fingerprint
	withheld bool
	err      error
}

// fingerprint is a size, and the digest of as much as has been read.
type fingerprint struct {
	size   int64
	digest [sha256.Size]byte
}

// Duplicates compares the files in scope by size, then by their first bytes, and
// only then by all of them. It opens no file that withhold, on any goroutine, is true of.
func Duplicates(ctx context.Context, scope Scope, withhold func(abs string) bool) (*DuplicatesResult, error) {
	t, err := scope.check()
	if err != nil {
		return nil, err
	}
	result := &DuplicatesResult{Dir: t.dir}
	if t.only != "" {
		return result, nil
	}
	var shares []*[]*candidate
	result.Skipped, err = t.visit(ctx, func() walk.Visitor {
		share := new([]*candidate)
		shares = append(shares, share)
		return func(e walk.Entry) error {
			info, err := e.Lstat("")
			file := &candidate{path: e.Path, err: err}
			if err == nil {
				file.size = info.Size()
			}
			*share = append(*share, file)
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	var files []*candidate
	for _, share := range shares {
		files = append(files, *share...)
	}
	files = slices.Concat(result.alike(files)...)
	inParallel(ctx, files, func(file *candidate, buffer []byte) {
		abs := t.abs(file.path)
		file.withheld = withhold(abs)
		if !file.withheld {
			file.err = file.read(ctx, abs, min(file.size, headSize), buffer)
		}
	})
	files = slices.Concat(result.alike(files)...)
	inParallel(ctx, files, func(file *candidate, buffer []byte) {
		if file.size > headSize {
			file.err = file.read(ctx, t.abs(file.path), file.size, buffer)
		}
	})
	result.setGroups(result.alike(files))
	return result, ctx.Err()
}

// alike returns the sets of files that nothing has told apart so far, and counts those that drop out.
func (r *DuplicatesResult) alike(files []*candidate) [][]*candidate {
	places := make(map[fingerprint]int, len(files))
	var sets [][]*candidate
	for _, file := range files {
		at, seen := places[file.fingerprint]
		switch {
		case file.err != nil:
			r.Skipped.Unreadable = append(r.Skipped.Unreadable, Failure{Path: file.path, Err: file.err})
		case file.withheld:
			r.Skipped.Withheld++
		case file.size == 0:
			r.Empty++
		case seen:
			sets[at] = append(sets[at], file)
		default:
			places[file.fingerprint] = len(sets)
			sets = append(sets, []*candidate{file})
		}
	}
	return slices.DeleteFunc(sets, func(set []*candidate) bool { return len(set) == 1 })
}

func (r *DuplicatesResult) setGroups(sets [][]*candidate) {
	for _, set := range sets {
		group := Group{Size: set[0].size}
		for _, file := range set {
			group.Paths = append(group.Paths, file.path)
		}
		slices.Sort(group.Paths)
		r.Groups = append(r.Groups, group)
	}
	slices.SortFunc(r.Groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Spare(), a.Spare()), strings.Compare(a.Paths[0], b.Paths[0]))
	})
	slices.SortFunc(r.Skipped.Unreadable, func(a, b Failure) int { return strings.Compare(a.Path, b.Path) })
}

func inParallel(ctx context.Context, files []*candidate, work func(file *candidate, buffer []byte)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range walk.Workers() {
		workers.Go(func() {
			buffer := make([]byte, 256<<10)
			for n := taken.Add(1); n <= int64(len(files)) && ctx.Err() == nil; n = taken.Add(1) {
				work(files[n-1], buffer)
			}
		})
	}
	workers.Wait()
}

// read takes the digest of the file's first bytes.
func (c *candidate) read(ctx context.Context, abs string, length int64, buffer []byte) error {
	file, err := walk.Open(abs)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	for offset := int64(0); offset < length && ctx.Err() == nil; {
		n, err := file.ReadAt(buffer[:min(int64(len(buffer)), length-offset)], offset)
		sum.Write(buffer[:n])
		offset += int64(n)
		if errors.Is(err, io.EOF) && offset < length {
			return io.ErrUnexpectedEOF
		} else if err != nil && offset < length {
			return err
		}
	}
	sum.Sum(c.digest[:0])
	return nil
}
