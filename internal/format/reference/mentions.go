package reference

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tend/internal/base/text"
)

// unsearched are the endings of records of the past, whose names must stay, and of
// the common binary kinds, so that a library of photos or takes is not opened file by file.
const unsearched = " .bak .rpp-bak .rpp-undo .orig .log .patch .diff .eml" +
	" .jpg .jpeg .png .gif .webp .heic .tif .tiff .dng .cr2 .cr3 .nef .arw .raf .mov .mp4 .mkv .avi" +
	" .wav .aif .aiff .flac .mp3 .m4a .ogg .reapeaks .pdf .docx .xlsx .pptx .zip .gz "

// MayMention reports whether a file of no known kind is worth searching for names.
func MayMention(name string) bool {
	return !strings.HasSuffix(name, "~") && !strings.Contains(unsearched, " "+strings.ToLower(path.Ext(name))+" ")
}

// Names finds given names of files and folders in text of any kind.
type Names struct {
	all map[string]bool
	// lengths are those of the names, by their last byte.
	lengths [256][]int
}

// NewNames takes names without their folders.
func NewNames(names []string) *Names {
	n := &Names{all: make(map[string]bool, len(names))}
	for _, name := range names {
		n.all[name] = true
		if last := name[len(name)-1]; !slices.Contains(n.lengths[last], len(name)) {
			n.lengths[last] = append(n.lengths[last], len(name))
		}
	}
	return n
}

// Mention is the paths that may end in one name, longest first. Names hold spaces, so only the
// disk can tell where a path starts. Spell gives "" for a path that might need escapes there.
type Mention []Reference

// Find returns the mentions in a text, in the order of their ends.
func (n *Names) Find(body []byte) []Mention {
	if n.surelyAbsent(body) {
		return nil
	}
	var found []Mention
	for i, last := range body {
		end := i + 1
		if len(n.lengths[last]) == 0 || !endsName(body[end:]) {
			continue
		}
		start := -1
		for _, length := range n.lengths[last] {
			if length <= end && startsName(body[:end-length]) && n.all[string(body[end-length:end])] {
				start = max(start, end-length)
			}
		}
		if start >= 0 {
			found = append(found, mentionAt(body, start, end))
		}
	}
	return found
}

// surelyAbsent is a quicker search, for a few names.
func (n *Names) surelyAbsent(body []byte) bool {
	const few = 16
	if len(n.all) > few {
		return false
	}
	for name := range n.all {
		if bytes.Contains(body, []byte(name)) {
			return false
		}
	}
	return true
}

func inName(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || r == '_' || r == '-' || r == '.'
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

func startsName(before []byte) bool {
	r, _ := utf8.DecodeLastRune(before)
	return !inName(r)
}

// endsName lets a sentence's full stop follow.
func endsName(after []byte) bool {
	r, _ := utf8.DecodeRune(bytes.TrimPrefix(after, []byte(".")))
	return !inName(r)
}

func mentionAt(body []byte, start, end int) Mention {
	const longest, mostStarts = 1024, 16
	next, _ := utf8.DecodeRune(body[end:])
	var mention Mention
	for ; start >= max(0, end-longest) && body[start] != '\n' && len(mention) < mostStarts; start-- {
		previous, _ := utf8.DecodeLastRune(body[:start])
		if !utf8.RuneStart(body[start]) || inName(previous) || isSeparator(previous) {
			continue
		}
		written := string(body[start:end])
		name := strings.NewReplacer(`\\`, "/", `\`, "/").Replace(written)
		// A word alone, such as a folder called "notes", is no path.
		isPath := isSeparator(next) || strings.Contains(name, "/") || strings.ContainsFunc(path.Ext(name), unicode.IsLetter)
		if isPath && path.Clean(name) == strings.TrimPrefix(name, "./") {
			mention = append(mention, Reference{Span: text.Span{Start: start, End: end}, Path: name, Spell: speller(written, previous, next)})
		}
	}
	slices.Reverse(mention)
	return mention
}

func speller(written string, previous, next rune) func(string) string {
	return func(path string) string {
		allowed := "/"
		if previous == '"' || previous == '\'' || strings.Contains(written, " ") {
			allowed += " (),"
		}
		if strings.ContainsFunc(path, func(r rune) bool { return !inName(r) && !strings.ContainsRune(allowed+written, r) }) {
			return ""
		}
		switch {
		case strings.Contains(written, `\\`):
			return strings.ReplaceAll(path, "/", `\\`)
		case strings.Contains(written, `\`) || next == '\\' && !strings.Contains(written, "."):
			return strings.ReplaceAll(path, "/", `\`)
		}
		return path
	}
}
