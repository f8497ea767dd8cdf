// Package formats lists every format, and reads a file with the right one.
package formats

import (
	"context"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/format/document"
	"tend/internal/format/notebook"
	"tend/internal/format/sqlite"
)

// all returns the formats in the order in which they are tried. Documents that
// are zip files come before archives.
//
// What is only read as text, in pages or sheets, is not a format here but a
// kind in package document, where a search finds it too.
func all() []format.Format {
	return []format.Format{
		document.Format{},
		sqlite.Format{},
		notebook.Format{},
		archive.Format{},
	}
}

// Of returns the format of a file, or nil if it is plain text or plain bytes.
func Of(file format.File) format.Format {
	for _, f := range all() {
		if file.MediaType != format.Converted && f.Recognises(file) {
			return f
		}
	}
	return nil
}

// ContainerOf returns the format that opens the files inside a file, or nil. It
// also finds one for a document that is a zip file.
func ContainerOf(file format.File) format.Container {
	for _, f := range all() {
		if container, ok := f.(format.Container); ok && f.Recognises(file) {
			return container
		}
	}
	return nil
}

// Read is f.Read, where a parser's panic is only an error.
func Read(ctx context.Context, f format.Format, file format.File, selector string, yield func(format.Section) bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Failed, "%s could not be parsed (%v). It is probably damaged; open and save it in the program that made it.", file.Name, cause)
		}
	}()
	return f.Read(ctx, file, selector, yield)
}
