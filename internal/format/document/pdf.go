package document

import (
	"bytes"
	"context"

	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/pdf"
)

var pdfKind = kind{
	extensions: []string{".pdf"},
	claims:     isPDF,
	opens:      isPDF,
	open: func(ctx context.Context, file format.File) (doc.Document, error) {
		return pdf.Open(ctx, file, file.Size, file.Cache)
	},
}

// isPDF allows something before the mark only under a PDF's name, as source code may quote it.
func isPDF(file format.File) bool {
	const magic = "%PDF-"
	if file.Extension() == ".pdf" || file.MediaType == "application/pdf" {
		return bytes.Contains(file.Head[:min(len(file.Head), 1024)], []byte(magic))
	}
	return bytes.HasPrefix(file.Head, []byte(magic))
}
