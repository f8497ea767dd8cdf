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
	"tend/internal/format/docx"
	"tend/internal/format/epub"
	"tend/internal/format/office"
	"tend/internal/format/opendocument"
	"tend/internal/format/pdf"
	"tend/internal/format/pptx"
	"tend/internal/format/xlsx"
)

const (
	zipMagic = "PK\x03\x04"
	// oleMagic starts the Office files of before 2007, and newer ones that have a password.
	oleMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

// Recognises goes by content, and claims whatever has the extension of a document.
func (Format) Recognises(file format.File) bool {
	switch {
	case isPDF(file), hasExtension(file):
		return true
	case bytes.HasPrefix(file.Head, []byte(oleMagic)):
		return slices.Contains([]string{".doc", ".xls", ".ppt"}, file.Extension())
	default:
		return file.Extension() != ".zip" && startsAsDocument(file.Head)
	}
}

func hasExtension(file format.File) bool {
	return slices.Contains([]string{
		".pdf", ".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".xltx", ".pptx", ".pptm", ".ppsx", ".potx", ".odt", ".ott", ".ods", ".odp", ".epub",
	}, file.Extension()) && !strings.HasPrefix(file.MediaType, "text/html") // a site's page about the file
}

// isPDF allows something before the mark only under a PDF's name, as source code may quote it.
func isPDF(file format.File) bool {
	at := bytes.Index(file.Head[:min(len(file.Head), 1024)], []byte("%PDF-"))
	return at == 0 || at > 0 && (file.Extension() == ".pdf" || file.MediaType == "application/pdf")
}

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

func open(ctx context.Context, file format.File) (doc.Document, error) {
	switch {
	case isPDF(file):
		return pdf.Open(ctx, file, file.Size, file.Cache)
	case bytes.HasPrefix(file.Head, []byte(zipMagic)):
		return openZip(ctx, file)
	case bytes.HasPrefix(file.Head, []byte(oleMagic)) && holdsEncrypted(file):
		return nil, doc.Encrypted()
	case bytes.HasPrefix(file.Head, []byte(oleMagic)):
		return nil, fault.New(fault.Unsupported, "this is an Office file in the format of before 2007. Save it as docx, xlsx or pptx, as with `soffice --convert-to docx`.")
	case file.Size == 0:
		return nil, fault.New(fault.Unsupported, "the file is empty, so it is not a %s file. Get a whole copy.", file.Extension())
	default:
		return nil, mislabelled(file, "Read it with :bytes=0-4095 to see what it holds, or give it its right extension.")
	}
}

func mislabelled(file format.File, advice string) error {
	return fault.New(fault.Unsupported, "this is not a %s file, although its name says so. %s", strings.ToUpper(strings.TrimPrefix(file.Extension(), ".")), advice)
}

// holdsEncrypted looks for the name of the stream that wraps a document with a password. The directory is near one of the ends.
func holdsEncrypted(file format.File) bool {
	const reach = 1 << 20
	start, _ := io.ReadAll(io.NewSectionReader(file, 0, min(file.Size, reach)))
	end, _ := io.ReadAll(io.NewSectionReader(file, max(0, file.Size-reach), min(file.Size, reach)))
	name := []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))
	return bytes.Contains(start, name) || bytes.Contains(end, name)
}

func openZip(ctx context.Context, file format.File) (doc.Document, error) {
	files, err := office.Open(ctx, file, file.Size)
	if err != nil {
		return nil, err
	}
	d, err := openPackage(file, files)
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
			return nil, fault.New(fault.Unsupported, "this is a binary workbook (xlsb). Save it as xlsx.")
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
