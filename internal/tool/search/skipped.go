package search

import (
	"path/filepath"
	"strings"

	"tend/internal/base/text"
	engine "tend/internal/search"
	"tend/internal/tool"
)

// mostNamed is how many paths one note names.
const mostNamed = 3

const notUTF8Note = "not UTF-8, so non-ASCII text needs `encoding` (such as windows-1252 or gbk)"

// skipped is the part of a result's data that says what was not searched.
type skipped struct {
	Ignored    int `json:"ignored,omitempty" jsonschema:"files and folders that ignore rules hid"`
	Unreadable int `json:"unreadable,omitempty"`
	Binary     int `json:"binary,omitempty"`
	Withheld   int `json:"withheld,omitempty" jsonschema:"private files"`
	Links      int `json:"links,omitempty" jsonschema:"links that were not followed"`
	OtherCase  int `json:"other_case,omitempty" jsonschema:"files that fit the glob but for letter case"`
	NotUTF8    int `json:"not_utf8,omitempty" jsonschema:"files whose encoding may hide a match"`
}

func countSkipped(left engine.Skipped) skipped {
	return skipped{
		Ignored: left.Ignored, Unreadable: len(left.Unreadable), Binary: left.Binary, Withheld: left.Withheld,
		Links: len(left.Links), OtherCase: len(left.OtherCase), NotUTF8: len(left.NotUTF8),
	}
}

// skippedNotes says what a search of dir passed over, when it found total results.
func skippedNotes(env *tool.Env, dir string, left engine.Skipped, total int) []string {
	name := func(path string) string {
		if strings.HasSuffix(path, "/") {
			return env.Files.Name(filepath.Join(dir, path)) + "/"
		}
		return env.Files.Name(filepath.Join(dir, path))
	}
	notes := withheldNote(left.Withheld)
	list := func(paths []string, what string) {
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = name(path)
		}
		if len(paths) > 0 {
			notes = append(notes, what+": "+some(names))
		}
	}
	if len(left.Unreadable) > 0 {
		failures := make([]string, len(left.Unreadable))
		for i, failure := range left.Unreadable {
			failures[i] = withCause(name(failure.Path), failure.Err)
		}
		notes = append(notes, text.Count(len(failures), "path")+" could not be read: "+some(failures))
	}
	list(left.Links, "links not followed unless given as path")
	list(left.OtherCase, "left out for letter case alone")
	list(left.NotUTF8, notUTF8Note)
	// Skipping these is routine, and worth words only when it may be why nothing was found.
	if total == 0 && left.Binary > 0 {
		notes = append(notes, text.Count(left.Binary, "binary file")+" skipped")
	}
	if total == 0 && left.Ignored > 0 {
		notes = append(notes, text.Count(left.Ignored, "ignored path")+" skipped, which no_ignore includes")
	}
	return notes
}

func withheldNote(files int) []string {
	if files == 0 {
		return nil
	}
	return []string{text.Count(files, "private file") + " withheld"}
}

// withCause adds the first sentence of an error to a name.
func withCause(name string, err error) string {
	if err == nil {
		return name
	}
	cause, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(err.Error(), name), ": "), ". ")
	return name + " (" + text.Clip(cause, 120) + ")"
}

func some(names []string) string { return text.VisibleLine(text.SomeOf(names, mostNamed)) }
