package search

import (
	"cmp"
	"context"
	"crypto/sha256"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/search/walk"
)

// headSize is how much of a file is compared before the rest is read.
const headSize = 1024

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
	digest   string
	withheld bool
	err      error
}

// fingerprint tells most files apart cheaply. Only a digest says that two are equal.
type fingerprint struct {
	size int64
	head uint64
}

// Duplicates compares the files in scope by size, then by their first bytes, and
// only then by all of them. It opens no file that withhold, on any goroutine, is true of.
func Duplicates(ctx context.Context, scope Scope, withhold Withhold) (*DuplicatesResult, error) {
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
			file := &candidate{path: e.Path(), err: err}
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
	files = result.alike(files)
	seed := maphash.MakeSeed()
	inParallel(ctx, files, func(file *candidate, buffer []byte) {
		abs := t.abs(file.path)
		file.withheld = withhold(filepath.Split(abs))
		if !file.withheld {
			file.err = readStart(ctx, abs, min(file.size, headSize), buffer, func(piece []byte) {
				file.head = maphash.Bytes(seed, piece)
			})
		}
	})
	files = result.alike(files)
	inParallel(ctx, files, func(file *candidate, buffer []byte) {
		sum := sha256.New()
		file.err = readStart(ctx, t.abs(file.path), file.size, buffer, func(piece []byte) { sum.Write(piece) })
		file.digest = string(sum.Sum(nil))
	})
	result.setGroups(result.alike(files))
	return result, ctx.Err()
}

// alike keeps the files that size and head do not tell from all others, and counts
// those that drop out. They stay in order, as a folder's files are cheapest to open together.
func (r *DuplicatesResult) alike(files []*candidate) []*candidate {
	counts := map[fingerprint]int32{}
	files = slices.DeleteFunc(files, func(file *candidate) bool {
		switch {
		case file.err != nil:
			r.Skipped.Unreadable = append(r.Skipped.Unreadable, Failure{Path: file.path, Err: file.err})
		case file.withheld:
			r.Skipped.Withheld++
		case file.size == 0:
			r.Empty++
		default:
			counts[file.fingerprint]++
			return false
		}
		return true
	})
	return slices.DeleteFunc(files, func(file *candidate) bool { return counts[file.fingerprint] == 1 })
}

func (r *DuplicatesResult) setGroups(files []*candidate) {
	groups := map[string]Group{}
	for _, file := range files {
		groups[file.digest] = Group{Paths: append(groups[file.digest].Paths, file.path), Size: file.size}
	}
	for _, group := range groups {
		if len(group.Paths) > 1 {
			slices.Sort(group.Paths)
			r.Groups = append(r.Groups, group)
		}
	}
	slices.SortFunc(r.Groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Spare(), a.Spare()), strings.Compare(a.Paths[0], b.Paths[0]))
	})
	slices.SortFunc(r.Skipped.Unreadable, func(a, b Failure) int { return strings.Compare(a.Path, b.Path) })
}

// inParallel gives each worker a run of neighbours at a time.
func inParallel(ctx context.Context, files []*candidate, work func(file *candidate, buffer []byte)) {
	const run = 128
	size := int64(min(run, len(files)/run+1))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range walk.Workers() {
		workers.Go(func() {
			buffer := make([]byte, 256<<10)
			for start := taken.Add(size) - size; start < int64(len(files)) && ctx.Err() == nil; start = taken.Add(size) - size {
				for _, file := range files[start:min(start+size, int64(len(files)))] {
					work(file, buffer)
				}
			}
		})
	}
	workers.Wait()
}

// readStart hands over a file's first bytes, in pieces that fill the buffer but for the last.
func readStart(ctx context.Context, abs string, length int64, buffer []byte, take func(piece []byte)) error {
	file, err := walk.Open(abs)
	if err != nil {
		return err
	}
	defer file.Close()
	for offset := int64(0); offset < length && ctx.Err() == nil; offset += int64(len(buffer)) {
		piece := buffer[:min(int64(len(buffer)), length-offset)]
		for filled := 0; filled < len(piece); {
			n, err := file.ReadAt(piece[filled:], offset+int64(filled))
			filled += n
			if err != nil && filled < len(piece) {
				return err
			}
		}
		take(piece)
	}
	return nil
}
