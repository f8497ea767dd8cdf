package document

import (
	"context"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/doc"
)

// kind is a sort of document, told from the others by its content.
type kind struct {
	// extensions claim a file whatever it holds, so that a damaged one gets a clear error.
	extensions []string
	// claims tells, from the name and the head alone, a file that has none of the extensions. It may be nil.
	claims func(format.File) bool
	// opens tells whether a file that was claimed, by any kind, has the content of this one.
	opens func(format.File) bool
	open  func(context.Context, format.File) (doc.Document, error)
}

// kinds are tried in order. A new one is a file in this folder and a line
// here; read and grep then take it, also inside archives and from addresses.
var kinds = []kind{
	pdfKind,
	zipKind,
	oleKind,
	biffKind,
	rtfKind,
	mailKind,
}

// Recognises goes by content, and claims whatever has the extension of a document.
func (Format) Recognises(file format.File) bool {
	extension := file.Extension()
	if strings.HasPrefix(file.MediaType, "text/html") { // a site's page about the file
		extension = ""
	}
	for _, k := range kinds {
		if slices.Contains(k.extensions, extension) || k.claims != nil && k.claims(file) {
			return true
		}
	}
	return false
}

func open(ctx context.Context, file format.File) (doc.Document, error) {
	for _, k := range kinds {
		if k.opens(file) {
			return k.open(ctx, file)
		}
	}
	if file.Size == 0 {
		return nil, fault.New(fault.Unsupported, "the file is empty, so it is not a %s file. Get a whole copy.", file.Extension())
	}
	return nil, mislabelled(file, "Read it with :bytes=0-4095 to see what it holds, or give it its right extension.")
}

func mislabelled(file format.File, advice string) error {
	return fault.New(fault.Unsupported, "this is not a %s file, although its name says so. %s", strings.ToUpper(strings.TrimPrefix(file.Extension(), ".")), advice)
}
