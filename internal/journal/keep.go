package journal

import (
	"bytes"
	"fmt"
	"math"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// A deletion past any of these is renamed into the store, not copied, where the drive allows.
const (
	largeFile    = 16 << 20
	largeRemoval = 256 << 20
	manyFiles    = 1000
)

// keeping is how the store keeps what a removal takes.
type keeping int

const (
	inRecord keeping = iota // folders and links need only their state
	asBlob
	asHeld
	// asOriginal keeps nothing of a large copy whose original is still the same.
	asOriginal
	notAtAll
)

// keepings decides for each item how its before-image is kept.
func (j *Journal) keepings(items []change.Item, layout *change.Layout) []keeping {
	files, size := removedFiles(items)
	drive := j.storeDrive()
	room := min(j.MaxSize, j.room())
	keepings := make([]keeping, len(items))
	for i, item := range items {
		if !item.Removed() || item.Before.Kind == change.Folder || item.Before.Kind == change.Link {
			continue
		}
		state, folder := item.Before, change.Parent(item.From)
		copyable := state.Kind == change.File && volume.Readable(item.From)
		worthHolding := !copyable || state.Links > 1 || state.Size > min(largeFile, room) || files > manyFiles || size > largeRemoval
		switch {
		case worthHolding && layout.Volume(folder).ID == drive.ID && layout.Writable(folder):
			keepings[i] = asHeld
		case worthHolding && hasIntactOriginal(state, layout):
			keepings[i] = asOriginal
		case copyable && state.Size <= room:
			keepings[i], room = asBlob, room-state.Size
		default:
			keepings[i] = notAtAll
		}
	}
	return keepings
}

// blockSize is what a file takes on a drive at the least.
const blockSize = 4 << 10

// room returns how many bytes the store may still take of its drive. It leaves
// a twentieth of a small drive, and some of a large one, to the user's own work.
func (j *Journal) room() int64 {
	const reserve, share = 256 << 20, 20
	drive := j.storeDrive()
	if drive.Free < 0 {
		return math.MaxInt64
	}
	return max(0, drive.Free-min(reserve, drive.Capacity/share))
}

// storeDrive describes the drive that holds the store, or will.
func (j *Journal) storeDrive() volume.Info {
	store := j.dir
	for !exists(store) && store != change.Parent(store) {
		store = change.Parent(store)
	}
	return volume.Of(store)
}

func removedFiles(items []change.Item) (count int, size int64) {
	for _, item := range items {
		if item.Removed() && item.Before.Kind == change.File {
			count, size = count+1, size+item.Before.Size
		}
	}
	return count, size
}

func hasIntactOriginal(state *change.State, layout *change.Layout) bool {
	if state.Source == "" || state.Hash == "" || layout.Touches(state.Source) {
		return false
	}
	digest, err := change.DigestFile(state.Source)
	return err == nil && digest == state.Hash
}

// Forecast says, before anyone is asked, what undo would not cover.
type Forecast struct {
	Warnings []string
	// Irreversible is set if something would be deleted for good.
	Irreversible bool
}

// Forecast returns what the store could not do for the items.
func (j *Journal) Forecast(items []change.Item, layout *change.Layout) Forecast {
	var lost []change.Item
	for i, keep := range j.keepings(items, layout) {
		if keep == notAtAll {
			lost = append(lost, items[i])
		}
	}
	if len(lost) > 0 {
		return Forecast{Irreversible: true, Warnings: []string{"this cannot be undone: " + j.describeLoss(lost)}}
	}
	return Forecast{Warnings: j.warnIfShortLived(items)}
}

// warnIfShortLived returns a warning if the store keeps the items only as the latest turn.
func (j *Journal) warnIfShortLived(items []change.Item) []string {
	if _, size := removedFiles(items); size <= j.MaxSize {
		return nil
	}
	return []string{fmt.Sprintf("the deletion is larger than the undo store's limit of %s, so it can be undone only until a later session changes something here", text.Size(j.MaxSize))}
}

func (j *Journal) describeLoss(lost []change.Item) string {
	_, size := removedFiles(lost)
	return fmt.Sprintf("the undo store has no room or no way to keep %s (%s), such as %s", text.Count(len(lost), "file"), text.Size(size), j.Name(lost[0].From))
}

// save puts into the store all that undo and recovery will need.
func (t *transaction) save() error {
	blobs := t.newBlobBatch()
	defer blobs.discard()
	for i, s := range t.Steps {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		if s.Removed() || s.Rewritten() {
			s.Before.Attributes = volume.Attributes(s.From)
		}
		if t.keep[i] == asBlob || s.Rewritten() {
			if err := t.saveBefore(blobs, s.Item); err != nil {
				return err
			}
		}
		// What was written is kept too: history shows it, and a merge starts from it.
		if s.After != nil && s.After.Data != nil {
			if _, err := blobs.add(bytes.NewReader(s.After.Data), s.After.Size, s.After.Hash); err != nil {
				return err
			}
		}
	}
	return blobs.finish()
}

func (t *transaction) saveBefore(blobs *blobBatch, item change.Item) error {
	state := item.Before
	if state.Data != nil {
		_, err := blobs.add(bytes.NewReader(state.Data), state.Size, state.Hash)
		return err
	}
	file, err := volume.Open(item.From)
	if err != nil {
		return err
	}
	defer file.Close()
	digest, err := blobs.add(t.watch(file), state.Size, "")
	if err == nil && state.Hash != "" && digest != state.Hash {
		return t.stale(item.From, state)
	}
	state.Hash = digest
	return err
}

func (t *transaction) refuseLoss() error {
	var lost []change.Item
	for _, s := range t.Steps {
		if s.Lost {
			lost = append(lost, s.Item)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fault.New(fault.TooLarge, "nothing was changed: %s. Free some space, or raise undo.max_size_mb in the settings.", t.describeLoss(lost))
}
