package write

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/format/xlsx"
)

// container is a file whose parts are being changed.
type container struct {
	format.Editor
	path workspace.Path
	node *change.Node
	file format.File
	tree *format.Tree
	// inner is the change within the file, and parts are those that it touches, in the order of the call.
	inner *proposal
	parts []format.Part
}

func (p *proposal) openContainer(ctx context.Context, at *inside) (*container, error) {
	if at.isCells || extensionOf(at.path.Name) == ".xlsx" && strings.HasPrefix(at.selector, "sheet=") {
		return nil, fault.New(fault.Unsupported, "%s:%s cannot be changed this way. %s Empty content clears cells.", at.path.Name, at.selector, xlsx.Usage)
	}
	editor, ok := at.format.(format.Editor)
	if !ok {
		return nil, fault.New(fault.Unsupported, "%s:%s can be read but not changed this way. Only archive entries, notebook cells and, with write, database rows can.", at.path.Name, at.selector)
	}
	node, err := p.Find(at.path.Abs)
	if err != nil || node == nil {
		return nil, cmp.Or(err, workspace.Missing(at.path))
	}
	raw, err := p.Content(node)
	if err != nil {
		return nil, err
	}
	file := fileOf(at.path, raw)
	tree := format.NewTree(ctx, editor, file, at.path.Abs)
	return &container{Editor: editor, path: at.path, node: node, file: file, tree: tree, inner: newProposalIn(p.env, tree, p.name)}, nil
}

// pathOf returns a part's path in the container's tree.
func (c *container) pathOf(part format.Part) workspace.Path {
	own := change.Part{File: c.path.Abs, Selector: part.Name}
	return workspace.Path{Abs: own.Key(), Name: own.Name(c.inner.name)}
}

// claimPart finds a part, and returns it with the call's word on its state.
func (p *proposal) claimPart(c *container, at *inside, need revision.Need) (format.Part, revision.Claim, error) {
	part, err := c.tree.Part(at.selector)
	if err != nil {
		return part, revision.Claim{}, err
	}
	claim := revision.Claim{Path: c.pathOf(part), Named: at.named, Need: need}
	if err := p.env.CheckEntry(c.path.Name, part.Name); err != nil {
		return part, claim, err
	}
	whole, err := p.Digest(c.node)
	if err != nil {
		return part, claim, err
	}
	// The whole file's revision names the state of each of its parts too, even that one is missing.
	if len(at.named) >= 8 && strings.HasPrefix(whole, strings.ToLower(at.named)) {
		claim.Named = part.Revision
		if part.Revision == "" {
			p.env.Revisions.Forget(claim.Path.Abs)
		}
	}
	return part, claim, nil
}

func missingPart(path workspace.Path, at *inside) error {
	return fault.New(fault.NotFound, "%s does not exist. Read %s to see what it holds.", path.Name, at.path.Name)
}

// inContainer plans new content for one part.
func (call textChange) inContainer(ctx context.Context, p *proposal, at *inside) (change.Plan, error) {
	c, err := p.openContainer(ctx, at)
	if err != nil {
		return change.Plan{}, err
	}
	part, claim, err := p.claimPart(c, at, call.need)
	if err != nil {
		return change.Plan{}, err
	}
	file := textTarget{Claim: claim, exists: part.Revision != "", contentName: contentName(claim.Path, part)}
	switch {
	case strings.HasSuffix(part.Name, "/"):
		return change.Plan{}, fault.New(fault.Invalid, "%s is a folder. Add the name of an entry.", claim.Path.Name)
	case !file.exists && !call.creates:
		return change.Plan{}, cmp.Or(p.env.Revisions.Check(c.inner.Draft, claim), missingPart(claim.Path, at))
	}
	if err := call.apply(c.inner, file); err != nil {
		return change.Plan{}, err
	}
	c.parts = []format.Part{part}
	edits, err := c.edits()
	if err != nil {
		return change.Plan{}, err
	}
	if part.Content != nil && bytes.Equal(edits[0].Content, part.Content) {
		return change.Plan{Unchanged: part.Revision}, nil
	}
	if err := p.rewrite(ctx, c, call.encoding); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

// edits returns what the inner draft has made of each part.
func (c *container) edits() ([]format.Edit, error) {
	edits := make([]format.Edit, len(c.parts))
	for i, part := range c.parts {
		node, err := c.inner.Find(c.pathOf(part).Abs)
		if err != nil {
			return nil, err
		}
		edits[i] = format.Edit{Name: part.Name, Delete: node == nil}
		if node != nil {
			edits[i].Content = node.State().Data
		}
	}
	return edits, nil
}

// rewrite gives the container its new bytes, and reads each part back from them.
func (p *proposal) rewrite(ctx context.Context, c *container, encoding string) error {
	p.warnings = append(p.warnings, c.inner.warnings...)
	p.notes = append(p.notes, c.inner.notes...)
	edits, err := c.edits()
	if err != nil {
		return err
	}
	data, err := c.Rewrite(ctx, c.file, edits)
	if err == nil && c.isDocument() {
		data, err = p.soundDocument(ctx, c, edits, data)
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
		if !edits[i].Delete {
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
