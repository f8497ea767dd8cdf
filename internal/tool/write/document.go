package write

import (
	"context"
	"fmt"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/document"
	"tend/internal/format/formats"
	"tend/internal/format/integrity"
)

func (c *container) isDocument() bool {
	return document.Format{}.Recognises(c.file) && integrity.IsZip(c.file)
}

// soundDocument takes a document's bytes after its parts were edited. It refuses
// them if they would not open, and drops the saved results that they outdate.
func (p *proposal) soundDocument(ctx context.Context, c *container, edits []format.Edit, data []byte) ([]byte, error) {
	edited := fileOf(c.path, data)
	if err := integrity.Check(ctx, c.file, edited, edits); err != nil {
		return nil, fmt.Errorf("%s was left as it is: %w", c.path.Name, err)
	}
	if err := readThrough(ctx, edited); err != nil && readThrough(ctx, c.file) == nil {
		return nil, fault.New(fault.Invalid, "%s was left as it is, since reading it after this change would fail: %v", c.path.Name, err)
	}
	further, formulas, err := integrity.DropResults(ctx, edited, edits)
	if err != nil {
		return nil, fmt.Errorf("%s was left as it is, since its saved results could not be dropped: %w", c.path.Name, err)
	}
	if len(further) == 0 {
		return data, nil
	}
	names := make([]string, len(further))
	for i, edit := range further {
		names[i] = edit.Name
	}
	p.warn("%s is computed again when it is next opened, and loses %s until then. That changes %s", c.path.Name, text.Count(formulas, "saved result"), someOf(names))
	return c.Rewrite(ctx, edited, further)
}

func readThrough(ctx context.Context, file format.File) error {
	return formats.Read(ctx, document.Format{}, file, "", func(format.Section) bool { return true })
}
