package journal

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/revision"
)

// verify checks, under the lock, that the disk is as the items were planned
// on. It returns the items without the new folders that are there by now.
func (j *Journal) verify(items []change.Item) ([]change.Item, error) {
	draft, layout := change.NewDraft(j.Name), change.NewLayout(items)
	needed := make([]change.Item, 0, len(items))
	for _, item := range items {
		if err := j.verifySource(draft, layout, item); err != nil {
			return nil, err
		}
		if item.Arrives() && !layout.Touches(item.To) {
			occupant, err := draft.Find(item.To)
			if err != nil {
				return nil, err
			}
			if occupant != nil && item.Created() && item.After.Fresh && item.After.Kind == change.Folder && occupant.State().Kind == change.Folder {
				continue
			}
			// On a drive that ignores case, the name may be taken in a spelling that leaves.
			if occupant != nil && !layout.Volume(layout.Destination(item)).IgnoresCase {
				return nil, j.taken(item.To)
			}
		}
		needed = append(needed, item)
	}
	return needed, nil
}

func (j *Journal) verifySource(draft *change.Draft, layout *change.Layout, item change.Item) error {
	path, planned := item.From, item.Before
	if item.Created() {
		path, planned = item.After.Source, item.After
		if path == "" || planned.Kind != change.File {
			return nil
		}
	}
	node, err := draft.Find(path)
	if err != nil {
		return err
	}
	if node == nil || node.State().Kind != planned.Kind {
		return j.stale(path, planned)
	}
	now := node.State()
	// A move takes a name along, whatever it holds, unless a revision was named.
	if (!item.Moved || planned.Hash != "") && !matches(path, now, planned) {
		return j.stale(path, planned)
	}
	if item.Removed() {
		children, err := draft.Children(node)
		if err != nil {
			return err
		}
		for _, child := range children {
			if _, planned := layout.Leaving(child.Origin()); !planned {
				return j.stale(child.Origin(), child.State())
			}
		}
	}
	if !item.Created() {
		adopt(item, now)
	}
	return nil
}

// adopt takes over what may have changed since planning and is not part of the
// change, such as a mode.
func adopt(item change.Item, now *change.State) {
	if item.After != nil {
		if item.After.Mode == item.Before.Mode {
			item.After.Mode = now.Mode
		}
		if !item.Rewritten() && (item.After.Modified == item.Before.Modified || item.After.Modified == 0) {
			item.After.Modified = now.Modified
		}
		item.After.Owner = now.Owner
	}
	item.Before.Mode = now.Mode
	item.Before.Owner = now.Owner
	item.Before.Links = now.Links
	item.Before.Modified = now.Modified
	if now.Kind == change.File {
		item.Before.Size = now.Size
	}
}

// holds reports whether path has the kind and content of a state.
func holds(path string, want *change.State) bool {
	now, err := change.Stat(path)
	return err == nil && matches(path, now, want)
}

// matches lets content decide wherever it is known. Size and time stand in only
// for a file that has no revision, or whose bytes nobody read.
func matches(path string, now, want *change.State) bool {
	switch {
	case now.Kind != want.Kind || now.Target != want.Target:
		return false
	case now.Kind != change.File:
		return true
	case now.Size != want.Size:
		return false
	case want.Data != nil:
		return fileEquals(path, bytes.NewReader(want.Data))
	case want.Hash == "" || now.Size > change.MaxEditable && now.Modified == want.Modified:
		return now.Modified == want.Modified
	}
	digest, err := change.DigestFile(path)
	return err == nil && digest == want.Hash
}

func fileEquals(path string, content io.Reader) bool {
	file, err := volume.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = io.Copy(&comparer{file: file}, content)
	n, _ := file.Read(make([]byte, 1))
	return err == nil && n == 0
}

var errDiffers = errors.New("the contents differ")

// comparer accepts only the bytes that its file has next.
type comparer struct {
	file   io.Reader
	buffer []byte
}

func (c *comparer) Write(p []byte) (int, error) {
	const block = 256 << 10
	for part := range slices.Chunk(p, block) {
		c.buffer = slices.Grow(c.buffer[:0], len(part))[:len(part)]
		if _, err := io.ReadFull(c.file, c.buffer); err != nil || !bytes.Equal(c.buffer, part) {
			return 0, errDiffers
		}
	}
	return len(p), nil
}

func (j *Journal) stale(path string, planned *change.State) error {
	if planned.Data == nil {
		return fault.New(fault.Stale, "%s changed after this was proposed, so nothing was changed. Look at it again and redo the change.", j.Name(path))
	}
	var now []byte
	if node, err := change.NewDraft(j.Name).Find(path); err == nil && node != nil && node.State().Kind == change.File {
		now, _ = j.read(&change.State{Source: path}) // without it, the error only lacks its diff
	}
	return revision.Stale(j.Name(path), planned.Hash, planned.Data, now)
}

func (j *Journal) taken(path string) error {
	return fault.New(fault.Exists, "%s appeared after this was proposed, so nothing was changed. Look at it, then redo the change or choose another name.", j.Name(path))
}
