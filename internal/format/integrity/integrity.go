// Package integrity keeps a document that is a zip of XML whole while its parts
// change: it still opens, and a workbook shows no result that is out of date.
package integrity

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

// IsZip reports whether a document has parts that this package can look at.
func IsZip(file format.File) bool { return bytes.HasPrefix(file.Head, []byte("PK\x03\x04")) }

// parts is an open document.
type parts struct {
	ctx   context.Context
	files map[string]*zip.File
	// keys are in the order of the zip.
	keys []string
}

func open(ctx context.Context, file format.File) (*parts, error) {
	archive, err := zip.NewReader(file, file.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	p := &parts{ctx: ctx, files: map[string]*zip.File{}}
	for _, f := range archive.File {
		if name := key(f.Name); !strings.HasSuffix(name, "/") {
			p.files[name] = f
			p.keys = append(p.keys, name)
		}
	}
	return p, nil
}

// key is a part's name as references find it.
func key(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(strings.TrimPrefix(entryName(name), "/"))
}

func entryName(stored string) string { return strings.ReplaceAll(stored, `\`, "/") }

func (p *parts) has(name string) bool { return p.files[key(name)] != nil }

// content returns nil for a part that is not there.
func (p *parts) content(name string) ([]byte, error) {
	f := p.files[key(name)]
	if f == nil {
		return nil, nil
	}
	if f.UncompressedSize64 > change.MaxEditable {
		return nil, fault.New(fault.TooLarge, "%s unpacks to over %s. Change the document in its own program.", f.Name, text.Size(change.MaxEditable))
	}
	entry, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	data := make([]byte, f.UncompressedSize64)
	_, err = io.ReadFull(entry, data)
	return data, err
}

// Check refuses edits that took a document from before to a state, after, in
// which programs would not open it. Flaws that it had already may stay.
func Check(ctx context.Context, before, after format.File, edits []format.Edit) error {
	old, err := open(ctx, before)
	if err != nil {
		return err
	}
	updated, err := open(ctx, after)
	if err != nil {
		return err
	}
	for _, edit := range edits {
		if err := old.checkEdit(edit); err != nil {
			return err
		}
	}
	for _, name := range requiredParts {
		if old.has(name) && !updated.has(name) {
			return fault.New(fault.Invalid, "it cannot be opened without %s. Edit that part, or delete the whole file.", name)
		}
	}
	known := map[string]bool{}
	for _, flaw := range old.flaws(edits) {
		known[flaw] = true
	}
	for _, flaw := range updated.flaws(edits) {
		if !known[flaw] {
			return fault.New(fault.Invalid, "%s", flaw)
		}
	}
	return ctx.Err()
}

var requiredParts = []string{
	contentTypes, "_rels/.rels", "word/document.xml", workbook, workbookLinks, "ppt/presentation.xml",
	"content.xml", "styles.xml", manifest, epubContainer,
}

// checkEdit looks at one part's new content beside its old.
func (p *parts) checkEdit(edit format.Edit) error {
	if key(edit.Name) == "mimetype" {
		return fault.New(fault.Unsupported, "mimetype tells programs what the document is, and must stay first in it and unchanged. To get another format, convert the document.")
	}
	if edit.Delete {
		return nil
	}
	old, err := p.content(edit.Name)
	if err != nil {
		return err
	}
	if f := p.files[key(edit.Name)]; f != nil && strings.TrimPrefix(entryName(f.Name), "/") != edit.Name {
		return fault.New(fault.Exists, "programs take %s for the part %s. Name that one.", edit.Name, f.Name)
	}
	if form, _ := text.Detect(old, ""); form.IsBinary(old) {
		return fault.New(fault.Unsupported, "%s is not text, so text cannot replace it. Change the document in its own program.", edit.Name)
	}
	oldRoot, oldErr := rootOf(p.ctx, old)
	if oldErr != nil && !slices.Contains([]string{".xml", ".rels", ".xhtml", ".opf", ".ncx", ".rdf"}, path.Ext(key(edit.Name))) {
		return nil
	}
	root, err := rootOf(p.ctx, edit.Content)
	switch {
	case p.ctx.Err() != nil:
		return p.ctx.Err()
	case err != nil:
		return fault.New(fault.Invalid, "%s would not be well-formed XML (%s). Close every element, and write & as &amp; and < as &lt; in text.", edit.Name, text.Clip(err.Error(), 200))
	case oldErr == nil && root != oldRoot:
		return fault.New(fault.Invalid, "the outermost element of %s must stay %s, in the namespace %q. Change only what is inside it.", edit.Name, oldRoot.Local, oldRoot.Space)
	}
	return nil
}
