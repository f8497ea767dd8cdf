package journal

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tend/internal/change"
	"tend/internal/search/walk"
	"tend/internal/volume"
)

// The budget of what is saved before a command. Smaller files come first.
const (
	maxCovered        = 32 << 20
	maxCoveredIgnored = 1 << 20
	// The files of one project may take this share of the store's limit.
	snapshotShare = 2
)

// budget splits the files that the store lacks into those to save and those past the budget.
func (j *Journal) budget(now survey) (save, past []string) {
	room := j.MaxSize / snapshotShare
	for name, seen := range now {
		switch {
		case !seen.mode.IsRegular():
		case seen.hash != "":
			room -= seen.size
		case seen.size > maxCovered || seen.ignored && seen.size > maxCoveredIgnored:
			past = append(past, name)
		default:
			save = append(save, name)
		}
	}
	if len(save) > 0 {
		if free := j.storeDrive().Free; free >= 0 {
			room = min(room, free/snapshotShare)
		}
	}
	slices.SortFunc(save, func(a, b string) int { return cmp.Or(cmp.Compare(now[a].size, now[b].size), cmp.Compare(a, b)) })
	for i, name := range save {
		if room -= now[name].size; room < 0 {
			save, past = save[:i], append(past, save[i:]...)
			break
		}
	}
	slices.SortFunc(past, func(a, b string) int { return cmp.Or(cmp.Compare(now[b].size, now[a].size), cmp.Compare(a, b)) })
	return save, past
}

// snapshot saves the named files and notes their digests in the survey. A file
// that cannot be read stays without one. It returns how many bytes it stored.
func (j *Journal) snapshot(ctx context.Context, now survey, names []string, progress func(done, total int64)) (int64, error) {
	var mu sync.Mutex
	var done, total, stored int64
	for _, name := range names {
		total += now[name].size
	}
	blobs := j.newBlobBatch()
	defer blobs.discard()
	digests := make([]string, len(names))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(walk.Workers())
	for i := 0; i < len(names) && groupCtx.Err() == nil; i++ {
		group.Go(func() (err error) {
			seen, isNew := now[names[i]], false
			digests[i], isNew, err = j.saveFile(blobs, j.absolute(names[i]), seen)
			mu.Lock()
			defer mu.Unlock()
			if done += seen.size; isNew {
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
	for i, name := range names {
		now[name].hash = digests[i]
	}
	return stored, nil
}

func (j *Journal) saveFile(blobs *blobBatch, path string, seen *sighting) (digest string, isNew bool, err error) {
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
func readAsSeen(path string, seen *sighting) []byte {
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
