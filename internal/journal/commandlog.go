package journal

import (
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

// A running command has a log in the pending folder, which its tend keeps locked.
// It stops pruning from removing what was saved for the command, and tells the
// next tend about a command during which this one was killed.
const commandLogSuffix = ".command"

// commandHeader is the first line of a log.
type commandHeader struct {
	Version int `json:"version"`
	Author
	Script string `json:"script"`
}

type commandLog struct {
	file *os.File
	lock *flock.Flock
}

// openCommandLog starts a log. The project's lock is held.
func (j *Journal) openCommandLog(header commandHeader) (*commandLog, error) {
	path := j.path(pendingDir, NewID()+commandLogSuffix)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return nil, err
	}
	log := &commandLog{file: file, lock: flock.New(lockOf(path))}
	err = errors.Join(json.NewEncoder(file).Encode(header), log.lock.Lock())
	if err != nil {
		log.remove()
		return nil, err
	}
	return log, nil
}

// lockOf names a log's lock, which is a file of its own as Windows bars reading a locked one.
func lockOf(log string) string { return log + ".lock" }

// remove ends a log. One that stays behind only leads to a needless note.
func (l *commandLog) remove() {
	if l == nil {
		return
	}
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
	_ = l.lock.Close()
	_ = os.Remove(l.lock.Path())
}

// commandLogs returns the paths of the logs of running and abandoned commands.
func (j *Journal) commandLogs() []string {
	names, _ := readNames(j.path(pendingDir))
	var logs []string
	for _, name := range names {
		if strings.HasSuffix(name, commandLogSuffix) {
			logs = append(logs, j.path(pendingDir, name))
		}
	}
	return logs
}

func isAbandoned(log string) bool {
	lock := flock.New(lockOf(log), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return free || errors.Is(err, os.ErrNotExist)
}

func readCommandHeader(log string) (header commandHeader, err error) {
	file, err := os.Open(log)
	if err != nil {
		return header, err
	}
	defer file.Close()
	return header, json.NewDecoder(file).Decode(&header)
}

// settleCommands records the commands whose tend was killed. The lock is held.
func (j *Journal) settleCommands() {
	for _, log := range j.commandLogs() {
		if !isAbandoned(log) {
			continue
		}
		// Without a header, the command had not started.
		if header, err := readCommandHeader(log); err == nil {
			command := &Command{Script: header.Script, Uncovered: []string{"all that it changed, as tend was ended while it ran"}}
			command.lose(Unknown, "whatever `"+command.shortScript()+"` destroyed")
			if j.record(header.Author, command, nil, nil) != nil {
				continue
			}
		}
		_ = os.Remove(log)
		_ = os.Remove(lockOf(log))
	}
}
