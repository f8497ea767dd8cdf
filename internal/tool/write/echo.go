package write

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/revision"
)

// sampled is how many lines at the start of a text decide whether it is numbered.
const sampled = 200

// cutNumber splits a line as read shows it.
func cutNumber(line string) (number int, content string, ok bool) {
	digits, content, found := strings.Cut(strings.TrimLeft(line, " "), "|")
	n, err := strconv.ParseUint(digits, 10, 30)
	return int(n), content, found && err == nil && digits[0] != '0'
}

// withoutNumbers takes read's numbers off the lines of s, if they all have one.
func withoutNumbers(s string) (string, bool) {
	var out strings.Builder
	for line := range strings.Lines(s) {
		_, content, ok := cutNumber(line)
		if !ok {
			return "", false
		}
		out.WriteString(content)
	}
	return out.String(), out.Len() > 0
}

// refuseNumbered refuses new lines that are numbered from where they go, unless
// the line that is there could be a row of a table.
func refuseNumbered(added string, at int, present string) error {
	number, _, _ := cutNumber(added)
	if _, all := withoutNumbers(added); all && (number == at || number == at+1) && !strings.Contains(present, "|") {
		return fault.New(fault.Invalid, "the new text has read's line numbers (%d|), which are not part of the file. Send it without them.", number)
	}
	return nil
}

// refuseEcho refuses content that still has what read puts around a file's text.
func refuseEcho(name string, old []byte, content string) error {
	lines := linesFrom([]byte(text.Head(content, comparedSize)), 0, sampled)
	var found string
	switch {
	case len(lines) == 0:
		return nil
	case isHeader(name, lines) && !bytes.HasPrefix(old, []byte(lines[0])):
		found = "header (" + text.Clip(lines[0], 120) + ")"
	case hasNotice(name, old, content):
		found = "notice in brackets, so it is only a part of the file"
	case isNumbered(name, old, lines):
		found = "line numbers (" + text.Clip(lines[0], 60) + ")"
	default:
		return nil
	}
	return fault.New(fault.Invalid, "the content for %s has read's own %s. Nothing was written. Send only the file's text; read with :raw shows it bare.", name, found)
}

func isHeader(name string, lines []string) bool {
	shown, tag := revision.CutTag(lines[0])
	if tag == "" || shown == "" {
		return false
	}
	if len(lines) > 1 {
		if _, _, ok := cutNumber(lines[1]); ok {
			return true
		}
	}
	return path.Base(shown) == path.Base(name)
}

// hasNotice looks for read's last line: at the end, or anywhere if it is about this file.
func hasNotice(name string, old []byte, content string) bool {
	rest := strings.TrimSpace(content)
	for line := range strings.Lines(rest) {
		rest = rest[len(line):]
		if line[0] != '[' {
			continue
		}
		line = strings.TrimSpace(line)
		_, next, pages := strings.Cut(line, "more: read ")
		isNotice := pages && strings.Contains(next, ":") || strings.HasPrefix(line, "[the file is not UTF-8: pass")
		if isNotice && strings.HasSuffix(line, "]") && (rest == "" || strings.HasPrefix(next, name+":")) && !bytes.Contains(old, []byte(line)) {
			return true
		}
	}
	return false
}

// isNumbered tells read's numbers from the first column of a table.
func isNumbered(name string, old []byte, lines []string) bool {
	var contents []string
	first := 0
	previous := 0
	inStep := 0
	for _, line := range lines {
		if number, content, ok := cutNumber(line); ok {
			if contents == nil {
				first = number
			} else if number == previous+1 {
				inStep++
			}
			contents, previous = append(contents, content), number
		}
	}
	if len(contents)*4 < len(lines)*3 || inStep*4 < (len(contents)-1)*3 {
		return false
	}
	was := linesFrom(old, first-1, sampled)
	if slices.ContainsFunc(contents, func(content string) bool { return content != "" && slices.Contains(was, content) }) {
		return true // the file's own lines, with numbers in front
	}
	return len(contents) > 1 && !hasNumberedRows(old) && !isTable(name, len(old) == 0, contents)
}

// hasNumberedRows reports whether a file has lines of its own that look like read's.
func hasNumberedRows(body []byte) bool {
	return slices.ContainsFunc(linesFrom(body, 0, sampled), func(line string) bool {
		_, _, ok := cutNumber(line)
		return ok
	})
}

// isTable reports whether what follows the numbers looks like further columns.
// A single one could be anything, so it counts only in a new data file.
func isTable(name string, isNew bool, rows []string) bool {
	extension := strings.ToLower(path.Ext(name))
	bars := strings.Count(rows[0], "|")
	switch {
	case slices.Contains([]string{".psv", ".csv", ".tsv", ".dsv", ".dat", ".tbl", ".unl"}, extension):
		return true
	case bars > 0:
		return !slices.ContainsFunc(rows, func(row string) bool { return !strings.Contains(row, "|") })
	}
	likeProse := slices.ContainsFunc(rows, func(row string) bool { return row == "" || row[0] == '\t' || strings.HasPrefix(row, "  ") })
	return isNew && !likeProse && slices.Contains([]string{"", ".txt", ".log", ".data"}, extension)
}
