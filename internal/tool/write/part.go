package write

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/format/formats"
	"tend/internal/tool"
)

// inside is a path that leads into a file: to an entry, a cell or a row.
type inside struct {
	path   workspace.Path
	format format.Format
	// selector follows the file's name, and named is the revision that the call gave.
	selector, named string
}

// inside returns nil for a path that names a whole file.
func (p *proposal) inside(typed, expected string) (*inside, error) {
	if p.env.Elsewhere != nil {
		return nil, nil
	}
	name, selected, found := p.env.Split(typed)
	selected, tag := revision.CutTag(selected)
	if !found {
		return nil, p.refuseMissingContainer(typed)
	}
	existing := p.env.NameOnDisk(name)
	if existing != name {
		_, fileTag := revision.CutTag(name)
		tag = cmp.Or(tag, fileTag)
	}
	if selected == "" && !slices.Contains([]string{".gz", ".bz2", ".xz", ".zst"}, strings.ToLower(filepath.Ext(existing))) {
		return nil, nil
	}
	path, err := p.env.Files.Resolve(existing, workspace.Read|workspace.Change)
	if err != nil || path.MustBeFile() != nil {
		return nil, err
	}
	f, err := formatOf(path, selected)
	if err != nil || f == nil {
		return nil, err
	}
	named, err := oneRevision(typed, tag, expected)
	return &inside{path: path, format: f, selector: selected, named: named}, err
}

// refusePart is for the tools that take only whole files.
func (p *proposal) refusePart(typed string) error {
	if !strings.Contains(typed, ":") {
		return nil
	}
	if at, _ := p.inside(typed, ""); at != nil && at.selector != "" {
		return fault.New(fault.Unsupported, "%s:%s lies inside a file, and this tool takes whole files. Use read, write, edit or file_delete for it.", at.path.Name, at.selector)
	}
	return nil
}

// refuseMissingContainer keeps a mistyped a.zip:f.txt from becoming a file of that name.
func (p *proposal) refuseMissingContainer(typed string) error {
	name, selected := format.CutSelector("/" + typed)
	if _, _, isAddress := tool.CutScheme(typed); isAddress {
		return nil
	}
	if own, _ := format.CutLines(selected); own == "" {
		return nil
	}
	_, err := p.env.Files.Existing(name[1:], workspace.Change)
	return err
}

// refuseWayInside keeps a.zip:x from becoming the name of a new file or folder.
func (p *proposal) refuseWayInside(abs string) error {
	for ; strings.Contains(abs[len(filepath.VolumeName(abs)):], ":") && p.env.NameOnDisk(abs) == ""; abs = change.Parent(abs) {
		for i := len(change.Parent(abs)); i < len(abs); i++ {
			if abs[i] == ':' && p.holdsParts(abs[:i]) {
				return fault.New(fault.Unsupported, "%s would lie inside %s, and nothing can be moved, copied or made there this way. Once that file exists, write adds an entry of text to an archive; for anything else use a command, or a name without the colon.", p.name(abs), p.name(abs[:i]))
			}
		}
	}
	return nil
}

// holdsParts reports whether a file has parts that selectors name, or would have by its name.
func (p *proposal) holdsParts(abs string) bool {
	if kind := kindByName(abs); kind != nil && kind.hasParts {
		return true
	}
	path, err := p.env.Files.Existing(abs, workspace.Read)
	if err != nil || path.MustBeFile() != nil {
		return false
	}
	f, _ := formatOf(path, ":") // what cannot be read shows no parts
	return f != nil
}

func formatOf(path workspace.Path, selected string) (format.Format, error) {
	opened, err := path.Open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	file := format.File{ReaderAt: opened, Size: path.Info.Size(), Name: path.Name}
	file.Head, err = io.ReadAll(io.LimitReader(opened, text.SniffSize))
	if err != nil || selected == "" && !archive.IsOnlyCompressed(file) {
		return nil, err
	}
	if container := formats.ContainerOf(file); container != nil && !strings.Contains(selected, "=") {
		return container, nil
	}
	return formats.Of(file), nil
}

func fileOf(path workspace.Path, data []byte) format.File {
	return format.File{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Name: path.Name, Head: data[:min(len(data), text.SniffSize)]}
}

// container is a file whose parts are being changed.
type container struct {
	format.Editor
	path  workspace.Path
	node  *change.Node
	file  format.File
	edits []format.Edit
	// parts are what each edit replaces.
	parts []format.Part
}

func (p *proposal) openContainer(at *inside) (*container, error) {
	editor, ok := at.format.(format.Editor)
	if !ok {
		return nil, fault.New(fault.Unsupported, "%s:%s can be read but not changed this way. Only archive entries, notebook cells and, with write, database rows can.", at.path.Name, at.selector)
	}
	node, err := p.Find(at.path.Abs)
	if err != nil || node == nil {
		return nil, cmp.Or(err, workspace.Missing(at.path))
	}
	raw, err := p.Content(node)
	return &container{Editor: editor, path: at.path, node: node, file: fileOf(at.path, raw)}, err
}

// claimPart finds a part, checks its revision, and returns it with a path for messages.
func (p *proposal) claimPart(ctx context.Context, c *container, at *inside, need revision.Need) (format.Part, workspace.Path, error) {
	part, err := c.Part(ctx, c.file, at.selector)
	if err != nil {
		return part, workspace.Path{}, err
	}
	own := change.Part{File: c.path.Abs, Selector: part.Name}
	path := workspace.Path{Abs: own.Key(), Name: own.Name(p.name)}
	if err := p.env.CheckEntry(c.path.Name, part.Name); err != nil {
		return part, path, err
	}
	// The whole file's revision names the state of each of its parts too.
	if whole, err := p.Digest(c.node); err != nil || len(at.named) >= 8 && strings.HasPrefix(whole, strings.ToLower(at.named)) {
		return part, path, err
	}
	return part, path, p.env.Revisions.CheckPart(revision.Claim{Path: path, Named: at.named, Need: need}, part.Revision, part.Content)
}

func missingPart(path workspace.Path, at *inside) error {
	return fault.New(fault.NotFound, "%s does not exist. Read %s to see what it holds.", path.Name, at.path.Name)
}

// changePart plans new content for one part.
func (p *proposal) changePart(ctx context.Context, at *inside, need revision.Need, encoding string, content func(format.Part, workspace.Path) ([]byte, error)) (change.Plan, error) {
	c, err := p.openContainer(at)
	if err != nil {
		return change.Plan{}, err
	}
	part, path, err := p.claimPart(ctx, c, at, need)
	if err == nil && strings.HasSuffix(part.Name, "/") {
		err = fault.New(fault.Invalid, "%s is a folder. Add the name of an entry.", path.Name)
	}
	if err != nil {
		return change.Plan{}, err
	}
	data, err := content(part, path)
	if err != nil {
		return change.Plan{}, err
	}
	if part.Content != nil && bytes.Equal(data, part.Content) {
		return change.Plan{Unchanged: part.Revision}, nil
	}
	c.edits, c.parts = []format.Edit{{Name: part.Name, Content: data}}, []format.Part{part}
	if err := p.rewrite(ctx, c, encoding); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

// rewrite gives the container its new bytes, and reads each part back from them.
func (p *proposal) rewrite(ctx context.Context, c *container, encoding string) error {
	data, err := c.Rewrite(ctx, c.file, c.edits)
	if err == nil && c.isDocument() {
		data, err = p.soundDocument(ctx, c, data)
	}
	if err != nil {
		return err
	}
	_, textual := c.Editor.(format.Textual)
	for i, was := range c.parts {
		part := change.Part{File: c.path.Abs, Selector: cmp.Or(was.Becomes, was.Name), Encoding: encoding, Packed: !textual}
		if was.Revision != "" {
			part.Before = append([]byte{}, was.Content...)
		}
		if !c.edits[i].Delete {
			now, err := c.Part(ctx, fileOf(c.path, data), part.Selector)
			if err != nil {
				return err
			}
			part.After, part.Revision = append([]byte{}, now.Content...), now.Revision
		}
		p.parts = append(p.parts, part)
	}
	return p.setContent(c.path, c.node, data, "")
}

// contentName is the name that tells a part's kind: for a compressed file, its own without the last extension.
func contentName(path workspace.Path, part format.Part) string {
	if part.Name == "" {
		return strings.TrimSuffix(path.Name, filepath.Ext(path.Name))
	}
	return path.Name
}

func (p *proposal) writePart(ctx context.Context, at *inside, in writeInput) (change.Plan, error) {
	if at.isRow() {
		return p.planRows(ctx, []*inside{at}, change.RowEdit{Content: in.Content})
	}
	return p.changePart(ctx, at, revision.Whole, in.Encoding, func(part format.Part, path workspace.Path) ([]byte, error) {
		if err := refuseTextAs(contentName(path, part), part.Content, in.Content); err != nil {
			return nil, err
		}
		if part.Revision == "" {
			return p.created(path, in)
		}
		doc, err := p.replaced(path, part.Content, in)
		if err != nil {
			return nil, err
		}
		return doc.Form.Encode(doc.Body)
	})
}

func (p *proposal) editPart(ctx context.Context, at *inside, in editInput) (change.Plan, error) {
	return p.changePart(ctx, at, revision.IfKnown, in.Encoding, func(part format.Part, path workspace.Path) (data []byte, err error) {
		if part.Revision == "" {
			return nil, missingPart(path, at)
		}
		if err := refuseNonText(contentName(path, part), part.Content); err != nil {
			return nil, fmt.Errorf("%s: %w", path.Name, err)
		}
		file := &textFile{path: path}
		file.Doc, err = text.Decode(part.Content, in.Encoding)
		if err != nil {
			return nil, err
		}
		if err := p.applyEdits(ctx, file, in.Edits); err != nil {
			return nil, err
		}
		return file.Form.Encode(file.Body)
	})
}
