package relocate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/files/change"
)

// Folders is a store with a folder of files for each project.
type Folders struct {
	Dir string
	// Arriving, if set, is told the root that files are about to be put in for.
	Arriving func(root string) error
}

// Items names the files, without the store's own hidden ones.
func (f Folders) Items(root string) ([]string, error) { return visible(f.folder(root)) }

func (f Folders) folder(root string) string { return filepath.Join(f.Dir, change.Key(root)) }

func visible(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Take renames the files, so a process that has one open or locked keeps it.
func (f Folders) Take(_ context.Context, root, transit string, wanted func(string) bool) error {
	names, err := f.Items(root)
	if err != nil || len(names) == 0 {
		return err
	}
	if err := os.MkdirAll(filepath.Join(f.Dir, transit), 0o700); err != nil {
		return err
	}
	for _, name := range names {
		if wanted != nil && !wanted(name) {
			continue
		}
		if err := os.Rename(filepath.Join(f.folder(root), name), filepath.Join(f.Dir, transit, name)); err != nil {
			return err
		}
	}
	return nil
}

// Put numbers a file whose name is taken.
func (f Folders) Put(_ context.Context, transit, _, to string) error {
	transit = filepath.Join(f.Dir, transit)
	names, err := visible(transit)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		if err := f.putFiles(transit, names, to); err != nil {
			return err
		}
	}
	return os.RemoveAll(transit)
}

func (f Folders) putFiles(transit string, names []string, root string) error {
	if err := os.MkdirAll(f.folder(root), 0o700); err != nil {
		return err
	}
	if f.Arriving != nil {
		if err := f.Arriving(root); err != nil {
			return err
		}
	}
	present, err := f.Items(root)
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, name := range present {
		taken[strings.ToLower(name)] = true
	}
	for _, name := range names {
		free := name
		for n := 2; taken[strings.ToLower(free)]; n++ {
			free = numbered(name, n)
		}
		taken[strings.ToLower(free)] = true
		if err := os.Rename(filepath.Join(transit, name), filepath.Join(f.folder(root), free)); err != nil {
			return err
		}
	}
	return nil
}

// numbered keeps a name's extension, and stays within the length that a note's name may have.
func numbered(name string, n int) string {
	const maxName, maxExtension = 64, 8
	extension := filepath.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	stem := strings.TrimSuffix(name, extension)
	suffix := fmt.Sprintf("-%d%s", n, extension)
	return stem[:min(len(stem), maxName-len(suffix))] + suffix
}

// Logs is a store with one file of JSON lines for each project.
type Logs struct{ Dir string }

func (l Logs) file(name string) string { return filepath.Join(l.Dir, name+".jsonl") }

// Items names the log by its time, so that it stays once a later folder has added to it.
func (l Logs) Items(root string) ([]string, error) {
	info, err := os.Lstat(l.file(change.Key(root)))
	if err != nil {
		return nil, unlessMissing(err)
	}
	return []string{fmt.Sprint(info.ModTime().UnixNano())}, nil
}

// Take renames the log.
func (l Logs) Take(_ context.Context, root, transit string, wanted func(string) bool) error {
	items, err := l.Items(root)
	if len(items) == 0 || wanted != nil && !wanted(items[0]) {
		return err
	}
	return os.Rename(l.file(change.Key(root)), l.file(transit))
}

// Put appends to the log that is there. A kill can repeat lines, and loses none.
func (l Logs) Put(_ context.Context, transit, _, to string) error {
	lines, err := os.ReadFile(l.file(transit))
	if err != nil {
		return unlessMissing(err)
	}
	log, err := os.OpenFile(l.file(change.Key(to)), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = log.Write(lines)
	if err = errors.Join(err, log.Sync(), log.Close()); err != nil {
		return err
	}
	return os.Remove(l.file(transit))
}
