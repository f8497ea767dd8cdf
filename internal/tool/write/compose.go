package write

import (
	"cmp"
	"fmt"

	"tend/internal/files/change"
	"tend/internal/format/compose"
	"tend/internal/format/xlsx"
)

// composer makes a document from text, with notes on what became of that.
type composer func(content string) (data []byte, notes []string, err error)

// composerFor returns nil for a name whose file is not made from text.
func composerFor(name string) composer {
	switch extensionOf(name) {
	case ".docx":
		return compose.Docx
	case ".xlsx":
		return xlsx.FromCSV
	}
	return nil
}

// compose plans a new document, whose preview is the text that it is made from.
func (p *proposal) compose(file textTarget, content string, build composer) error {
	path := file.Path
	if err := cmp.Or(p.env.Revisions.Check(p.Draft, file.Claim), checkLength(path, len(content)), p.vet(path, nil, content)); err != nil {
		return err
	}
	data, notes, err := build(content)
	if err != nil {
		return fmt.Errorf("%s: %w", path.Name, err)
	}
	p.notes = append(p.notes, notes...)
	p.parts = append(p.parts, change.Part{File: path.Abs, After: []byte(content), Packed: true})
	return p.Put(path.Abs, change.NewFile(data, ""))
}
