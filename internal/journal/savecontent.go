package journal

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/search/walk"
)

// The budget of what is saved before a command. Smaller files come first.
const (
	maxCovered        = 32 << 20
	maxCoveredIgnored = 1 << 20
	// The files of one project may take this share of the store's limit.
	snapshotShare = 2
)

// budget is how a scan treats the files that the store lacks.
type budget struct {
	save []string
	// pastLimit are too large by the settings, noRoom only for the free space.
	pastLimit, noRoom []string
}

func (j *Journal) budget(now snapshot) budget {
	var b budget
	var wanted []string
	allowance := j.MaxSize / snapshotShare
	for path, seen := range now {
		switch {
		case !seen.mode.IsRegular() || seen.statOnly:
		case seen.hash != "":
			allowance -= seen.size
		case seen.size > maxCovered || seen.ignored && seen.size > maxCoveredIgnored:
			b.pastLimit = append(b.pastLimit, path)
		default:
			wanted = append(wanted, path)
		}
	}
	if len(wanted) > 0 {
		room := j.room()
		slices.SortFunc(wanted, func(a, b string) int { return cmp.Or(cmp.Compare(now[a].size, now[b].size), cmp.Compare(a, b)) })
		for _, path := range wanted {
			allowance -= now[path].size
			room -= now[path].size + blockSize
			switch {
			case allowance < 0:
				b.pastLimit = append(b.pastLimit, path)
			case room < 0:
				b.noRoom = append(b.noRoom, path)
			default:
				b.save = append(b.save, path)
			}
		}
	}
	slices.SortFunc(b.pastLimit, func(a, b string) int { return cmp.Or(cmp.Compare(now[b].size, now[a].size), cmp.Compare(a, b)) })
	return b
}

// saveContents saves the named files and notes their digests in the snapshot. A file
// that cannot be read stays without one. It returns how many bytes it stored.
func (j *Journal) saveContents(ctx context.Context, now snapshot, paths []string, progress func(done, total int64)) (int64, error) {
	var mu sync.Mutex
	var done, total, stored int64
	for _, path := range paths {
		total += now[path].size
	}
	blobs := j.newBlobBatch()
	defer blobs.discard()
	digests := make([]string, len(paths))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(walk.Workers())
	for i := 0; i < len(paths) && groupCtx.Err() == nil; i++ {
		group.Go(func() (err error) {
			seen, isNew := now[paths[i]], false
			digests[i], isNew, err = j.saveFile(blobs, paths[i], seen)
			mu.Lock()
			defer mu.Unlock()
			done += seen.size
			if isNew {
				stored += seen.size
			}
			if progress != nil && total > 0 {
				progress(done, total)
			}
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return 0, err
	}
	if err := blobs.finish(); err != nil {
		return 0, err
	}
	for i, path := range paths {
		now[path].hash = digests[i]
	}
	return stored, nil
}

func (j *Journal) saveFile(blobs *blobBatch, path string, seen *observation) (digest string, isNew bool, err error) {
	data := readAsSeen(path, seen)
	if data == nil {
		return "", false, nil
	}
	digest, seen.attributes = change.Digest(data), volume.Attributes(path)
	if j.keeps(digest) {
		return digest, false, nil
	}
	_, err = blobs.add(bytes.NewReader(data), seen.size, digest)
	return digest, true, err
}

// keeps reports whether the store has a sound copy of the content.
func (j *Journal) keeps(digest string) bool {
	_, err := j.read(&change.State{Hash: digest})
	return err == nil
}

// readAsSeen returns a file's content up to the size that the scan saw, so that
// a growing log is saved as it was then. It returns nil if that is not to be had.
func readAsSeen(path string, seen *observation) []byte {
	file, err := volume.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, seen.size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	return data
}
