package tool

import (
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/model"
)

// MaxText is the most text that any result has, apart from a header and a footer line.
const MaxText = 64 << 10

// Result is the outcome of a call.
type Result struct {
	OK bool `json:"ok"`
	// Text is what a model gets.
	Text string `json:"text"`
	// Data fits the tool's output schema.
	Data  any          `json:"data,omitempty"`
	Error *fault.Error `json:"error,omitempty"`

	Images []model.Image `json:"-"`
	// Verbatim text is a file's own, so not even a line ending may be added to it.
	Verbatim bool `json:"-"`
	// Change is the preview of the file changes that were made, for front ends.
	Change *change.Preview `json:"-"`
}

// Failure returns the result of a call that ended in err.
func Failure(err error) Result {
	known := fault.From(err)
	return Result{Text: known.Text(), Error: known}
}

// ChangeData is the data of every file change.
type ChangeData struct {
	Preview  string        `json:"preview" jsonschema:"the diff or table"`
	SHA256   string        `json:"sha256,omitempty" jsonschema:"the new revision, if one file got new content"`
	Tag      string        `json:"tag,omitempty"`
	Files    []WrittenFile `json:"files,omitempty" jsonschema:"each file that got new content"`
	Warnings []string      `json:"warnings,omitempty"`
	Turn     string        `json:"turn,omitempty" jsonschema:"the id that tend undo takes"`
	DryRun   bool          `json:"dry_run,omitempty"`
}

// WrittenFile is a file and its new revision.
type WrittenFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Tag    string `json:"tag"`
}

// Preview returns a diff, a table or a command as a result's data holds it.
// That is bounded, whereas a question always shows everything.
func Preview(whole string) string {
	const limit = 4 << 20
	return text.Valid(text.Clip(whole, limit))
}

// NewChangeData returns the data of a change that is not made yet.
func NewChangeData(preview change.Preview) ChangeData {
	return ChangeData{Preview: Preview(preview.String()), Warnings: preview.Warnings}
}

// Wrote adds the files that got new content.
func (d *ChangeData) Wrote(files ...WrittenFile) {
	d.Files = files
	if len(files) == 1 {
		d.SHA256, d.Tag = files[0].SHA256, files[0].Tag
	}
}

// Written returns a file with its new revision.
func Written(name, digest string) WrittenFile {
	return WrittenFile{Path: name, SHA256: digest, Tag: change.Tag(digest)}
}
