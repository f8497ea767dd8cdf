package write

import (
	"io"
	"path/filepath"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/reference"
)

// names returns the old names of what moves, also as a keyboard types them.
func (m moves) names() *reference.Names {
	var names []string
	for from := range m {
		name := filepath.Base(from)
		names = append(names, name, workspace.Spelling(name, false))
	}
	return reference.NewNames(names)
}

// mayRefer reports whether a file is of a kind that holds references, or is text with one of the names.
func (p *proposal) mayRefer(abs string, names *reference.Names) bool {
	const largest = 8 << 20 // a larger text is data
	if reference.FinderFor(abs) != nil {
		return true
	}
	if !reference.MayMention(abs) || p.env.Files.IsPrivate(abs) {
		return false
	}
	file, err := volume.Open(abs)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > largest {
		return false
	}
	raw := make([]byte, min(info.Size(), text.SniffSize))
	if _, err := io.ReadFull(file, raw); err != nil {
		return false
	}
	if form, err := text.Detect(raw, ""); err != nil || form.IsBinary(raw) {
		return false
	}
	if info.Size() > text.SniffSize {
		raw = readWhole(abs)
	}
	doc, err := text.Decode(raw, "")
	return err == nil && len(names.Find(doc.Body)) > 0
}

// mentionCorrections is [proposal.corrections] for text of no known kind. A splice without
// text is a mention that breaks, and that only a person can rewrite.
func (p *proposal) mentionCorrections(abs string, mentions []reference.Mention, moved moves) []text.Splice {
	var splices []text.Splice
	for _, mention := range mentions {
		splice, leads := p.mentionCorrection(abs, mention, moved)
		if !leads {
			continue
		}
		for len(splices) > 0 && splices[len(splices)-1].End > splice.Start { // its folder moves too
			splices = splices[:len(splices)-1]
		}
		if splice.End > splice.Start {
			splices = append(splices, splice)
		}
	}
	return splices
}

// mentionCorrection takes the longest path that leads somewhere, from the file's folder or else from
// the project's. Its splice is empty if the path still holds.
func (p *proposal) mentionCorrection(abs string, mention reference.Mention, moved moves) (splice text.Splice, leads bool) {
	root := p.env.Files.Root
	for _, r := range mention {
		var path string
		switch written := filepath.FromSlash(r.Path); {
		case filepath.IsAbs(written) && p.referent(written, moved) != "",
			r.Path[0] != '/' && p.referent(filepath.Join(change.Parent(abs), written), moved) != "":
			path = p.corrected(r, abs, moved)
		case filepath.IsLocal(written) && workspace.Within(root, abs) && p.referent(filepath.Join(root, written), moved) != "":
			path = p.rebased(r.Path, root, root, moved)
		default:
			continue
		}
		if path == "" {
			return text.Splice{Span: text.Span{Start: r.Start, End: r.Start}}, true
		}
		return text.Splice{Span: r.Span, Text: r.Spell(path)}, true
	}
	return text.Splice{}, false
}
