package write

import (
	"cmp"
	"fmt"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

// textFile is an existing file that is open for editing.
type textFile struct {
	text.Doc
	path     workspace.Path
	node     *change.Node
	encoding string
}

// open reads the claimed file, checks the claim and decodes the file.
func (p *proposal) open(file textTarget, encoding string) (*textFile, error) {
	claim := file.Claim
	node, raw, err := p.load(claim)
	if refusal := refuseNonText(file.contentName, raw); refusal != nil { // no revision would help, so this comes first
		err = fmt.Errorf("%s: %w", claim.Path.Name, refusal)
	}
	if err != nil {
		return nil, err
	}
	doc, err := text.Decode(raw, encoding)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", claim.Path.Name, err)
	}
	return &textFile{Doc: doc, path: claim.Path, node: node, encoding: encoding}, nil
}

// load reads the claimed file and checks the claim. The caller has checked that it may be read.
func (p *proposal) load(claim revision.Claim) (*change.Node, []byte, error) {
	node, err := p.Find(claim.Path.Abs)
	if err != nil {
		return nil, nil, err
	}
	if node == nil || node.State().Kind != change.File {
		if claim.Path.Info == nil && claim.Named != "" {
			err = p.env.Revisions.Check(p.Draft, claim)
		}
		if err = cmp.Or(err, claim.Path.MustBeFile()); err != nil {
			return nil, nil, err
		}
		return nil, nil, workspace.Missing(claim.Path)
	}
	raw, err := p.Content(node)
	if err == nil {
		err = p.env.Revisions.Check(p.Draft, claim)
	}
	return node, raw, err
}

// save gives the file the text that is now in its Body.
func (p *proposal) save(file *textFile) error {
	data, err := file.Form.Encode(file.Body)
	if err != nil {
		return fmt.Errorf("%s: %w", file.path.Name, err)
	}
	return p.setContent(file.path, file.node, data, file.encoding)
}

func (p *proposal) setContent(path workspace.Path, node *change.Node, data []byte, encoding string) error {
	if err := checkSize(path, data); err != nil {
		return err
	}
	if node.State().Mode&0o222 == 0 {
		p.warn("%s is marked read-only", path.Name)
	}
	if links := node.State().Links; links > 1 {
		p.warn("%s has %s, which will change too", path.Name, text.Count(links-1, "other hard link"))
	}
	node.SetContent(data, encoding)
	return nil
}

// checkGrowth refuses splices whose outcome would be too large, before it is built.
func checkGrowth(file *textFile, splices []text.Splice) error {
	size := len(file.Body)
	for _, splice := range splices {
		size += len(splice.Text) - (splice.End - splice.Start)
	}
	return checkLength(file.path, size)
}

func checkSize(path workspace.Path, data []byte) error { return checkLength(path, len(data)) }

func checkLength(path workspace.Path, size int) error {
	if size > change.MaxEditable {
		return fault.New(fault.TooLarge, "%s would be %s, and tools write at most %s. Split it, or use a command.", path.Name, text.Size(int64(size)), text.Size(change.MaxEditable))
	}
	return nil
}
