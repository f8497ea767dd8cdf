package write

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/prose"
)

// isProse reports whether a file is a document whose text can be edited.
func isProse(name string, raw []byte) bool {
	return slices.Contains(prose.Extensions, extensionOf(name)) && bytes.HasPrefix(raw, []byte("PK\x03\x04"))
}

// holdsProse leaves a file that cannot be read to the code that says why.
func (p *proposal) holdsProse(at textTarget) bool {
	if at.Path.Info == nil || !slices.Contains(prose.Extensions, extensionOf(at.contentName)) {
		return false
	}
	_, raw, _ := p.load(at.Claim)
	return isProse(at.contentName, raw)
}

// proseFile is a document that is open for editing.
type proseFile struct {
	*prose.Document
	path workspace.Path
	node *change.Node
	// original is the text that it had when it was opened.
	original []byte
	// data is nil until it is changed.
	data []byte
}

func openProse(ctx context.Context, path workspace.Path, node *change.Node, raw []byte) (*proseFile, error) {
	d, err := prose.Open(ctx, fileOf(path, raw))
	if err != nil {
		return nil, err
	}
	return &proseFile{Document: d, path: path, node: node, original: d.Text}, nil
}

// apply makes the splices and reads the document again, so that the preview is of its real bytes.
func (f *proseFile) apply(ctx context.Context, splices []text.Splice) error {
	size := len(f.Text)
	for _, splice := range splices {
		size += len(splice.Text)
	}
	if err := checkLength(f.path, size); err != nil {
		return err
	}
	data, err := f.Replace(ctx, splices)
	if err != nil || data == nil {
		return err
	}
	f.data = data
	f.Document, err = prose.Open(ctx, fileOf(f.path, data))
	return err
}

func (p *proposal) editProse(ctx context.Context, at textTarget, edits []replacement) error {
	node, raw, err := p.load(at.Claim)
	if err != nil {
		return err
	}
	file, err := openProse(ctx, at.Path, node, raw)
	if err != nil {
		return err
	}
	for i, r := range edits {
		p.warnOfPlaceholder(file.path, file.Text, r.New)
		if err := p.applyProseEdit(ctx, file, r); err != nil {
			return fmt.Errorf("%s, edit %d of %d: %w", file.path.Name, i+1, len(edits), err)
		}
	}
	return p.saveProse(file)
}

func (p *proposal) applyProseEdit(ctx context.Context, file *proseFile, r replacement) error {
	spans := text.FindAll(file.Text, r.Old)
	if !r.All {
		spans = text.Find(file.Text, r.Old, len(file.Text))
	}
	if own := slices.DeleteFunc(slices.Clone(spans), file.IsAdded); len(own) > 0 {
		spans = own
	}
	switch {
	case len(spans) == 0:
		return missed(text.Doc{Body: file.Text}, "old_string was not found", r.Old, r.New)
	case len(spans) > 1 && !r.All:
		return ambiguous(file.Text, spans)
	case len(spans) > 1:
		p.note("replaced %q in %s", text.Clip(r.Old, 30), text.Count(len(spans), "place"))
	}
	if err := r.refuseNumbered(file.Text, spans[0].Start); err != nil {
		return err
	}
	splices := make([]text.Splice, len(spans))
	for i, span := range spans {
		splices[i] = text.Splice{Span: span, Text: r.New}
	}
	return file.apply(ctx, splices)
}

func (p *proposal) substituteProse(ctx context.Context, path workspace.Path, node *change.Node, raw []byte, s *substitution) (int, error) {
	file, err := openProse(ctx, path, node, raw)
	if err != nil {
		return 0, err
	}
	all := s.proseSplices(file.Text)
	splices := slices.DeleteFunc(slices.Clone(all), func(splice text.Splice) bool { return file.IsAdded(splice.Span) })
	if len(splices) == 0 && len(all) > 0 {
		return 0, fault.New(fault.Unsupported, "%s: it matches only in what read adds to the text, such as a link's address or a list's number. Change that in the document's own program.", path.Name)
	}
	if err := file.apply(ctx, splices); err != nil {
		return 0, fmt.Errorf("%s: %w", path.Name, err)
	}
	if left := len(all) - len(splices); left > 0 {
		p.note("%s: left %s in what read adds to the text, such as a link's address", path.Name, text.Count(left, "place"))
	}
	return len(splices), p.saveProse(file)
}

func (p *proposal) saveProse(file *proseFile) error {
	if file.data == nil {
		return nil
	}
	if file.IsSigned() {
		p.warn("%s is digitally signed, and this change voids the signature", file.path.Name)
	}
	before, after := changedLines(file.original, file.Text)
	p.parts = append(p.parts, change.Part{File: file.path.Abs, Before: before, After: after, Packed: true})
	return p.setContent(file.path, file.node, file.data, "")
}

// changedLines empties the lines that a diff of two texts does not show, so
// that history has room for the diffs of many long documents.
func changedLines(old, updated []byte) (before, after []byte) {
	const kept = 8
	oldLines, newLines := text.Lines(string(old)), text.Lines(string(updated))
	empty := func(lines []string, start, end int) {
		for i := start; i < end; i++ {
			lines[i] = text.LF
		}
	}
	oldDone, newDone := 0, 0
	for _, edit := range text.Diff(oldLines, newLines) {
		empty(oldLines, oldDone, edit.Old.Start-kept)
		empty(newLines, newDone, edit.New.Start-kept)
		oldDone = edit.Old.End + kept
		newDone = edit.New.End + kept
	}
	empty(oldLines, oldDone, len(oldLines))
	empty(newLines, newDone, len(newLines))
	return append([]byte{}, strings.Join(oldLines, "")...), append([]byte{}, strings.Join(newLines, "")...)
}
