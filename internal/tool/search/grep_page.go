package search

import (
	"fmt"
	"io"
	"strings"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/search/outline"
)

// The values of grep's output.
const (
	asLines   = "lines"
	asGrouped = "grouped"
	asFiles   = "files"
	asCount   = "count"
	asMatches = "matches"
)

// Naming declarations may cost the parsing of this much of one file, and of a page's files.
const maxOutlinedFile, maxOutlinedPage = 1 << 20, 4 << 20

// grepPage lays matches out, within a budget.
type grepPage struct {
	budget   int
	output   string
	separate bool // put -- between lines that are not neighbours
	matches  []grepMatch
	out      strings.Builder

	// outline is that of the current file, named what was last named in it, and outlined the bytes parsed so far.
	outline  outline.Outline
	named    outline.Declaration
	outlined int
}

// add reports whether there was room for all of m. The first match is always
// taken, with less context if need be, so that paging gets somewhere.
func (p *grepPage) add(m grepMatch) bool {
	lead := p.lead(m)
	lines := lead + p.format(m)
	fits := p.out.Len()+len(lines) <= p.budget
	if !fits && len(p.matches) > 0 {
		return false
	}
	for len(lines) > p.budget && len(m.Before)+len(m.After) > 0 {
		keep := max(len(m.Before), len(m.After)) * 3 / 4
		m.Before, m.After = m.Before[max(len(m.Before)-keep, 0):], m.After[:min(len(m.After), keep)]
		lines = fmt.Sprintf("[context cut to %s to fit; use read for more]\n", text.Count(keep, "line")) + lead + p.format(m)
	}
	p.matches = append(p.matches, m)
	p.out.WriteString(lines)
	return fits
}

// lead returns what parts m from the match before it.
func (p *grepPage) lead(m grepMatch) string {
	var last grepMatch
	if len(p.matches) > 0 {
		last = p.matches[len(p.matches)-1]
	}
	newFile := last.Path != m.Path || last.Section != m.Section
	switch {
	case p.output == asGrouped && newFile:
		p.outline, p.named = p.outlineOf(m.abs), outline.Declaration{}
		return m.place() + "\n" + p.enclosing(m)
	case p.output == asGrouped:
		return p.enclosing(m)
	case p.output == asMatches && newFile:
		return m.place() + "\n"
	case p.separate && len(p.matches) > 0 && (newFile || last.Line+len(last.After)+1 < m.Line-len(m.Before)):
		return "--\n"
	}
	return ""
}

// enclosing names the declaration that holds m, unless it is named already or m shows its name.
func (p *grepPage) enclosing(m grepMatch) string {
	const longest = 100
	d, found := p.outline.Enclosing(m.Line)
	if !found || d == p.named {
		return ""
	}
	p.named = d
	if m.Line-len(m.Before) <= d.Line && d.Line <= m.Line+len(m.After) {
		return ""
	}
	return fmt.Sprintf("[%s %d-%d]\n", text.VisibleLine(text.Valid(text.Clip(d.FullName(), longest))), d.First, d.Last)
}

// outlineOf gives nothing for a file that is too large or cannot be read again: its matches stand without names.
func (p *grepPage) outlineOf(abs string) outline.Outline {
	parse := outline.Parser(abs)
	if parse == nil || p.outlined > maxOutlinedPage {
		return nil
	}
	file, err := volume.Open(abs)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > maxOutlinedFile {
		return nil
	}
	stored, err := io.ReadAll(io.LimitReader(file, maxOutlinedFile))
	if err != nil {
		return nil
	}
	p.outlined += len(stored)
	doc, err := text.Decode(stored, "")
	if err != nil {
		return nil
	}
	return parse(string(doc.Body))
}

func (p *grepPage) format(m grepMatch) string {
	switch p.output {
	case asFiles:
		return text.VisibleLine(m.Path) + "\n"
	case asCount:
		return fmt.Sprintf("%s:%d\n", text.VisibleLine(m.Path), m.Count)
	case asMatches:
		return m.matchedText()
	case asGrouped:
		return m.lines(func(number int, line, _ string) string { return text.Numbered(number, line) })
	}
	place := m.place()
	return m.lines(func(number int, line, mark string) string { return fmt.Sprint(place, mark, number, mark, line) })
}

func (m grepMatch) place() string {
	if m.Section == "" {
		return text.VisibleLine(m.Path)
	}
	return text.VisibleLine(m.Path + ":" + m.Section)
}

// lines shows the match and its context. The mark tells them apart, as grep does.
func (m grepMatch) lines(show func(number int, line, mark string) string) string {
	var out strings.Builder
	for i, line := range m.Before {
		out.WriteString(show(m.Line-len(m.Before)+i, line, "-") + "\n")
	}
	out.WriteString(show(m.Line, m.Text, ":"))
	if m.At != "" {
		fmt.Fprintf(&out, " [at :%s]", m.At)
	}
	out.WriteByte('\n')
	for i, line := range m.After {
		out.WriteString(show(m.Line+1+i, line, "-") + "\n")
	}
	return out.String()
}

func (m grepMatch) matchedText() string {
	parts := m.Parts
	if len(parts) == 0 {
		parts = []string{m.Text}
	}
	var out strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&out, "%d:%s\n", m.Line, part)
	}
	if m.partial {
		fmt.Fprintf(&out, "[line %d is very long; only :%s is covered]\n", m.Line, m.At)
	}
	return out.String()
}
