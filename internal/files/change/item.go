// Package change describes changes to files without making them.
//
// A tool, or undo, works on a [Draft]: a tree in memory that reads a [Tree],
// mostly the disk, as needed.
// Whatever was done to it, the outcome is one list of [Item] values,
// which all happen at once. The preview, the path checks and the journal work
// from that list alone, so what is shown is what is done.
package change

import (
	"io/fs"
	"os"
	"slices"

	"tend/internal/base/volume"
)

// MaxEditable is the size of the largest file that has a revision.
const MaxEditable = 64 << 20

// Kind is what sort of thing a path names.
type Kind string

// The kinds. Special covers FIFOs, sockets and devices.
const (
	File    Kind = "file"
	Folder  Kind = "folder"
	Link    Kind = "link"
	Special Kind = "special"
)

// ModeBits are the parts of a mode that a change keeps.
const ModeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// State is a file, folder or link at one moment.
type State struct {
	Kind Kind        `json:"kind"`
	Mode fs.FileMode `json:"mode,omitempty"`
	// Fresh marks something new, whose Mode the umask still narrows.
	Fresh bool `json:"-"`
	// Size and Files cover all that a moved folder holds.
	Size  int64 `json:"size,omitempty"`
	Files int   `json:"files,omitempty"`
	// Modified is in nanoseconds since 1970. Zero means the time of the change.
	Modified   int64              `json:"modified,omitempty"`
	Target     string             `json:"target,omitempty"`
	Owner      *volume.Owner      `json:"owner,omitempty"`
	Attributes []volume.Attribute `json:"attributes,omitempty"`
	Links      int                `json:"-"`

	// Hash is the SHA-256 of a file's bytes, where they were read.
	Hash string `json:"hash,omitempty"`
	// Data is the content, where it is in memory. An empty file's is not nil.
	Data []byte `json:"-"`
	// Source is the path that this is a copy of.
	Source string `json:"source,omitempty"`
	// Streamed marks a file that was made from a Stream, so that the undo store has no blob of it.
	Streamed bool    `json:"streamed,omitempty"`
	Stream   *Stream `json:"-"`
	// Inputs are what was unpacked to be this file, or packed into it.
	Inputs []Input `json:"-"`
	// Held is the name under which the undo store keeps the file itself.
	Held string `json:"held,omitempty"`
	// Encoding is the encoding that the tool named, for showing Data.
	Encoding string `json:"encoding,omitempty"`
}

// Item is what happens to one file, folder or link. From is its path in the
// tree before all items, To in the tree after them.
type Item struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Moved is false for what only goes along with a folder above it.
	Moved  bool   `json:"moved,omitempty"`
	Before *State `json:"before,omitempty"`
	// After is nil for a removal, and for a move that changes nothing else.
	After *State `json:"after,omitempty"`
}

// Created reports whether the item makes something new.
func (i Item) Created() bool { return i.From == "" }

// Removed reports whether the item deletes something.
func (i Item) Removed() bool { return i.To == "" }

// Altered reports whether an existing thing gets other content, another mode or another time.
func (i Item) Altered() bool { return i.Before != nil && i.After != nil }

// Rewritten reports whether an existing file gets other content.
func (i Item) Rewritten() bool { return i.Altered() && i.Before.Hash != i.After.Hash }

// Leaves reports whether the item frees the name From.
func (i Item) Leaves() bool { return i.Moved || i.Removed() }

// Arrives reports whether the item takes the name To.
func (i Item) Arrives() bool { return i.Moved || i.Created() }

// Result returns the state at To.
func (i Item) Result() *State {
	if i.After == nil && i.Moved {
		return i.Before
	}
	return i.After
}

// Plan is a tool's proposal to change files.
type Plan struct {
	Items []Item
	// Parts are the entries or cells for whose sake files are rewritten.
	Parts []Part
	// Rows, if set, stands in for items: a database is changed by row, never as a file.
	Rows *RowPlan
	// Warnings are shown in the question and in the result.
	Warnings []string
	// Notes tell what the tool left out, such as skipped files.
	Notes []string
	// Unchanged is the revision of the one file that already is as asked, if there are no items.
	Unchanged string
	// Unseen is set where the caller did not write the change itself, so the result shows it.
	Unseen bool
}

// Stat returns the state of a path itself, without reading a file's content.
func Stat(path string) (*State, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	state := &State{Mode: info.Mode() & ModeBits, Modified: info.ModTime().UnixNano(), Owner: volume.OwnerOf(info)}
	switch {
	case info.Mode().IsRegular():
		state.Kind = File
		state.Size = info.Size()
		state.Links = volume.Links(path, info)
	case info.IsDir():
		state.Kind = Folder
	case info.Mode()&fs.ModeSymlink != 0:
		state.Kind = Link
		state.Target, err = os.Readlink(path)
	default:
		state.Kind = Special
	}
	return state, err
}

// HasAttribute reports whether the list has an attribute of that name.
func HasAttribute(list []volume.Attribute, name string) bool {
	return slices.ContainsFunc(list, func(a volume.Attribute) bool { return a.Name == name })
}
