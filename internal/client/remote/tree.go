package remote

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"strings"

	"tend/internal/files/change"
)

// Tree returns the file's machine as a tree whose paths are addresses. It shows
// only this file, because [Machines.Open] has admitted no other.
func (f *File) Tree(ctx context.Context) change.Tree { return tree{ctx: ctx, file: f} }

type tree struct {
	ctx  context.Context
	file *File
}

// Split leaves folders implied, as [File.Store] makes those that are missing.
func (tree) Split(address string) (folder, name string) {
	const top = Scheme + "://"
	return top, strings.TrimPrefix(address, top)
}

func (t tree) Stat(address string) (*change.State, error) {
	info := t.file.Info
	if address != t.file.Name || info == nil {
		return nil, fs.ErrNotExist
	}
	if err := t.file.checkEditable(); err != nil {
		return nil, err
	}
	return &change.State{Kind: change.File, Mode: info.Mode() & change.ModeBits, Size: info.Size()}, nil
}

func (t tree) Open(address string) (io.ReadCloser, error) {
	if address != t.file.Name {
		return nil, fs.ErrNotExist
	}
	content, err := t.file.Bytes(t.ctx)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(content)), nil
}
