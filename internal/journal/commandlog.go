package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/volume"
)

// A running command has a log in the pending folder, which its tend keeps locked.
// Each path is logged before the command may change it. So if tend is killed,
// the next one can make the entry. Lines are not synced, as the command waits.
const commandLogSuffix = ".command"

// heartbeat is how often a log's time is renewed, which tells when its tend was killed.
const heartbeat = 2 * time.Second

// commandHeader is the first line of a log.
type commandHeader struct {
	Version int `json:"version"`
	Author
	Script  string    `json:"script"`
	Watched bool      `json:"watched,omitempty"`
	Job     bool      `json:"job,omitempty"`
	Began   time.Time `json:"began"`
	Head    string    `json:"head,omitempty"`
}

// loggedPath is any other line. A later one for the same path replaces it.
type loggedPath struct {
	// Name is relative for a path in the project, so that it follows a move.
	Name string `json:"name"`
	// Free is set if nothing was there.
	Free       bool               `json:"free,omitempty"`
	Mode       fs.FileMode        `json:"mode,omitempty"`
	Size       int64              `json:"size,omitempty"`
	Modified   int64              `json:"modified,omitempty"`
	Number     uint64             `json:"number,omitempty"`
	Device     uint64             `json:"device,omitempty"`
	Links      int                `json:"links,omitempty"`
	Owner      volume.Owner       `json:"owner,omitzero"`
	Target     string             `json:"target,omitempty"`
	Attributes []volume.Attribute `json:"attributes,omitempty"`
	Held       string             `json:"held,omitempty"`
	Copied     bool               `json:"copied,omitempty"`
	Closed     bool               `json:"closed,omitempty"`
	Lost       bool               `json:"lost,omitempty"`
}

// commandLog is nil if the disk was too full for one.
type commandLog struct {
	file    *os.File
	encoder *json.Encoder
	lock    *flock.Flock
	// stop ends the heartbeat.
	stop context.CancelFunc
}

// openCommandLog starts a log. The project's lock is held.
func (j *Journal) openCommandLog(id string, header commandHeader) (*commandLog, error) {
	path := j.path(pendingDir, id+commandLogSuffix)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	go keepFresh(ctx, path)
	log := &commandLog{file: file, encoder: json.NewEncoder(file), lock: flock.New(lockOf(path)), stop: stop}
	err = errors.Join(log.encoder.Encode(header), log.lock.Lock())
	if err != nil {
		log.remove()
		return nil, err
	}
	return log, nil
}

func keepFresh(ctx context.Context, path string) {
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-time.After(heartbeat):
			_ = os.Chtimes(path, now, now) // an old time only makes undo more careful
		}
	}
}

func logID(log string) string { return strings.TrimSuffix(filepath.Base(log), commandLogSuffix) }

// lockOf names a log's lock, which is a file of its own as Windows bars reading a locked one.
func lockOf(log string) string { return log + ".lock" }

// scanMarkOf names the file that keeps pruning from removing blobs, which a scan relies on.
func scanMarkOf(log string) string { return log + ".scan" }

func (l *commandLog) markScan() error {
	if l == nil {
		return errDiskFull
	}
	return os.WriteFile(scanMarkOf(l.file.Name()), nil, privateFile)
}

func (l *commandLog) write(j *Journal, path string, o *observation) error {
	if l == nil {
		return errDiskFull
	}
	line := loggedPath{Free: true}
	if o != nil {
		line = loggedPath{
			Mode: o.mode, Size: o.size, Modified: o.modified, Number: o.number, Device: o.device, Links: o.links, Owner: o.owner,
			Target: quoteIfBroken(o.target), Attributes: o.attributes, Held: o.held, Copied: o.copied, Closed: o.closed, Lost: o.lost,
		}
	}
	line.Name = quoteIfBroken(strings.TrimPrefix(path, j.absolute("")))
	return l.encoder.Encode(&line)
}

func (line loggedPath) observation() *observation {
	if line.Free {
		return nil
	}
	return &observation{
		stamp:  stamp{mode: line.Mode, size: line.Size, modified: line.Modified, number: line.Number, owner: line.Owner},
		device: line.Device, links: line.Links, target: unquote(line.Target), attributes: line.Attributes,
		held: line.Held, copied: line.Copied, closed: line.Closed, lost: line.Lost,
	}
}

// restart leaves in the log only what no entry has yet. A failure shows when the next path is written.
func (l *commandLog) restart(header commandHeader, t *touched) {
	if l == nil {
		return
	}
	_ = os.Remove(scanMarkOf(l.file.Name()))
	_ = l.file.Truncate(0)
	_, _ = l.file.Seek(0, io.SeekStart)
	l.encoder = json.NewEncoder(l.file)
	_ = l.encoder.Encode(header)
	for path, was := range t.first {
		_ = l.write(t.Journal, path, was)
	}
}

// remove ends a log. One that stays behind only leads to a needless note.
func (l *commandLog) remove() {
	if l == nil {
		return
	}
	l.stop()
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
	_ = l.lock.Close()
	removeCommandLog(l.file.Name())
}

// abandon leaves a log as a killed tend would.
func (l *commandLog) abandon() {
	l.stop()
	_ = l.file.Close()
	_ = l.lock.Close()
}

// dropAbandonedLogs gives up the commands that could not be recorded. The lock is held.
func (j *Journal) dropAbandonedLogs() {
	for _, log := range j.commandLogs() {
		if isAbandoned(log) {
			removeCommandLog(log)
		}
	}
}

func removeCommandLog(log string) {
	for _, path := range []string{log, lockOf(log), scanMarkOf(log)} {
		_ = os.Remove(path)
	}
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

// readCommandLog passes each whole line after the header to visit, which may be nil.
func readCommandLog(log string, visit func(loggedPath)) (header commandHeader, err error) {
	file, err := os.Open(log)
	if err != nil {
		return header, err
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	if err := decoder.Decode(&header); err != nil {
		return header, err
	}
	for visit != nil {
		var line loggedPath
		if decoder.Decode(&line) != nil {
			break
		}
		visit(line)
	}
	return header, nil
}

// settleCommands records the commands whose tend was killed. The lock is held.
func (j *Journal) settleCommands() {
	for _, log := range j.commandLogs() {
		if !isAbandoned(log) {
			continue
		}
		if err := j.settleCommand(log); err != nil {
			j.Notify("An earlier command could not be recorded yet: " + err.Error())
			continue
		}
		removeCommandLog(log)
	}
}

func (j *Journal) settleCommand(log string) error {
	t := &touched{Journal: j, holder: j.newHolder(logID(log))}
	t.reset()
	header, err := readCommandLog(log, func(line loggedPath) {
		path := unquote(line.Name)
		if !filepath.IsAbs(path) {
			path = j.absolute(path)
		}
		t.first[path] = line.observation()
	})
	if err != nil || j.wasRecorded(header) {
		return nil //nolint:nilerr // without a header, the command had not started
	}
	command := &Command{Script: header.Script, Head: &header.Head}
	if !header.Watched {
		command.Uncovered = []string{"all that it changed, as tend was ended while it ran"}
		command.lose(Unknown, "whatever `"+command.shortScript()+"` destroyed")
		return j.note(header.Author, command)
	}
	for _, was := range t.first {
		if was != nil && was.held != "" {
			was.altered = true // which is not logged
			if !exists(t.holder.path(was.held)) {
				was.held = ""
				was.copied = false
				was.lost = true
			}
		}
	}
	r := recording{Journal: j, Author: header.Author, holder: t.holder, inCall: !header.Job, command: command, calls: t.comparison(header.Began, command)}
	if info, err := os.Lstat(log); err == nil {
		r.calls.markLaterWork(info.ModTime().Add(2 * heartbeat))
	}
	if exists(scanMarkOf(log)) {
		command.Uncovered = append(command.Uncovered, "what a service changed for it, as the project was not compared afterwards")
	}
	seen, err := r.write(context.Background())
	if err == nil && len(seen.Items)+len(seen.Summary) > 0 {
		j.Notify(fmt.Sprintf("Recovered: tend was ended while `%s` ran, or could not record it. `tend history %s` shows what it changed, and that can be undone.", command.shortScript(), header.Turn))
	}
	return err
}

// markLaterWork finds the files that were saved after the command's end. What the
// command left in them is unknown, so they get a state that undo finds changed since.
func (c *comparison) markLaterWork(end time.Time) {
	c.savedLater = pathSet{}
	for path, now := range c.after {
		if now.mode.IsRegular() && min(now.modified, now.changed) > end.UnixNano() {
			now.modified = end.UnixNano()
			c.savedLater[path] = true
		}
	}
}

// wasRecorded reports whether tend was killed between writing a command's entry and clearing its log.
func (j *Journal) wasRecorded(header commandHeader) bool {
	names, _ := j.entryNames()
	if len(names) == 0 {
		return false
	}
	last, err := readEntry(j.path(entriesDir, names[len(names)-1].String()))
	return err == nil && last.Turn == header.Turn && last.Command != nil && last.Command.Script == header.Script && last.Time.After(header.Began)
}
