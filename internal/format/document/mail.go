package document

import (
	"context"

	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/mail"
)

var mailKind = kind{
	claims: isMail,
	opens:  isMail,
	open: func(_ context.Context, file format.File) (doc.Document, error) {
		return mail.Open(file.Reader())
	},
}

func isMail(file format.File) bool {
	return (file.Extension() == ".eml" || file.MediaType == "message/rfc822") && mail.Starts(file.Head)
}

// HasSource reports whether a document is stored as text, which can be read and edited as such.
func HasSource(file format.File) bool { return isRTF(file) || isMail(file) }
