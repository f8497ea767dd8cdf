package document

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/mail"
)

// oleKind is the Office files of before 2007, newer ones that have a password, and Outlook's messages.
var oleKind = kind{
	claims: func(file format.File) bool {
		return isOLE(file) && slices.Contains([]string{".doc", ".dot", ".xls", ".xlt", ".ppt", ".pps", ".pot", ".msg"}, file.Extension())
	},
	opens: isOLE,
	open:  openOLE,
}

const oleMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

func isOLE(file format.File) bool { return bytes.HasPrefix(file.Head, []byte(oleMagic)) }

// openOLE tells the kinds apart by the names of their streams.
func openOLE(ctx context.Context, file format.File) (doc.Document, error) {
	compound, err := mscfb.New(file.Reader())
	if err != nil {
		return nil, doc.Damaged(err)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(compound.File, func(f *mscfb.File) bool { return len(f.Path) == 0 && strings.EqualFold(f.Name, name) })
	}
	switch {
	case has("EncryptedPackage"), has("EncryptedSummary"):
		return nil, doc.Encrypted()
	case has(mail.OutlookMarker):
		return mail.OpenOutlook(compound, file.Size)
	case has("WordDocument"):
		return openConverted(ctx, file, "doc", "docx")
	case has("Workbook"), has("Book"):
		return openConverted(ctx, file, "xls", "xlsx")
	case has("PowerPoint Document"):
		return openConverted(ctx, file, "ppt", "pptx")
	}
	return nil, fault.New(fault.Unsupported, "this Office file holds no document, workbook, presentation or message. Save it as PDF in the program that made it.")
}
