package document

import (
	"bytes"
	"context"
	"regexp"

	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/soffice"
)

var rtfKind = kind{
	claims: isRTF,
	opens:  isRTF,
	open: func(ctx context.Context, file format.File) (doc.Document, error) {
		return openConverted(ctx, file, "rtf", "docx")
	},
}

func isRTF(file format.File) bool { return bytes.HasPrefix(file.Head, []byte(`{\rtf`)) }

// biffKind is a workbook's records with no container, which Excel 4 wrote and some exports still do.
var biffKind = kind{
	claims: isBIFF,
	opens:  isBIFF,
	open: func(ctx context.Context, file format.File) (doc.Document, error) {
		return openConverted(ctx, file, "xls", "xlsx")
	},
}

var biffStart = regexp.MustCompile(`^\x09[\x00\x02\x04\x08][\x04-\x14]\x00`)

func isBIFF(file format.File) bool { return file.Extension() == ".xls" && biffStart.Match(file.Head) }

// openConverted reads what soffice makes of a file.
func openConverted(ctx context.Context, file format.File, from, to string) (doc.Document, error) {
	converted, err := soffice.Convert(ctx, file, from, to)
	if err != nil {
		return nil, err
	}
	return openZip(ctx, format.File{ReaderAt: bytes.NewReader(converted), Size: int64(len(converted)), Name: file.Name})
}
