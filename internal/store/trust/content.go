// Package trust knows whether a person has accepted the present content of a
// project's .tend folder.
//
// The folder is read once. Its settings are taken from the very bytes that were
// compared with the record, so nothing can change between the check and the use.
package trust

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/workspace"
)

// Folder is the name of a project's own configuration.
const Folder = ".tend"

const (
	maxEntries = 10_000
	maxBytes   = 256 << 20
	maxDepth   = 32
	// maxKept is the size up to which a settings file is kept in memory.
	maxKept = 1 << 20
)

// Content is what a folder held at one moment.
type Content struct {
	dir string
	// digests has every file, by its name with slashes. Links are followed, so
	// a change behind one is a change.
	digests map[string]string
	kept    map[string][]byte

	entries int
	size    int64
}

// Read takes in a project's folder. Without one, the content is empty.
func Read(root string) (*Content, error) {
	c := &Content{dir: filepath.Join(root, Folder), digests: map[string]string{}, kept: map[string][]byte{}}
	if info, err := os.Stat(c.dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return c, nil
	}
	return c, c.readFolder(".", 0)
}

func (c *Content) readFolder(folder string, depth int) error {
	entries, err := os.ReadDir(c.Path(folder))
	if err != nil {
		return err
	}
	c.entries += len(entries)
	if c.entries > maxEntries || depth > maxDepth {
		return fault.New(fault.TooLarge, "%s has more than %d entries or %d levels, perhaps through a link. Keep programs and their libraries outside it.", Folder, maxEntries, maxDepth)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := os.Stat(c.Path(name))
		switch {
		case err != nil && entry.Type() == fs.ModeSymlink:
			c.digests[name], err = "dangling", nil
		case err != nil:
		case info.IsDir():
			err = c.readFolder(name, depth+1)
		case !info.Mode().IsRegular():
			err = fault.New(fault.Unsupported, "%s/%s is not a regular file. Remove it.", Folder, name)
		case entry.Name() != ".DS_Store": // Finder writes it for a mere look
			err = c.readFile(name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Content) readFile(name string, info fs.FileInfo) error {
	c.size += info.Size()
	if c.size > maxBytes {
		return fault.New(fault.TooLarge, "%s holds more than 256 MiB. Keep programs and their libraries outside it.", Folder)
	}
	file, err := volume.Open(workspace.Physical(c.Path(name)))
	if err != nil {
		return err
	}
	defer file.Close()
	var kept bytes.Buffer
	hash := sha256.New()
	sink, folder := io.Writer(hash), path.Dir(name)
	keep := (folder == "." || folder == "tools") && info.Size() <= maxKept
	if keep {
		sink = io.MultiWriter(hash, &kept)
	}
	if _, err := io.Copy(sink, io.LimitReader(file, info.Size()+1)); err != nil {
		return err
	}
	c.digests[name] = hex.EncodeToString(hash.Sum(nil))
	if keep {
		c.kept[name] = kept.Bytes()
	}
	return nil
}

// Path returns where a file of the folder is.
func (c *Content) Path(name string) string { return filepath.Join(c.dir, filepath.FromSlash(name)) }

// Names returns every file, sorted.
func (c *Content) Names() []string { return slices.Sorted(maps.Keys(c.digests)) }

// List returns the files directly in a folder.
func (c *Content) List(folder string) []string {
	return slices.DeleteFunc(c.Names(), func(name string) bool { return path.Dir(name) != folder })
}

// File returns a settings file as it was read, or nil if there is none.
func (c *Content) File(name string) ([]byte, error) {
	data, kept := c.kept[name]
	if _, exists := c.digests[name]; exists && !kept {
		return nil, fault.New(fault.Unsupported, "%s is larger than 1 MiB, or a link to nothing. Correct or remove it.", c.Path(name))
	}
	return data, nil
}

// Unchanged returns an error if the folder no longer holds this content.
func (c *Content) Unchanged() error {
	if now, err := Read(filepath.Dir(c.dir)); err != nil || !maps.Equal(now.digests, c.digests) {
		return fault.New(fault.Unavailable, "the project's %s/ has changed since it was trusted, so nothing of it is started. The user must run `tend trust` and start tend again.", Folder)
	}
	return nil
}
