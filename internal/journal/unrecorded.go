package journal

import (
	"encoding/base64"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"tend/internal/base/text"
)

// A full disk still takes an empty file. So a command that gets no entry leaves
// one in the pending folder, whose name says what a note needs once there is room.
const unrecordedSuffix = ".unrecorded"

// unrecorded is a command of which only such a name is kept.
type unrecorded struct {
	Author
	script string
	// destructive is set if it may have destroyed something.
	destructive bool
	file        string
}

// markUnrecorded is the last resort, so nothing is left to do if it fails.
func (j *Journal) markUnrecorded(u unrecorded) {
	const maxBy, maxScript = 30, 80 // for a name of at most 255 bytes
	fields := []string{u.Turn, strconv.FormatBool(u.destructive), text.Clip(u.By, maxBy), text.Clip(u.script, maxScript)}
	name := fmt.Sprintf("%d.%s%s", time.Now().UnixNano(), base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, "\x00"))), unrecordedSuffix)
	_ = os.WriteFile(j.path(pendingDir, name), nil, privateFile)
}

// unrecordedCommands returns the marked commands, the earliest first.
func (j *Journal) unrecordedCommands() []unrecorded {
	names, _ := readNames(j.path(pendingDir))
	var commands []unrecorded
	for _, name := range names {
		stem, isMark := strings.CutSuffix(name, unrecordedSuffix)
		_, encoded, _ := strings.Cut(stem, ".")
		data, err := base64.RawURLEncoding.DecodeString(encoded)
		if fields := strings.SplitN(string(data), "\x00", 4); isMark && err == nil && len(fields) == 4 {
			author := Author{Turn: fields[0], By: fields[2], Title: fields[3]}
			commands = append(commands, unrecorded{Author: author, destructive: fields[1] == "true", script: fields[3], file: name})
		}
	}
	return commands
}

// noteUnrecorded gives the marked commands their place in the history, if there is room by now. The lock is held.
func (j *Journal) noteUnrecorded() {
	for _, u := range j.unrecordedCommands() {
		command := &Command{Script: u.script, Uncovered: []string{"all that it changed, as it could not be recorded"}}
		if u.destructive {
			command.lose(Unknown, "whatever `"+command.shortScript()+"` destroyed")
		}
		if j.note(u.Author, command) != nil {
			return
		}
		_ = os.Remove(j.path(pendingDir, u.file)) // one that stays only leads to a second note
	}
}
