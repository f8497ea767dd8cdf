// Package ownfiles writes tend's own files, readable by their owner only: one
// by its path, or the named entries of a [Folder].
//
// A file gets its name only once it is whole and synced, so readers need no
// lock and a crash leaves the old content or the new. A folder's writers take turns,
// across processes, so a name that was free when it was checked is still free when it is taken.
package ownfiles

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

const maxName = 64

// Folder is made when something is first put into it.
type Folder struct {
	Dir string
	// Noun is what errors call an entry.
	Noun string
	// Limit is how many entries it holds.
	Limit int
	// Foreign is the prefix, if any, of files there that are not its entries.
	Foreign string
}

// CheckName accepts the names that are a plain file's on every system.
func (f Folder) CheckName(name string) error {
	odd := strings.ContainsFunc(name, func(r rune) bool {
		return r != '-' && r != '_' && r != '.' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	if odd || len(name) > maxName || !filepath.IsLocal(name) || strings.Trim(name, ".-") != name {
		return fault.New(fault.Invalid, "%q cannot name the %s. Use up to %d ASCII letters and digits, with - _ or . between them.", text.Clip(name, 80), f.Noun, maxName)
	}
	if f.Foreign != "" && strings.HasPrefix(strings.ToLower(name), f.Foreign) {
		return fault.New(fault.Invalid, "names that start with %s are tend's own. Choose another.", f.Foreign)
	}
	return nil
}

// List returns the entries, sorted by name.
func (f Folder) List() ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && f.CheckName(entry.Name()) == nil {
			infos = append(infos, info)
		}
	}
	return infos, err
}

// Find returns an entry. Letter case does not count, as some disks ignore it.
func (f Folder) Find(name string) (fs.FileInfo, error) {
	if err := f.CheckName(name); err != nil {
		return nil, err
	}
	infos, err := f.List()
	if err != nil {
		return nil, err
	}
	if i := index(infos, name); i >= 0 {
		return infos[i], nil
	}
	return nil, fault.New(fault.NotFound, "there is no %s named %q. List them to see the names.", f.Noun, name)
}

func index(infos []fs.FileInfo, name string) int {
	return slices.IndexFunc(infos, func(info fs.FileInfo) bool { return strings.EqualFold(info.Name(), name) })
}

// Place returns the name under which Put would store an entry now, or why it would refuse.
func (f Folder) Place(name string, replace bool) (string, error) {
	if err := f.CheckName(name); err != nil {
		return "", err
	}
	infos, err := f.List()
	switch i := index(infos, name); {
	case err != nil:
		return "", err
	case i >= 0 && replace:
		return infos[i].Name(), nil
	case i >= 0:
		return "", fault.New(fault.Exists, "the %s %q exists. Choose another name, or set replace to overwrite it.", f.Noun, infos[i].Name())
	case len(infos) >= f.Limit:
		return "", fault.New(fault.TooLarge, "there are %s already, which is the limit. Delete one first.", text.Count(len(infos), f.Noun))
	}
	return name, nil
}

// Put stores an entry.
func (f Folder) Put(ctx context.Context, name string, content io.Reader, replace bool) error {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(f.Dir, ".lock"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	name, err := f.Place(name, replace)
	if err != nil {
		return err
	}
	// The one temporary name means that a crash's leftover goes with the next write.
	return writeSynced(filepath.Join(f.Dir, name), filepath.Join(f.Dir, ".new"), content)
}

// Delete removes an entry.
func (f Folder) Delete(name string) error {
	info, err := f.Find(name)
	if err != nil {
		return err
	}
	return os.Remove(filepath.Join(f.Dir, info.Name()))
}
