package session

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/files/change"
)

const (
	extension = ".jsonl"
	// rootFile names the project of a folder whose logs were begun at another path.
	rootFile = ".root"
)

// Store is the conversations of all projects, as seen from one.
type Store struct {
	// Dir has a folder for each project. It is made when it is first needed.
	Dir string
	// Project is the absolute root.
	Project string
}

// Info describes a stored conversation.
type Info struct {
	Header
	Updated time.Time `json:"updated"`
	Size    int64     `json:"size"`
	Path    string    `json:"path"`
}

func (s *Store) folder() string { return filepath.Join(s.Dir, change.Key(s.Project)) }

// Adopt makes the logs in the project's folder its own, whichever path their first lines name.
func (s *Store) Adopt() error {
	return ownfiles.WriteUnsynced(filepath.Join(s.folder(), rootFile), strings.NewReader(s.Project))
}

// List returns the project's conversations, the one that was last added to first.
func (s *Store) List() ([]Info, error) { return list("", s.folder()) }

// ListAll is [Store.List] for every project.
func (s *Store) ListAll() ([]Info, error) { return s.listEverywhere("") }

func (s *Store) listEverywhere(prefix string) ([]Info, error) {
	projects, err := readDir(s.Dir)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, project := range projects {
		if project.IsDir() {
			folders = append(folders, filepath.Join(s.Dir, project.Name()))
		}
	}
	return list(prefix, folders...)
}

func readDir(folder string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

func list(prefix string, folders ...string) ([]Info, error) {
	infos := []Info{}
	for _, folder := range folders {
		entries, err := readDir(folder)
		if err != nil {
			return nil, err
		}
		root, _ := os.ReadFile(filepath.Join(folder, rootFile)) // only a moved project has one
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, prefix) && filepath.Ext(name) == extension && entry.Type().IsRegular() {
				if info, ok := describe(filepath.Join(folder, name)); ok {
					info.Project = cmp.Or(string(root), info.Project)
					infos = append(infos, info)
				}
			}
		}
	}
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Or(b.Updated.Compare(a.Updated), b.Created.Compare(a.Created)) })
	return infos, nil
}

// describe fails for a log that was killed before its first line was whole.
func describe(path string) (Info, bool) {
	file, err := os.Open(path)
	if err != nil {
		return Info{}, false
	}
	defer file.Close()
	stat, statErr := file.Stat()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if statErr != nil || err != nil {
		return Info{}, false
	}
	info := Info{Updated: stat.ModTime(), Size: stat.Size(), Path: path}
	if json.Unmarshal(line, &info.Header) != nil {
		info.Title = "(the first line of its log is damaged)"
	}
	info.ID = strings.TrimSuffix(filepath.Base(path), extension)
	return info, true
}

// Latest returns the project's latest conversation but the one named.
func (s *Store) Latest(except string) (Info, error) {
	infos, err := s.List()
	if found := slices.IndexFunc(infos, func(info Info) bool { return info.ID != except }); found >= 0 {
		return infos[found], nil
	}
	return Info{}, cmp.Or[error](err, fault.New(fault.NotFound, "there is no earlier conversation in %s. `tend sessions --all` lists those of every project.", s.Project))
}

// Find returns the conversation whose id starts with prefix, of this project or else of any.
func (s *Store) Find(prefix string) (Info, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	if prefix == "" {
		return Info{}, fault.New(fault.Invalid, "the id of the conversation is empty. `tend sessions` lists them.")
	}
	found, err := list(prefix, s.folder())
	if err == nil && len(found) == 0 {
		found, err = s.listEverywhere(prefix)
	}
	switch {
	case err != nil:
		return Info{}, err
	case len(found) == 0:
		return Info{}, fault.New(fault.NotFound, "there is no conversation %q. `tend sessions --all` lists them.", prefix)
	case len(found) > 1:
		return Info{}, fault.New(fault.Ambiguous, "%d conversations have an id that starts with %q. Give more of it.", len(found), prefix)
	default:
		return found[0], nil
	}
}

// Delete removes a conversation that no process has open.
func (info Info) Delete() error {
	lock, err := lockLog(info.Path)
	if err != nil {
		return err
	} else if lock == nil {
		return fault.New(fault.Conflict, "conversation %s is open in a running tend. Leave it there first.", info.ID)
	}
	err = os.Remove(info.Path)
	closeLock(lock)
	_ = os.Remove(lock.Path()) // without its log, it guards nothing
	return err
}

// Owns reports whether what a conversation with that id did at that time is part of this one.
func (h Header) Owns(id string, at time.Time) bool {
	return id == h.ID || slices.ContainsFunc(h.Origins, func(origin Origin) bool { return id == origin.ID && at.Before(origin.Until) })
}
