package session

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
)

// Log is a conversation that this process alone may add to, until it closes it
// or ends. It is not safe for concurrent use.
type Log struct {
	Info
	file *os.File
	lock *flock.Flock
	// last is the id of the last entry, which is the next one's parent.
	last int
	// torn is set when the file may not end with a whole line.
	torn bool
}

// lockLog returns nil if another process holds the lock. The lock is a file of
// its own because on Windows it would keep readers out of the log.
func lockLog(path string) (*flock.Flock, error) {
	lock := flock.New(strings.TrimSuffix(path, extension) + ".lock")
	if got, err := lock.TryLock(); !got {
		return nil, err
	}
	return lock, nil
}

// Create starts a log. The caller gives the header's id, title and model.
func (s *Store) Create(header Header) (*Log, error) { return s.create(header, strings.NewReader("")) }

// create gives a log its name only once it is whole, so that a kill leaves no half of a copy.
func (s *Store) create(header Header, entries io.Reader) (*Log, error) {
	header.Version = version
	header.Project = s.Project
	header.Created = time.Now()
	if err := os.MkdirAll(s.folder(), 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(s.folder(), header.ID+extension)
	lock, err := lockLog(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); lock == nil || err == nil {
		closeLock(lock)
		return nil, fault.New(fault.Exists, "there is a conversation %s already. Start a new one.", header.ID)
	}
	// A log is never synced, so that no turn waits for the disk.
	if err := ownfiles.WriteUnsynced(path, io.MultiReader(bytes.NewReader(encode(nil, header)), entries)); err != nil {
		closeLock(lock)
		return nil, err
	}
	return openLocked(Info{Header: header, Updated: header.Created, Path: path}, lock)
}

func closeLock(lock *flock.Flock) {
	if lock != nil {
		_ = lock.Close() // the system releases it at the latest when the process ends
	}
}

// Open continues a conversation. If another process has it open, the result is
// a copy with the id spareID.
func (s *Store) Open(info Info, spareID string) (*Log, error) {
	if filepath.Dir(info.Path) != s.folder() {
		return nil, fault.New(fault.Invalid, "conversation %s is about the files in %s. Go there, or give it as --cwd.", info.ID, info.Project)
	}
	if err := info.checkVersion(); err != nil {
		return nil, err
	}
	lock, err := lockLog(info.Path)
	if err != nil {
		return nil, err
	} else if lock != nil {
		return openLocked(info, lock)
	}
	original, err := os.Open(info.Path)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	entries := bufio.NewReader(original)
	if _, err := entries.ReadBytes('\n'); err != nil {
		return nil, err
	}
	header := info.Header
	header.ID, header.Origins = spareID, append(header.Origins, Origin{ID: info.ID, Until: time.Now()})
	return s.create(header, entries)
}

func openLocked(info Info, lock *flock.Flock) (*Log, error) {
	file, err := os.OpenFile(info.Path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		closeLock(lock)
		return nil, err
	}
	log := &Log{Info: info, file: file, lock: lock}
	first := true
	err = linesBackward(file, func(line []byte) bool {
		log.torn, first = log.torn || first && len(line) > 0, false
		log.last = decode(line).ID
		return log.last == 0
	})
	if err != nil {
		log.Close()
		return nil, err
	}
	return log, nil
}

// Append adds an entry as the child of the last one.
func (l *Log) Append(entry Entry) error { return l.write(entry, l.last) }

// RewindTo makes the conversation go on from the entry with this id.
func (l *Log) RewindTo(id int) error { return l.write(Entry{}, id) }

func (l *Log) write(entry Entry, parent int) error {
	entry.ID = l.last + 1
	entry.Parent = parent
	entry.Time = time.Now()
	var line []byte
	if l.torn {
		line = []byte{'\n'} // readers skip what is left of the torn line
	}
	_, err := l.file.Write(encode(line, entry))
	l.torn = err != nil
	if err == nil {
		l.last = entry.ID
	}
	return err
}

// encode appends one of this package's own values, which cannot fail, as a line.
func encode(to []byte, value any) []byte {
	buffer := bytes.NewBuffer(to)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return buffer.Bytes()
}

// Close lets another process continue the conversation.
func (l *Log) Close() {
	_ = l.file.Close() // every write has been checked
	closeLock(l.lock)
}
