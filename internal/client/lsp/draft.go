package lsp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// plan turns a server's edit into file changes. Positions are good only for the
// text that the server had, so it asks again if that may not be what was read.
func (s *Server) plan(ctx context.Context, view *workspace.View, ask func() (workspaceEdit, error)) (change.Plan, error) {
	const attempts = 3
	for range attempts {
		edit, err := ask()
		if err != nil {
			return change.Plan{}, err
		}
		d := &drafting{Draft: change.NewDraft(view.Name), server: s, view: view, edited: map[*change.Node]step{}}
		for _, step := range edit.steps() {
			if err = d.take(step); err != nil {
				break
			}
		}
		if changed, err := s.sync(ctx); err != nil {
			return change.Plan{}, err
		} else if changed || d.askAgain {
			continue
		}
		if err != nil {
			return change.Plan{}, err
		}
		if caveat := s.Caveat(); caveat != "" {
			d.warnings = append(d.warnings, caveat)
		}
		items, err := d.Items()
		return change.Plan{Items: items, Warnings: d.warnings}, err
	}
	return change.Plan{}, fault.New(fault.Failed, "files kept changing while %s worked, so nothing was changed. Try again when they are still.", s.Name)
}

// drafting is a server's edit on its way to becoming a plan.
type drafting struct {
	*change.Draft
	server   *Server
	view     *workspace.View
	warnings []string
	askAgain bool
	// edited holds the last step that edited each file.
	edited map[*change.Node]step
}

// find applies the path rules, and returns what the draft has there.
func (d *drafting) find(file uri) (string, *change.Node, error) {
	path := file.path()
	if path == "" || fault.Is(d.view.Check(path, workspace.Change), fault.OutsideRoot) {
		return "", nil, fault.New(fault.OutsideRoot, "%s would also change a file outside the roots, so nothing was changed. The user can add a folder with --root.", d.server.Name)
	}
	if err := d.view.Check(path, workspace.Read|workspace.Change); err != nil {
		return "", nil, err
	}
	node, err := d.Find(path)
	return path, node, err
}

func (d *drafting) take(s step) error {
	path, node, err := d.find(cmp.Or(s.Document.URI, s.OldURI, s.URI))
	switch {
	case err != nil:
		return err
	case s.Kind == "create":
		return d.put(s, s.URI, change.NewFile(nil, ""))
	case node == nil && s.Options.IgnoreIfNotExists:
		return nil
	case node == nil:
		return fault.New(fault.NotFound, "%s wants to change %s, which does not exist. Use the lsp tool's restart, and try again.", d.server.Name, d.view.Name(path))
	case s.Kind == "rename":
		return d.put(s, s.NewURI, node)
	case s.Kind == "delete":
		d.Detach(node)
		return nil
	}
	// Through a link, a server knows one file under two names.
	if last, again := d.edited[node]; again && last.Document.URI != s.Document.URI && last.Document.URI.path() == path {
		if slices.Equal(last.Edits, s.Edits) {
			return nil
		}
		return fault.New(fault.Conflict, "%s has two different edits for %s, which a link also leads to, so nothing was changed. Use edit.", d.server.Name, d.view.Name(path))
	}
	d.edited[node] = s
	if err := d.edit(path, node, s.Edits); err != nil {
		return fmt.Errorf("%s: %w", d.view.Name(path), err)
	}
	return nil
}

// put never replaces a file, whatever the server allows: it may not know what is there.
func (d *drafting) put(s step, to uri, node *change.Node) error {
	path, taken, err := d.find(to)
	switch {
	case err != nil || taken != nil && s.Options.IgnoreIfExists && !s.Options.Overwrite:
		return err
	case taken != nil:
		return fault.New(fault.Exists, "%s would replace %s, so nothing was changed. Move that away first.", d.server.Name, d.view.Name(path))
	case s.Kind == "rename":
		d.Detach(node)
	}
	return d.Put(path, node)
}

func (d *drafting) edit(path string, node *change.Node, edits []textEdit) error {
	if node.State().Kind != change.File {
		return fault.New(fault.Unsupported, "it is not a regular file, so the server's edit cannot be made.")
	}
	untouched := node.Origin() == path && node.State().Data == nil
	raw, err := d.Content(node)
	if err != nil {
		return err
	}
	content, err := decode(raw)
	if err != nil {
		return err
	}
	if _, watched := d.server.stamps[path]; untouched && d.server.opened[path] == nil && d.server.handles(path) && (!watched || !content.isPlain()) {
		d.askAgain = true
		_, err := d.server.open(path)
		return err
	}
	edited, err := content.edited(edits)
	if err != nil || bytes.Equal(edited, raw) {
		return err
	}
	if untouched && node.State().Mode&0o222 == 0 {
		d.warnings = append(d.warnings, d.view.Name(path)+" is marked read-only")
	}
	if links := node.State().Links; untouched && links > 1 {
		d.warnings = append(d.warnings, d.view.Name(path)+" has "+text.Count(links-1, "other hard link")+", which will change too")
	}
	node.SetContent(edited, "")
	return nil
}
