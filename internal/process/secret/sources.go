package secret

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/workspace"
)

const (
	// maxFileSize is how much of a private file is read.
	maxFileSize = 1 << 20
	// maxWatched bounds the files, beyond the usual places, that are read again when they change.
	maxWatched = 256
	// tick is how long after a change another may leave the same time stamp.
	tick = 20 * time.Millisecond
)

// sources are the files and folders in which secrets are looked for.
type sources struct {
	// usual are always watched. Of the others, the latest are.
	usual, others []string
	// read has what each path was like when it was read, or nil if that says too little.
	read map[string]fs.FileInfo
	// restUntil keeps a flood of output from spending its time on looking again.
	restUntil time.Time
}

func (s *sources) rested() bool { return time.Now().After(s.restUntil) }

// refresh reads what is new or has changed. It lists single folders, and walks none.
func (r *Redactor) refresh() {
	began := time.Now()
	first := r.read == nil
	if first {
		r.read = map[string]fs.FileInfo{}
		r.usual = r.usualPlaces()
	}
	for _, path := range slices.Concat(r.usual, r.others) {
		r.update(path)
	}
	for _, path := range r.files.TakeMet() {
		r.watch(path)
	}
	if first {
		for _, pair := range r.environment {
			name, value, _ := strings.Cut(pair, "=")
			finder(r.add).variable(name, value)
		}
		return
	}
	r.restUntil = time.Now().Add(4 * time.Since(began))
}

func (r *Redactor) usualPlaces() []string {
	places := r.files.Roots()
	if r.home != "" {
		for _, name := range slices.Concat([]string{".", ".ssh", ".aws", ".config/gcloud/application_default_credentials.json"}, workspace.NestedTokenFiles) {
			places = append(places, filepath.Join(r.home, name))
		}
	}
	return places
}

// watch reads a path that need not exist yet, and keeps an eye on it.
func (r *Redactor) watch(path string) {
	if _, known := r.read[path]; !known {
		r.others = append(r.others, path)
		r.others = r.others[max(0, len(r.others)-maxWatched):]
	}
	r.update(path)
}

// update reads a private file, or those directly in a folder, unless it is as it was.
func (r *Redactor) update(path string) {
	info, err := os.Stat(path)
	if err != nil {
		r.read[path] = nil
		return
	}
	if was := r.read[path]; was != nil && os.SameFile(was, info) && was.Size() == info.Size() && was.ModTime().Equal(info.ModTime()) {
		return
	}
	r.read[path] = info
	if time.Since(info.ModTime()).Abs() < tick {
		r.read[path] = nil
	}
	if info.IsDir() {
		r.readFolder(path)
	} else if info.Mode().IsRegular() {
		r.readFile(path)
	}
}

func (r *Redactor) readFolder(folder string) {
	entries, _ := os.ReadDir(folder) // what tend cannot read, its commands cannot either
	usual := slices.Contains(r.usual, folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() || !r.files.OnPrivateList(path) {
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if _, known := r.read[path]; usual && !known {
			r.usual = append(r.usual, path)
			r.update(path)
		} else {
			r.watch(path)
		}
	}
}

func (r *Redactor) readFile(path string) {
	if isProgram(path) {
		return
	}
	file, err := volume.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	raw, _ := io.ReadAll(io.LimitReader(file, maxFileSize))
	if doc, err := text.Decode(raw, ""); err == nil {
		finder(r.add).file(filepath.Base(path), string(doc.Body))
	}
}

// isProgram knows the files of a Python environment that is called .env, in which `key = value` is code.
func isProgram(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.Contains(path, "site-packages")
}
