package journal

import (
	"errors"
	"io"
	"os"
	"strconv"
	"sync"

	"tend/internal/base/text"
	"tend/internal/base/volume"
)

// holder puts files into the store's held folder just before a command destroys
// them. A command waits for it, so it hashes, compresses and syncs nothing.
type holder struct {
	j *Journal
	// id starts its names, by which pruning spares them while the command runs.
	id    string
	count int
	// unused are the names that no entry has taken over.
	unused map[string]bool
	// free is the drive's room, measured once. used is what copies have taken.
	free func() int64
	used int64
}

func (j *Journal) newHolder(id string) *holder {
	return &holder{j: j, id: id, unused: map[string]bool{}, free: sync.OnceValue(j.room)}
}

// heldForCommand ends a holder's names, which tells them from what a tool deleted.
const heldForCommand = "c"

var errDiskFull = errors.New("the undo store's disk is full")

func (h *holder) path(name string) string {
	return h.j.dir + string(os.PathSeparator) + heldDir + string(os.PathSeparator) + name
}

func (h *holder) nextName() string {
	h.count++
	name := h.id + "-" + strconv.Itoa(h.count) + heldForCommand
	h.unused[name] = true
	return name
}

// link holds the file itself, which costs no time or space. On another drive it copies.
func (h *holder) link(path string, size int64) (name string, copied bool, err error) {
	name = h.nextName()
	if os.Link(path, h.path(name)) == nil {
		return name, false, nil
	}
	delete(h.unused, name)
	name, err = h.copy(path, size)
	return name, true, err
}

// copy holds a file's present content. A drive that can clone does so.
func (h *holder) copy(path string, size int64) (string, error) {
	switch needed := h.used + size + blockSize; {
	case needed > h.j.MaxSize:
		return "", errors.New("it would pass the undo store's limit of " + text.Size(h.j.MaxSize) + " (undo.max_size_mb)")
	case needed > h.free():
		return "", errDiskFull
	}
	source, err := volume.Open(path)
	if err != nil {
		return "", errors.New("it cannot be read")
	}
	defer source.Close()
	name := h.nextName()
	target, err := os.OpenFile(h.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err == nil {
		_, err = io.CopyN(target, source, size)
		if errors.Is(err, io.EOF) {
			err = nil // another program has just cut it
		}
		err = errors.Join(err, target.Close())
	}
	if err != nil {
		h.release(name)
		if volume.IsFull(err) {
			err = errDiskFull
		}
		return "", err
	}
	h.used += size + blockSize
	return name, nil
}

// release removes a held file. Pruning sweeps up what it misses.
func (h *holder) release(name string) {
	if name != "" {
		_ = os.Remove(h.path(name))
		delete(h.unused, name)
	}
}

// reset removes what no entry needs, and starts the count of bytes anew.
func (h *holder) reset() {
	for name := range h.unused {
		h.release(name)
	}
	h.used = 0
	h.free = sync.OnceValue(h.j.room)
}
