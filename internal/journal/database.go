package journal

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// A database and its side files are one thing: an old log beside a newer file
// corrupts it, and a program that has them open goes on writing to the replaced ones.

const sharedMemory = "-shm"

var sideSuffixes = []string{"-wal", "-journal", sharedMemory, ".wal"}

func databaseFiles(database string) []string {
	files := []string{database}
	for _, suffix := range sideSuffixes {
		files = append(files, database+suffix)
	}
	return files
}

// isDatabase reports whether a file on disk starts as one of SQLite or DuckDB does.
func isDatabase(path string) bool {
	file, err := volume.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 16)
	_, err = io.ReadFull(file, start)
	return err == nil && (string(start) == "SQLite format 3\x00" || bytes.HasPrefix(start[8:], []byte("DUCK")))
}

// databasesOf returns the databases that the items touch, by their own files or their side files.
func databasesOf(items []change.Item) pathSet {
	const smallestPage = 512
	databases := pathSet{}
	for _, item := range items {
		path := pathOf(item)
		if kindOf(item) != change.File || onlyMode(item) {
			continue
		}
		if state := item.Result(); state != nil && state.Size > 0 && state.Size%smallestPage == 0 && isDatabase(path) {
			databases[path] = true
		}
		for _, suffix := range sideSuffixes {
			if database, ok := strings.CutSuffix(path, suffix); ok && (isDatabase(database) || suffix == "-wal") {
				databases[database] = true
			}
		}
	}
	return databases
}

// dropOpenDatabases leaves out of a scan's result the databases that a running
// program has open. What changed there is most likely that program's work.
func (c *comparison) dropOpenDatabases() {
	for _, database := range databasesOf(c.items).sorted() {
		files := databaseFiles(database)
		why := ""
		if program := volume.OpenElsewhere(files...); program != "" {
			why = " is open in " + program
		} else if slices.ContainsFunc(files, func(file string) bool { return c.uncovered[file] }) {
			why = " was saved only in part"
		}
		if why != "" {
			c.drop(func(item change.Item) bool { return slices.Contains(files, pathOf(item)) })
			c.command.Uncovered = append(c.command.Uncovered, "the database "+c.Name(database)+why+", so undo leaves it")
		}
	}
}

// revertDatabases restores each database with its side files or leaves them
// all, and returns the items that are still to be reverted.
func (u *undoing) revertDatabases(entry *Entry, items []change.Item) ([]change.Item, error) {
	databases := databasesOf(items)
	if len(databases) == 0 {
		return items, nil
	}
	changed := transitions(items)
	for _, database := range databases.sorted() {
		files := databaseFiles(database)
		isPart := func(item change.Item) bool { return slices.Contains(files, pathOf(item)) }
		name := "the database " + u.Name(database)
		ignored := u.ignored.covering(database) != ""
		program := volume.OpenElsewhere(files...)
		if program != "" && !ignored {
			return nil, fault.New(fault.Conflict, "%s is open in %s, which would lose what it writes next. Close that program, and try again.", name, program)
		}
		if program == "" && slices.ContainsFunc(items, func(item change.Item) bool { return item.Moved && isPart(item) }) {
			continue
		}
		items = slices.DeleteFunc(items, isPart)
		later, restorable := u.judgeDatabase(entry, files, changed)
		switch {
		case program != "":
			u.leave(name+", as "+program+" has it open", files...)
			continue
		case later && (!restorable || ignored && !u.force):
			u.leave(name+", as it was written to since", files...)
			continue
		case later:
			u.conflict(name + " was written to since")
		}
		if _, known := changed[database]; !known {
			files = files[1:]
		}
		items = append(items, u.restoreAll(files, changed)...)
	}
	return items, nil
}

// judgeDatabase reports whether a database was written to after the entry, and
// whether the entry holds enough to restore it all the same.
func (u *undoing) judgeDatabase(entry *Entry, files []string, changed map[string]transition) (later, restorable bool) {
	main, restorable := changed[files[0]]
	if restorable {
		later = !u.holds(files[0], main.after)
	} else if node, _ := u.Find(files[0]); node == nil || node.State().Modified > entry.Time.UnixNano() {
		later = true
	}
	for _, file := range files[1:] {
		node, _ := u.Find(file)
		isEmpty := changed[file].after == nil && node != nil && node.State().Size == 0
		if !strings.HasSuffix(file, sharedMemory) && !isEmpty && !u.holds(file, changed[file].after) {
			later = true
		}
	}
	return later, restorable
}
