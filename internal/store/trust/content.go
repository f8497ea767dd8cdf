// Package trust knows whether a person has accepted the present content of a
// project's .tend folder, and that of its set-up for other agents.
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
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/config"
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
	// Problems are the parts that could not be read.
	Problems []error

	dir, root, home string
	// main is the checkout whose local settings a linked work tree uses, as git does not bring them along.
	main string
	// parts are what was looked for in dir, if that is the project's root.
	parts []string
	// scripts has the digest of each script that a hook or server names, by its name from the root.
	scripts map[string]string
	// digests has every file, by its name with slashes. Links are followed, so
	// a change behind one is a change.
	digests map[string]string
	kept    map[string][]byte

	entries int
	size    int64
}

// Read takes in a project's folder. Without one, the content is empty.
func Read(root, home string) (*Content, error) {
	c := newContent(filepath.Join(root, Folder), root, home)
	if info, err := os.Stat(c.dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return c, nil
	}
	if err := c.readFolder(".", 0); err != nil {
		return c, err
	}
	c.readScripts()
	return c, nil
}

func newContent(dir, root, home string) *Content {
	return &Content{dir: dir, root: root, home: home, digests: map[string]string{}, kept: map[string][]byte{}, scripts: map[string]string{}}
}

// top names what is being read, for an error.
func (c *Content) top() string {
	if c.isShared() {
		return c.parts[0]
	}
	return Folder
}

func (c *Content) readFolder(folder string, depth int) error {
	entries, err := os.ReadDir(c.Path(folder))
	if err != nil {
		return err
	}
	c.entries += len(entries)
	if c.entries > maxEntries || depth > maxDepth {
		return fault.New(fault.TooLarge, "%s has more than %d entries or %d levels, perhaps through a link. Keep programs and their libraries outside it.", c.top(), maxEntries, maxDepth)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := os.Stat(c.Path(name))
		switch {
		case err != nil && entry.Type() == fs.ModeSymlink:
			c.digests[name], err = "dangling", nil
		case err == nil:
			err = c.readEntry(name, info, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Content) readEntry(name string, info fs.FileInfo, depth int) error {
	switch {
	case info.Name() == ".DS_Store" && info.Mode().IsRegular(): // Finder writes it for a mere look
		return nil
	case info.IsDir() && c.isShared() && strings.Count(name, "/") > 2 && slices.Contains(generated, info.Name()):
		return nil
	case info.IsDir():
		return c.readFolder(name, depth)
	case !info.Mode().IsRegular():
		return fault.New(fault.Unsupported, "%s is not a regular file. Remove it.", c.Path(name))
	}
	return c.readFile(name, info)
}

func (c *Content) readFile(name string, info fs.FileInfo) error {
	c.size += info.Size()
	if c.size > maxBytes {
		return fault.New(fault.TooLarge, "%s holds more than 256 MiB. Keep programs and their libraries outside it.", c.top())
	}
	file, err := volume.Open(workspace.Physical(c.Path(name)))
	if err != nil {
		return err
	}
	defer file.Close()
	var kept bytes.Buffer
	hash := sha256.New()
	sink, folder := io.Writer(hash), path.Dir(name)
	isCommand := path.Ext(name) == ".md" && strings.HasPrefix(strings.TrimPrefix(name, ".claude/"), "commands/")
	keep := (folder == "." || folder == "tools" || folder == path.Dir(config.ClaudeSettingsFile) || isCommand) && info.Size() <= maxKept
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
func (c *Content) Path(name string) string {
	if c.main != "" && name == config.ClaudeLocalSettings {
		return filepath.Join(c.main, filepath.FromSlash(name))
	}
	return filepath.Join(c.dir, filepath.FromSlash(name))
}

// Names returns every file, sorted.
func (c *Content) Names() []string { return slices.Sorted(maps.Keys(c.digests)) }

// List returns the files directly in a folder.
func (c *Content) List(folder string) []string {
	return slices.DeleteFunc(c.Names(), func(name string) bool { return path.Dir(name) != folder })
}

// Tree returns the files in a folder and in those below it.
func (c *Content) Tree(folder string) []string {
	return slices.DeleteFunc(c.Names(), func(name string) bool { return !strings.HasPrefix(name, folder+"/") })
}

// Empty reports whether there is nothing to trust.
func (c *Content) Empty() bool { return len(c.digests) == 0 }

// File returns a settings file as it was read, or nil if there is none.
func (c *Content) File(name string) ([]byte, error) {
	data, kept := c.kept[name]
	if _, exists := c.digests[name]; exists && !kept {
		return nil, fault.New(fault.Unsupported, "%s is larger than 1 MiB, or a link to nothing. Correct or remove it.", c.Path(name))
	}
	return data, nil
}

// Unchanged returns an error if what may be started is no longer as it was read.
func (c *Content) Unchanged() error {
	changed := c.changed()
	if changed == "" {
		return nil
	}
	return fault.New(fault.Unavailable, "the project's %s has changed since it was trusted, so nothing of it is started. The user must run `tend trust` and start tend again.", changed)
}

// changed names something that differs, or returns "". Shared skills and commands start nothing, so they are not read again.
func (c *Content) changed() string {
	var now *Content
	if c.isShared() {
		files := slices.DeleteFunc(slices.Clone(c.parts), func(name string) bool { return !slices.Contains(sharedFiles, name) })
		now = readShared(c.root, c.home, files)
		if i := slices.IndexFunc(files, func(name string) bool { return now.digests[name] != c.digests[name] }); i >= 0 {
			return files[i]
		}
	} else {
		var err error
		now, err = Read(c.root, c.home)
		if err != nil || !maps.Equal(now.digests, c.digests) {
			return Folder + "/"
		}
	}
	scripts := compare(c.scripts, now.scripts)
	return strings.Join(slices.Concat(scripts.Changed, scripts.Added, scripts.Removed), ", ")
}
