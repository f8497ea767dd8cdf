package read

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/search/outline"
)

const (
	maxOutlined = 8 << 20
	mostNear    = 8
	// outlineShare is the part of a page that the outline of a long file may take.
	outlineShare = 8
)

func (s *source) outline() (outline.Outline, error) {
	parse := outline.Parser(s.name)
	if parse == nil || s.binary {
		return nil, fault.New(fault.Unsupported, "%s has no outline: only %s have. Use grep, or read a range of lines.", s.name, outline.Languages)
	}
	if s.size > maxOutlined {
		return nil, fault.New(fault.TooLarge, "%s has %s, and the limit for an outline is %s. Use grep, or read a range of lines.", s.name, text.Size(s.size), text.Size(maxOutlined))
	}
	content, err := io.ReadAll(s.text())
	if err != nil {
		return nil, err
	}
	return parse(string(content)), nil
}

// outlinePage lists the declarations that start in the selected lines.
func (s *source) outlinePage(part selector, budget int) (page, error) {
	all, err := s.outline()
	if err != nil {
		return page{}, err
	}
	var p page
	var out strings.Builder
	count, previous := 0, 0
	for _, d := range all {
		if len(part.among([]extent{{d.First, d.First}})) == 0 {
			continue
		}
		line := outlineLine(d)
		if count > 0 && (out.Len()+len(line) > budget || count == part.limit) {
			if d.First == previous { // so that paging gets somewhere
				p.remark = fmt.Sprintf("line %d has more declarations", previous)
				previous++
			}
			p.next = part.from(max(d.First, previous))
			break
		}
		out.WriteString(line)
		count++
		previous = d.First
	}
	p.text = out.String()
	if count == 0 {
		p.remark = "no declarations"
	}
	return p, nil
}

func outlineLine(d outline.Declaration) string {
	const longest = 100
	lines := fmt.Sprint(d.First)
	if d.Last > d.First {
		lines = extent{d.First, d.Last}.String()
	}
	return strings.Repeat(" ", d.Depth) + lines + " " + text.VisibleLine(text.Valid(text.Clip(d.Label(), longest))) + "\n"
}

// symbolPage shows declarations whole. It reads on by their lines.
func (s *source) symbolPage(part selector, budget int) (page, error) {
	all, err := s.outline()
	if err != nil {
		return page{}, err
	}
	found, unknown := lookUp(all, part.symbols)
	var remark string
	if len(unknown) > 0 {
		remark = fmt.Sprintf("nothing is named %s", text.VisibleLine(text.Clip(strings.Join(unknown, ", "), 200)))
		if near := all.Near(text.Head(unknown[0], 200), mostNear); len(near) > 0 {
			remark += "; the nearest are " + text.VisibleLine(text.Valid(text.Clip(strings.Join(near, ", "), 400)))
		}
	}
	if len(found) == 0 {
		return page{}, fault.New(fault.NotFound, "in %s, %s. Read :outline for all names.", s.name, remark)
	}
	extents := make([]extent, len(found))
	for i, d := range found {
		extents[i] = extent{d.First, d.Last}
	}
	part.lines, part.symbols = merged(extents), ""
	p, err := s.linePage(part, part.lines, max(budget-len(remark), budget/2))
	p.remark = strings.Trim(p.remark+"; "+remark, "; ")
	return p, err
}

// lookUp takes names that commas separate, or one that has commas, as a heading may.
func lookUp(all outline.Outline, names string) (found outline.Outline, unknown []string) {
	if whole := all.Named(names); whole != nil {
		return whole, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		named := all.Named(name)
		if named == nil && name != "" {
			unknown = append(unknown, name)
		}
		found = append(found, named...)
	}
	return found, unknown
}

// firstPage shows the start of a file and, if there is more, the outline of the rest.
func (s *source) firstPage(budget int) (page, error) {
	whole := []extent{{1, toEnd}}
	p, err := s.linePage(selector{}, whole, budget)
	if err != nil || p.next == nil || p.next.bytes != nil {
		return p, err
	}
	all, _ := s.outline() // a file without one is read all the same
	if len(all) == 0 {
		return p, nil
	}
	room := budget / outlineShare
	short, err := s.linePage(selector{}, whole, budget-room)
	if err != nil || short.next == nil || short.next.bytes != nil {
		return p, err
	}
	rest := slices.DeleteFunc(all, func(d outline.Declaration) bool { return d.Last < short.next.lines[0].first })
	if len(rest) == 0 {
		return p, nil
	}
	short.text += outlineWithin(rest, room)
	return short, nil
}

// outlineWithin leaves out the innermost declarations, and then the last, until the rest fit.
func outlineWithin(all outline.Outline, room int) string {
	title := "[outline of the rest]\n"
	deepest := slices.MaxFunc(all, func(a, b outline.Declaration) int { return a.Depth - b.Depth }).Depth
	var lines strings.Builder
	for depth := deepest; depth >= 0; depth-- {
		lines.Reset()
		for _, d := range all {
			if d.Depth <= depth && lines.Len() <= room {
				lines.WriteString(outlineLine(d))
			}
		}
		if len(title)+lines.Len() <= room {
			break
		}
		title = "[part of the outline; :outline has all]\n"
	}
	fits := text.Head(title+lines.String(), room)
	return fits[:strings.LastIndexByte(fits, '\n')+1]
}
