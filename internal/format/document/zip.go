package document

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/docx"
	"tend/internal/format/epub"
	"tend/internal/format/office"
	"tend/internal/format/opendocument"
	"tend/internal/format/pptx"
	"tend/internal/format/xlsx"
)

// zipKind is the documents that are a zip of XML: Office's, OpenDocument and EPUB.
var zipKind = kind{
	extensions: []string{
		".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".xlsb", ".xltx", ".pptx", ".pptm", ".ppsx", ".potx", ".odt", ".ott", ".ods", ".odp", ".epub",
	},
	claims: func(file format.File) bool { return startsAsDocument(file.Head) && file.Extension() != ".zip" },
	opens:  func(file format.File) bool { return bytes.HasPrefix(file.Head, []byte(zipMagic)) },
	open:   openZip,
}

const zipMagic = "PK\x03\x04"

var errBinaryWorkbook = errors.New("the workbook is not XML")

// startsAsDocument looks at the names of a zip's first entries, so that no archive's directory is read for nothing.
func startsAsDocument(head []byte) bool {
	const firstName = 30
	if !bytes.HasPrefix(head, []byte(zipMagic)) || len(head) < firstName {
		return false
	}
	begins := func(name string) bool { return bytes.HasPrefix(head[firstName:], []byte(name)) }
	has := func(name string) bool { return bytes.Contains(head, []byte(name)) }
	return slices.ContainsFunc([]string{"mimetypeapplication/epub+zip", "mimetypeapplication/vnd.oasis.opendocument."}, begins) ||
		slices.ContainsFunc([]string{"[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/", "ppt/"}, begins) &&
			slices.ContainsFunc([]string{"word/document", "word/_rels/", "xl/work", "xl/_rels/", "xl/theme/", "ppt/"}, has)
}

func openZip(ctx context.Context, file format.File) (doc.Document, error) {
	files, err := office.Open(ctx, file, file.Size)
	if err != nil {
		return nil, err
	}
	d, err := openPackage(file, files)
	if errors.Is(err, errBinaryWorkbook) {
		return openConverted(ctx, file, "xlsb", "xlsx")
	}
	if err != nil {
		return nil, err
	}
	files.Keep()
	return packaged{d, files}, nil
}

// packaged tells a package what its parts give, which its limits go by.
type packaged struct {
	doc.Document
	files *office.Package
}

func (p packaged) Read(index int) (doc.Part, error) {
	part, err := p.Document.Read(index)
	p.files.Gave(len(part.Text))
	return part, err
}

func openPackage(file format.File, files *office.Package) (doc.Document, error) {
	switch {
	case opendocument.IsEncrypted(files):
		return nil, doc.Encrypted()
	case files.Has(epub.Marker):
		return epub.Open(files)
	case files.Has(opendocument.Marker):
		return opendocument.Open(files)
	}
	links, err := files.Relations("")
	if err != nil {
		return nil, err
	}
	for _, main := range []string{links.Target("officeDocument"), "word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} {
		switch folder, _, _ := strings.Cut(strings.ToLower(main), "/"); {
		case !files.Has(main):
		case strings.HasSuffix(main, ".bin"):
			return nil, errBinaryWorkbook
		case folder == "xl":
			return xlsx.Open(files, main)
		case folder == "ppt":
			return pptx.Open(files, main)
		case folder == "word":
			return docx.Open(files, main), nil
		}
	}
	return nil, mislabelled(file, "It is a zip with no document in it: give it the extension .zip to list it.")
}
