package format

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"strings"

	"tend/internal/files/change"
)

// Tree is the parts of one file as a [change.Tree], so that a tool changes an
// archive's entry or a notebook's cell as it changes a file. A part's path is
// its [change.Part.Key].
type Tree struct {
	ctx    context.Context
	editor Editor
	file   File
	abs    string
	// parts are kept by name, as finding one may mean inflating the whole file.
	parts map[string]Part
}

// NewTree returns the tree of the file at the path abs.
func NewTree(ctx context.Context, editor Editor, file File, abs string) *Tree {
	return &Tree{ctx: ctx, editor: editor, file: file, abs: abs, parts: map[string]Part{}}
}

// Part returns the part that a selector names, which need not exist.
func (t *Tree) Part(selector string) (Part, error) {
	if part, known := t.parts[selector]; known {
		return part, nil
	}
	part, err := t.editor.Part(t.ctx, t.file, selector)
	if err == nil {
		t.parts[part.Name] = part
	}
	return part, err
}

// Split implements [change.Tree]. The file is the top, and each name starts with its colon.
func (t *Tree) Split(path string) (folder, name string) {
	return t.abs, strings.TrimPrefix(path, t.abs)
}

// Stat implements [change.Tree]. Every part is a file, whose hash is its revision.
func (t *Tree) Stat(path string) (*change.State, error) {
	part, err := t.existing(path)
	if err != nil {
		return nil, err
	}
	return &change.State{Kind: change.File, Mode: 0o666, Size: int64(len(part.Content)), Hash: part.Revision}, nil
}

// Open implements [change.Tree].
func (t *Tree) Open(path string) (io.ReadCloser, error) {
	part, err := t.existing(path)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(part.Content)), nil
}

func (t *Tree) existing(path string) (Part, error) {
	part, err := t.Part(strings.TrimPrefix(path, t.abs+":"))
	if err == nil && part.Revision == "" {
		err = fs.ErrNotExist
	}
	return part, err
}
