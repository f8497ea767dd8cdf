// Package format is the one interface behind which every file format sits:
// documents, notebooks, databases and archives.
//
// A format turns a [File] into a stream of sections of Markdown. It knows
// nothing of paths, pages or revisions, so it reads an archive's entry or a
// download as it reads a file on disk. Package formats lists them all.
package format

import (
	"context"
	"io"
	"path"
	"strings"

	"tend/internal/model"
	"tend/internal/process/proc"
)

// Converted is the media type of text that is ready to show, whatever its name suggests.
const Converted = "text/x-converted"

// File is the bytes that a format reads.
type File struct {
	io.ReaderAt
	Size int64
	// Name is how results show the file.
	Name string
	// Head is its first 8 KiB, or all of a smaller file.
	Head []byte
	// MediaType is what a server said that it is, if one did.
	MediaType string
	// Path is where it lies on this machine, or "" if it is no file there.
	Path string
	// Cache is a folder of tend's own for what is costly to make and safe to lose.
	Cache string
	// Private keeps all that is made from the file out of Cache.
	Private bool
	// Programs starts what converts a rare kind. Without it, those are not read.
	Programs *proc.Guard
}

// Extension returns the last extension of the name, in lower case: ".pdf".
func (f File) Extension() string { return strings.ToLower(path.Ext(f.Name)) }

// Reader streams the file from its start.
func (f File) Reader() *io.SectionReader { return io.NewSectionReader(f, 0, f.Size) }

// Section is one part of a file's text, such as a page, a sheet or a cell.
type Section struct {
	// Name is the selector that reads this section alone, such as "page=3".
	// Sections that follow one another may share a name.
	Name string
	// Onward is the selector that reads from this section to the end of what
	// was selected, such as "page=3-5". Without one, paging counts lines from
	// the last section that has one, or from the start.
	Onward string
	// Heading goes above Text, and does not count as lines, if the section is
	// the first on its page. It is for the head of a table whose rows are sections.
	Heading string
	// Break starts a new page here, unless the call says how many lines it wants.
	Break bool
	// Text is whole lines of Markdown, with the section's heading.
	Text   string
	Images []model.Image
	// Notes say what was left out, as phrases with no full stop. A section
	// may have nothing else. Equal notes are shown once.
	Notes []string
	// Revision is the digest that guards a change to this section, if it has its own.
	Revision string
	// Alone is set if the selector names just this section, whose revision the result then gives.
	Alone bool
}

// Format reads one kind of file.
type Format interface {
	// Recognises tells by content or extension, and quickly. It should also
	// claim a damaged or mislabelled file, so that Read can say what is wrong.
	Recognises(file File) bool
	// Read yields the selected sections in order, until yield returns false.
	// The selector is "" for everything, and never ends in lines, raw or bytes.
	Read(ctx context.Context, file File, selector string, yield func(Section) bool) error
}

// Textual is a format that is stored as text. Lines, raw and conflicts, with
// no selector of the format's before them, then mean those of the file itself.
// Each of its sections needs an Onward.
type Textual interface {
	Format
	StoredAsText()
}

// Splitter is a format whose selectors may look like lines, as a row's key does.
type Splitter interface {
	Format
	// Split parts all that follows the name into its own selector and the rest.
	Split(selected string) (own, rest string)
}

// Container is a format that holds files.
type Container interface {
	Format
	// Open returns the file that the start of selected names, or nil if that
	// names no file, which leaves it to Read.
	Open(ctx context.Context, file File, selected string) (*Entry, error)
}

// Entry is a file inside a container.
type Entry struct {
	io.ReaderAt
	Size int64
	// Name is its path in the container, or "" if it is all of the container.
	Name string
	// Rest is the selector that followed the name.
	Rest string
	// Streamed is set where it is too large to hold, so that reading backwards is slow.
	Streamed bool
}
