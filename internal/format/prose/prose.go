// Package prose changes the text of a docx, pptx or odt as read shows it. The
// ordinary reader makes that text, under a trace that says which XML each word
// came from. Only that XML is rewritten.
package prose

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/format/document"
	"tend/internal/format/formats"
	"tend/internal/format/office"
)

// Extensions are those of the documents that can be edited.
var Extensions = []string{".docx", ".docm", ".dotx", ".pptx", ".pptm", ".ppsx", ".potx", ".odt", ".ott"}

// author is the name on tracked changes.
const author = "tend"

// Document is one state of a document. It takes one Replace.
type Document struct {
	// Text is what read shows.
	Text []byte

	file       format.File
	trace      *office.Trace
	segments   []segment
	paragraphs map[*office.Node]*paragraph
	// zones are filled for an entry when an edit first reaches it.
	zones   map[*office.Node]zone
	edited  []*paragraph
	dialect dialect
}

// dialect is the XML of one kind of document.
type dialect interface {
	// survey tells the surveyor what an element begins, ends or is.
	survey(s *surveyor, n *office.Node)
	// rewrite makes a paragraph's cuts.
	rewrite(out *entry, p *paragraph) error
	// finish makes the changes that go with all the cuts in an entry.
	finish(out *entry)
}

// Open reads a document.
func Open(ctx context.Context, file format.File) (*Document, error) {
	ctx, trace := office.WithTrace(ctx)
	var marked strings.Builder
	err := formats.Read(ctx, document.Format{}, file, "", func(section format.Section) bool {
		marked.WriteString(section.Text)
		return true
	})
	if err != nil {
		return nil, err
	}
	d := &Document{file: file, trace: trace, paragraphs: map[*office.Node]*paragraph{}, zones: map[*office.Node]zone{}}
	if err := d.locate(marked.String()); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return d, nil
}

// IsSigned reports whether the document has a digital signature, which any change voids.
func (d *Document) IsSigned() bool {
	return d.trace.Files.Has("_xmlsignatures/origin.sigs") || d.trace.Files.Has("META-INF/documentsignatures.xml")
}

func refusal(format string, args ...any) error { return fault.New(fault.Unsupported, format, args...) }

func dialectOf(trace *office.Trace) (dialect, error) {
	for _, root := range trace.Roots {
		switch {
		case root.Name == "document":
			return newWord(trace, root)
		case root.Name == "presentation":
			return slides{}, nil
		case root.Child("body", "text") != nil:
			return newWriter(trace, root), nil
		}
	}
	return nil, refusal("it is no docx, pptx or odt, whatever its name says. Change it in its own program.")
}

// Replace returns the file with splices of its Text made, or nil if they change
// nothing. They are in order and do not overlap.
func (d *Document) Replace(ctx context.Context, splices []text.Splice) ([]byte, error) {
	var err error
	d.dialect, err = dialectOf(d.trace)
	if err != nil {
		return nil, err
	}
	for _, splice := range splices {
		if at := strings.IndexFunc(splice.Text, isForbidden); at >= 0 {
			return nil, fault.New(fault.Invalid, "the new text has %U, which a document cannot hold. Leave it out.", []rune(splice.Text[at:])[0])
		}
		splice.Text = text.WithEnding(splice.Text, text.LF)
		for _, narrow := range narrowed(d.Text, splice) {
			if err := d.place(narrow, narrow.Start == splice.Start); err != nil {
				return nil, fmt.Errorf("at line %d, %w", text.LineAt(d.Text, narrow.Start), err)
			}
		}
	}
	edits, err := d.rewrite()
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	return archive.Format{}.Rewrite(ctx, d.file, edits)
}

func isForbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == '\ufffe' || r == '\uffff' || '\ufdd0' <= r && r <= '\ufdef'
}

func (d *Document) rewrite() ([]format.Edit, error) {
	entries := map[string]*entry{}
	for _, p := range d.withCopies(d.edited) {
		if entries[p.node.Entry] == nil {
			name, source, err := d.trace.Files.Source(p.node.Entry)
			if err != nil {
				return nil, err
			}
			entries[p.node.Entry] = &entry{Doc: source, name: name, removed: map[*office.Node]bool{}}
		}
		if err := d.dialect.rewrite(entries[p.node.Entry], p); err != nil {
			return nil, err
		}
	}
	var edits []format.Edit
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		out := entries[name]
		d.dialect.finish(out)
		content, err := out.content()
		if err != nil {
			return nil, err
		}
		edits = append(edits, format.Edit{Name: out.name, Content: content})
	}
	return edits, nil
}
