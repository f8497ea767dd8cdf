package document

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/doc"
)

// oleKind is the Office files of before 2007, and newer ones that have a password.
var oleKind = kind{
	claims: func(file format.File) bool {
		return isOLE(file) && slices.Contains([]string{".doc", ".xls", ".ppt"}, file.Extension())
	},
	opens: isOLE,
	open:  refuseOLE,
}

const oleMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

func isOLE(file format.File) bool { return bytes.HasPrefix(file.Head, []byte(oleMagic)) }

func refuseOLE(_ context.Context, file format.File) (doc.Document, error) {
	if holdsEncrypted(file) {
		return nil, doc.Encrypted()
	}
	return nil, fault.New(fault.Unsupported, "this is an Office file in the format of before 2007. Save it as docx, xlsx or pptx, as with `soffice --convert-to docx`.")
}

// holdsEncrypted looks for the name of the stream that wraps a document with a password. The directory is near one of the ends.
func holdsEncrypted(file format.File) bool {
	const reach = 1 << 20
	start, _ := io.ReadAll(io.NewSectionReader(file, 0, min(file.Size, reach)))
	end, _ := io.ReadAll(io.NewSectionReader(file, max(0, file.Size-reach), min(file.Size, reach)))
	name := []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))
	return bytes.Contains(start, name) || bytes.Contains(end, name)
}
