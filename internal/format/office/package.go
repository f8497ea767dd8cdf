// Package office reads the zip of XML files that Microsoft Office, OpenDocument
// and EPUB files all are. It streams, and holds the limits on inflated size.
package office

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/zipdir"
)

// Package is an open zip.
type Package struct {
	ctx   context.Context
	files map[string]*zip.File // by name in lower case, as Office ignores case
	// allowance is how much more may be inflated, however often entries are opened.
	allowance int64
	used      usage
	trace     *Trace
}

// Open reads the zip's directory. ctx bounds all later reads too.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*Package, error) {
	archive, err := zipdir.Open(r, size, maxEntries)
	if errors.Is(err, zipdir.ErrTooMany) {
		return nil, fault.New(fault.TooLarge, "the document holds more than %d files, which is the limit. Split it into smaller ones.", maxEntries)
	} else if err != nil {
		return nil, doc.Damaged("its zip directory is missing")
	}
	p := &Package{ctx: ctx, files: make(map[string]*zip.File, len(archive.File)), allowance: min(maxInflated, maxStretch+size*maxRatio)}
	if trace, ok := ctx.Value(traceKey{}).(*Trace); ok {
		p.trace = trace
		trace.Files = p
	}
	for _, file := range archive.File {
		p.files[key(file.Name)] = file
	}
	return p, nil
}

func key(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// Has reports whether there is an entry of that name.
func (p *Package) Has(name string) bool { return p.files[key(name)] != nil }

func (p *Package) open(name string) (io.ReadCloser, error) {
	const encryptedFlag = 1
	file := p.files[key(name)]
	switch {
	case p.ctx.Err() != nil:
		return nil, p.ctx.Err()
	case file == nil:
		return nil, doc.Damaged(text.Clip(name, 80) + " is missing from it")
	case file.Flags&encryptedFlag != 0:
		return nil, doc.Encrypted()
	case file.UncompressedSize64 > uint64(p.allowance): // the zip reader holds an entry to the size that it claims
		return nil, fault.New(fault.TooLarge, "the document inflates past the limit of %s, or of %d times its size. Split it into smaller files.", text.Size(maxInflated), maxRatio)
	}
	p.allowance -= int64(file.UncompressedSize64)
	entry, err := file.Open()
	if err != nil {
		return nil, p.broken(name, err)
	}
	return entry, nil
}

func (p *Package) broken(name string, err error) error {
	if p.ctx.Err() != nil {
		return p.ctx.Err()
	}
	if fault.Is(err, fault.TooLarge) {
		return err
	}
	return doc.Damaged(text.Clip(name, 80) + ": " + text.Clip(err.Error(), 120))
}

// Bytes returns the whole of an entry.
func (p *Package) Bytes(name string) ([]byte, error) {
	if file := p.files[key(name)]; file != nil && file.UncompressedSize64 > maxToken {
		return nil, fault.New(fault.TooLarge, "%s in the document is over the limit of %s. Split it into smaller files.", text.Clip(name, 80), text.Size(maxToken))
	}
	return p.whole(name)
}

func (p *Package) whole(name string) ([]byte, error) {
	entry, err := p.open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	data, err := io.ReadAll(entry)
	if err != nil {
		return nil, p.broken(name, err)
	}
	return data, nil
}

// Resolve returns the entry that a reference in the entry from points to.
func Resolve(from, reference string) string {
	reference, _, _ = strings.Cut(reference, "#")
	if strings.HasPrefix(reference, "/") {
		return path.Clean(reference)[1:]
	}
	return path.Join(path.Dir(from), reference)
}

// Relation is a link from an entry of an Office file to another, or to an address.
type Relation struct {
	ID string
	// Kind is the last word of its type, such as "styles".
	Kind   string
	Target string
}

// Relations are the links of one entry.
type Relations struct {
	all  []Relation
	byID map[string]Relation
}

// Relations returns the links of an entry, or for "" those of the package.
func (p *Package) Relations(name string) (Relations, error) {
	folder, base := path.Split(name)
	root, err := p.Optional(folder + "_rels/" + base + ".rels")
	relations := Relations{byID: map[string]Relation{}}
	for _, n := range root.All("Relationship") {
		r := Relation{ID: n.Attr("Id"), Kind: path.Base(n.Attr("Type")), Target: n.Attr("Target")}
		if n.Attr("TargetMode") != "External" && r.Kind != "hyperlink" {
			r.Target = Resolve(name, r.Target)
		}
		relations.all, relations.byID[r.ID] = append(relations.all, r), r
	}
	return relations, err
}

// ByID returns the link that an element refers to, or an empty one.
func (r Relations) ByID(id string) Relation { return r.byID[id] }

// Targets returns where the links of a kind lead.
func (r Relations) Targets(kind string) []string {
	var targets []string
	for _, relation := range r.all {
		if relation.Kind == kind {
			targets = append(targets, relation.Target)
		}
	}
	return targets
}

// Target returns where the first link of a kind leads, or "".
func (r Relations) Target(kind string) string { return append(r.Targets(kind), "")[0] }
