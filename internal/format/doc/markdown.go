package doc

import (
	"fmt"
	"strings"

	"tend/internal/base/text"
)

// Markdown collects blocks. Text is not escaped, so that it can be searched
// for and quoted as the author wrote it.
type Markdown struct {
	out    strings.Builder
	inList bool
	// overflowed says that a table was too large to add.
	overflowed bool
}

func (m *Markdown) block(s string, item bool) {
	if m.Full() {
		return
	}
	if m.out.Len() > 0 && (!item || !m.inList) {
		m.out.WriteByte('\n')
	}
	m.out.WriteString(s)
	m.out.WriteByte('\n')
	m.inList = item
}

// Full reports whether the text has passed MaxText. Nothing more is added then.
func (m *Markdown) Full() bool { return m.overflowed || m.out.Len() > MaxText }

func (m *Markdown) String() string { return m.out.String() }

// Part returns what was collected.
func (m *Markdown) Part(omitted Omitted) (Part, error) {
	if m.Full() {
		return Part{}, TooMuchText()
	}
	return Part{Text: m.String(), Omitted: omitted}, nil
}

// Paragraph adds running text, or blocks that are Markdown already.
func (m *Markdown) Paragraph(s string) {
	if strings.TrimSpace(s) != "" {
		m.block(strings.TrimRight(strings.TrimLeft(s, "\n"), " \t\n"), false)
	}
}

// Heading adds a heading of a level from 1.
func (m *Markdown) Heading(level int, s string) {
	s = text.OneLine(s)
	if s != "" {
		m.block(strings.Repeat("#", min(max(level, 1), 6))+" "+s, false)
	}
}

// Item adds an entry of a list, at a depth from 0. With no label it continues the one before.
func (m *Markdown) Item(depth int, label, s string) {
	s = strings.TrimSpace(s)
	if s != "" {
		indent := strings.Repeat("    ", Level(depth))
		m.block(fmt.Sprintf("%s%1s %s", indent, label, strings.ReplaceAll(s, "\n", "\n  "+indent)), true)
	}
}

// HiddenShape adds the blocks of a shape that its slide does not show.
func (m *Markdown) HiddenShape(blocks string) {
	if blocks != "" {
		m.Paragraph("(hidden on the slide:)\n" + blocks)
	}
}

// Note adds the text that the mark [^name] stands for.
func (m *Markdown) Note(name, s string) { m.Item(0, "[^"+name+"]:", text.OneLine(s)) }

// Table collects rows of cells.
type Table struct {
	rows   []string
	widths []int
	width  int
	size   int
}

// Add appends a row, and reports whether there was room for it.
func (t *Table) Add(cells []string) bool {
	const overhead = 24
	if t.size > MaxText {
		return false
	}
	row := Row(cells)
	t.rows = append(t.rows, row)
	t.widths = append(t.widths, len(cells))
	t.width = max(t.width, len(cells))
	t.size += len(row) + overhead
	return true
}

// Table adds a table. Its first row is the header, as Markdown must have one.
func (m *Markdown) Table(t *Table) {
	m.overflowed = m.overflowed || t.size > MaxText
	if t.width == 0 || m.Full() {
		return
	}
	var out strings.Builder
	for i := 0; i < len(t.rows) && out.Len() <= MaxText; i++ {
		out.WriteString(strings.TrimSuffix(t.rows[i], "\n"))
		out.WriteString(strings.Repeat("  |", t.width-t.widths[i]))
		out.WriteByte('\n')
		if i == 0 {
			out.WriteString(Rule(t.width))
		}
	}
	m.Paragraph(out.String())
}

// Row returns one line of a table.
func Row(cells []string) string {
	var out strings.Builder
	for _, cell := range cells {
		cell = strings.TrimSpace(cell)
		if strings.ContainsAny(cell, "|\r\n") {
			lines := strings.FieldsFunc(cell, func(r rune) bool { return r == '\r' || r == '\n' })
			cell = strings.ReplaceAll(strings.Join(lines, "<br>"), "|", `\|`)
		}
		out.WriteString("| ")
		out.WriteString(cell)
		out.WriteByte(' ')
	}
	out.WriteString("|\n")
	return out.String()
}

// Rule returns the line below a table's header.
func Rule(width int) string { return strings.Repeat("| --- ", width) + "|\n" }

// Link returns text that points to an address outside the document.
func Link(label, address string) string {
	const longest = 8 << 10 // a document may repeat one address any number of times
	if address == "" || len(address) > longest || address[0] == '#' || strings.TrimSpace(label) == "" || Unmarked(label) == strings.TrimPrefix(address, "mailto:") {
		return label
	}
	return "[" + label + "](" + address + ")"
}

// Image counts an image as left out, and returns its description if it has one.
func (o Omitted) Image(description string) string {
	o["image"]++
	description = text.OneLine(description)
	if description == "" {
		return ""
	}
	return "[image: " + description + "]"
}

// Raised writes a raised number so that 10⁶ does not become 106. Other text stays as it is.
func Raised(s string) string {
	const plain = "0123456789+-"
	if strings.Trim(Unmarked(s), plain+"−, ") != "" {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r == '−' {
			r = '-'
		}
		if i := strings.IndexRune(plain, r); i >= 0 {
			return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")[i]
		}
		return r
	}, s)
}

// Struck marks text that is crossed out.
func Struck(s string) string {
	if s == "" {
		return ""
	}
	return "~~" + s + "~~"
}

// JoinStruck makes one stretch of neighbours that Struck marked.
func JoinStruck(s string) string { return strings.ReplaceAll(s, "~~~~", "") }
