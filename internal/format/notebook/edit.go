package notebook

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

// The depths of values in a notebook.
const listDepth, cellDepth, fieldDepth = 1, 2, 3

// place is a cell, or the number and type that a new one gets.
type place struct {
	number  int
	newType string
}

// place reads "cell=2", or "after=2" or "before=3", which may end in ":markdown" or ":raw".
func (n *notebook) place(file format.File, selector string) (place, error) {
	where, kind, typed := strings.Cut(selector, ":")
	key, digits, _ := strings.Cut(where, "=")
	number, err := strconv.Atoi(digits)
	if key == "after" {
		number++
	}
	exists := key == "cell" && number <= len(n.cells)
	switch {
	case err != nil || number < 1 || !slices.Contains([]string{"cell", "after", "before"}, key) || typed && (exists || !slices.Contains([]string{"code", "markdown", "raw"}, kind)):
		return place{}, fault.New(fault.Invalid, "%q names no cell to change. Use :cell=2 for that cell, and :after=2 or :after=2:markdown for a new one; :after=0 is the top.", text.Clip(selector, 80))
	case number > len(n.cells)+1:
		return place{}, fault.New(fault.NotFound, "%s has only %s. Write %[1]s:after=%[3]d to add one at the end.", file.Name, text.Count(len(n.cells), "cell"), len(n.cells))
	case exists:
		return place{number: number}, nil
	}
	return place{number, cmp.Or(kind, "code")}, nil
}

// Part implements [format.Editor].
func (Format) Part(_ context.Context, file format.File, selector string) (format.Part, error) {
	n, err := parse(file)
	if err != nil {
		return format.Part{}, err
	}
	at, err := n.place(file, selector)
	name := "cell=" + strconv.Itoa(at.number)
	if err != nil || at.newType != "" {
		return format.Part{Name: selector, Becomes: name}, err
	}
	c, revision := n.cell(at.number)
	return format.Part{Name: name, Content: []byte(c.Source), Revision: revision}, nil
}

// Rewrite implements [format.Editor].
func (Format) Rewrite(_ context.Context, file format.File, edits []format.Edit) ([]byte, error) {
	n, err := parse(file)
	if err != nil {
		return nil, err
	}
	s := styleOf(n.Body, n.top)
	cells := make([][]string, len(n.cells)+1)
	for i, c := range n.cells {
		cells[i] = []string{n.raw(c)}
	}
	for _, edit := range edits {
		at, err := n.place(file, edit.Name)
		if err != nil {
			return nil, err
		}
		switch slot := &cells[at.number-1]; {
		case edit.Delete:
			*slot = nil
		case at.newType != "":
			*slot = slices.Insert(*slot, 0, n.newCell(s, at.newType, string(edit.Content)))
		default:
			*slot = []string{n.replaced(s, at.number, string(edit.Content))}
		}
	}
	list := n.relist(s, n.list, slices.Concat(cells...), listDepth)
	return n.Form.Encode(slices.Concat(n.Body[:n.list.Start], []byte(list), n.Body[n.list.End:]))
}

func (n *notebook) raw(v value) string { return string(n.Body[v.Start:v.End]) }

// relist writes an array anew, with the white space that it had.
func (n *notebook) relist(s style, array value, items []string, depth int) string {
	old := children(n.parsable, array)
	if len(old) == 0 || len(items) == 0 {
		return s.list("[", items, "]", depth)
	}
	open := string(n.Body[array.Start:old[0].Start])
	separator := "," + cmp.Or(open[1:], s.afterComma)
	var out strings.Builder
	out.WriteString(open + items[0])
	for i := 1; i < len(items); i++ {
		if i < len(old) {
			separator = string(n.Body[old[i-1].End:old[i].Start])
		}
		out.WriteString(separator + items[i])
	}
	return out.String() + string(n.Body[old[len(old)-1].End:array.End])
}

// replaced returns a cell with a new source, and without the outputs of its old one.
func (n *notebook) replaced(s style, number int, source string) string {
	whole := n.cells[number-1]
	if c, _ := n.cell(number); string(c.Source) == source {
		return n.raw(whole)
	}
	var out strings.Builder
	at := whole.Start
	for _, field := range children(n.parsable, whole) {
		updated := n.raw(field)
		switch {
		case field.key == "source":
			updated = n.source(s, field, source)
		case field.key == "execution_count":
			updated = "null"
		case field.key == "outputs" && len(children(n.parsable, field)) > 0:
			updated = "[]"
		}
		out.WriteString(string(n.Body[at:field.Start]) + updated)
		at = field.End
	}
	return out.String() + string(n.Body[at:whole.End])
}

// source writes a source in the form that the old one had. A line that stays keeps its escapes.
func (n *notebook) source(s style, old value, source string) string {
	if n.Body[old.Start] == '"' {
		return s.quote(source)
	}
	written := map[string][]string{}
	for _, v := range children(n.parsable, old) {
		var line string
		if json.Unmarshal(n.Body[v.Start:v.End], &line) == nil {
			written[line] = append(written[line], n.raw(v))
		}
	}
	items := text.Lines(source)
	for i, line := range items {
		items[i] = s.quote(line)
		if len(written[line]) > 0 {
			items[i], written[line] = written[line][0], written[line][1:]
		}
	}
	return n.relist(s, old, items, fieldDepth)
}

func (n *notebook) newCell(s style, kind, source string) string {
	const firstWithIDs = 5
	items := text.Lines(source)
	for i, line := range items {
		items[i] = s.quote(line)
	}
	var fields []string
	add := func(wanted bool, key, value string) {
		if wanted {
			fields = append(fields, `"`+key+`"`+s.colon+value)
		}
	}
	add(true, "cell_type", s.quote(kind))
	add(kind == "code", "execution_count", "null")
	// The id is the same in a dry run, and differs from all that the notebook has had.
	add(n.minor >= firstWithIDs, "id", s.quote(change.Tag(change.Digest(slices.Concat(n.Body, []byte(source))))))
	add(true, "metadata", "{}")
	add(kind == "code", "outputs", "[]")
	add(true, "source", s.list("[", items, "]", fieldDepth))
	return s.list("{", fields, "}", cellDepth)
}
