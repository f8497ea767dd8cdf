// Package notebook reads Jupyter notebooks as cells with their outputs, and
// changes a cell by splicing the JSON, so that all other bytes stay.
package notebook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

const (
	maxSize = 100 << 20
	// maxValues bounds the cells, and the outputs of one.
	maxValues = 100_000
	// maxShown bounds a cell's source, and its outputs.
	maxShown = 16 << 20
)

// Format is Jupyter notebooks, of version 4.
type Format struct{}

// StoredAsText implements [format.Textual].
func (Format) StoredAsText() {}

// Recognises implements [format.Format].
func (Format) Recognises(file format.File) bool { return file.Extension() == ".ipynb" && file.Size > 0 }

type notebook struct {
	text.Doc
	// parsable is Body as strict JSON.
	parsable []byte
	top      []value
	list     value
	cells    []value
	// minor is the version after "4.", and language that of the code cells.
	minor    int
	language string
}

type cell struct {
	Type    string   `json:"cell_type"`
	ID      string   `json:"id"`
	Source  lines    `json:"source"`
	Count   float64  `json:"execution_count"`
	Outputs []output `json:"outputs"`
	// Attachments are a Markdown cell's own images.
	Attachments map[string]json.RawMessage `json:"attachments"`
}

func parse(file format.File) (*notebook, error) {
	if file.Size > maxSize {
		return nil, fault.New(fault.TooLarge, "%s has %s, and the limit for a notebook is %s. Read its JSON with %[1]s:1-200.", file.Name, text.Size(file.Size), text.Size(maxSize))
	}
	raw := make([]byte, file.Size)
	if _, err := io.ReadFull(file.Reader(), raw); err != nil {
		return nil, err
	}
	doc, err := text.Decode(raw, "")
	if err != nil {
		return nil, fault.New(fault.Unsupported, "%s is named like a notebook, but it is not text. Read %[1]s:bytes=0-255 to see it.", file.Name)
	}
	parsable := asJSON(doc.Body)
	var head struct {
		Major    int `json:"nbformat"`
		Minor    int `json:"nbformat_minor"`
		Metadata struct {
			Kernel   struct{ Language string } `json:"kernelspec"`
			Language struct{ Name string }     `json:"language_info"`
		}
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(parsable, &head)); ok {
		return nil, notJSON(file, doc.Body, syntax)
	}
	n := &notebook{Doc: doc, parsable: parsable, minor: head.Minor, language: cmp.Or(head.Metadata.Language.Name, head.Metadata.Kernel.Language)}
	start := len(doc.Body) - len(bytes.TrimLeft(doc.Body, " \t\r\n"))
	n.top = children(n.parsable, value{Span: text.Span{Start: start, End: len(doc.Body)}})
	var ok bool
	n.list, ok = member(n.top, "cells")
	if ok && doc.Body[n.list.Start] == '[' {
		n.cells = children(n.parsable, n.list)
		if len(n.cells) > maxValues {
			return nil, fault.New(fault.TooLarge, "%s has more than %d cells, which is the limit. Read its JSON with %[1]s:1-200.", file.Name, maxValues)
		}
		return n, nil
	}
	if head.Major > 0 && head.Major < 4 {
		return nil, fault.New(fault.Unsupported, "%s is a notebook of version %d, and tend reads version 4. Convert it with `jupyter nbconvert --to notebook`, or read %[1]s:raw.", file.Name, head.Major)
	}
	return nil, fault.New(fault.Unsupported, "%s is named like a notebook, but it has no list of cells. Read %[1]s:raw to see its JSON.", file.Name)
}

func notJSON(file format.File, body []byte, syntax *json.SyntaxError) error {
	switch {
	case bytes.Contains(body, []byte("\n<<<<<<< ")):
		return fault.New(fault.Failed, "%s has unresolved merge conflicts, so it is not a valid notebook. Read %[1]s:conflicts, and resolve them with edit.", file.Name)
	case int(syntax.Offset) >= len(body):
		return fault.New(fault.Failed, "%s is cut off: its JSON does not end. Read %[1]s:raw to see what is left.", file.Name)
	}
	return fault.New(fault.Failed, "%s is not a valid notebook: line %d: %v. Read %[1]s:%[2]d- to see the JSON there.", file.Name, text.LineAt(body, int(syntax.Offset)), syntax)
}

// cell decodes the cell with a number. What has an unexpected type is left empty.
func (n *notebook) cell(number int) (c cell, revision string) {
	at := n.cells[number-1]
	_ = json.Unmarshal(n.parsable[at.Start:at.End], &c)
	return c, change.Digest(n.Body[at.Start:at.End])
}

// Read implements [format.Format].
func (Format) Read(ctx context.Context, file format.File, selector string, yield func(format.Section) bool) error {
	n, err := parse(file)
	if err != nil {
		return err
	}
	first, last, err := format.Range(file, selector, "cell", len(n.cells))
	if err == nil && len(n.cells) == 0 {
		yield(format.Section{Notes: []string{"the notebook has no cells"}})
	}
	for number := first; err == nil && number <= last; number++ {
		section := n.section(number)
		section.Onward, section.Alone = section.Name, selector != "" && !strings.Contains(selector, "-")
		if number < last {
			section.Onward += "-" + strconv.Itoa(last)
		}
		if selector == "" {
			section.Notes = append(section.Notes, "to change a cell, name it as "+file.Name+":cell=N; to add one, write :after=N or :after=N:markdown")
		}
		if !yield(section) {
			break
		}
		err = ctx.Err()
	}
	return err
}

// shownCell is cell without the members that are too large to show, which notes name.
func (n *notebook) shownCell(number int) (c cell, revision string, notes []string) {
	at := n.cells[number-1]
	targets := map[string]any{
		"cell_type": &c.Type, "source": &c.Source, "execution_count": &c.Count, "outputs": &c.Outputs, "attachments": &c.Attachments,
	}
	revision = change.Digest(n.Body[at.Start:at.End])
	for _, v := range children(n.parsable, at) {
		switch {
		case targets[v.key] == nil:
		case v.End-v.Start > maxShown || v.key != "source" && len(children(n.parsable, v)) > maxValues:
			notes = append(notes, fmt.Sprintf("left out, as over the limit of %s or %d items: the %s of cell %d", text.Size(maxShown), maxValues, v.key, number))
			if v.key == "source" {
				revision = "" // what was not seen may not be replaced
			}
		default:
			_ = json.Unmarshal(n.parsable[v.Start:v.End], targets[v.key])
		}
	}
	return c, revision, notes
}

func (n *notebook) section(number int) format.Section {
	c, revision, notes := n.shownCell(number)
	section := format.Section{Name: "cell=" + strconv.Itoa(number), Revision: revision, Notes: notes}
	var out strings.Builder
	fmt.Fprintf(&out, "## Cell %d (%s", number, text.VisibleLine(c.Type))
	if c.Count > 0 {
		fmt.Fprintf(&out, ", run %.0f", c.Count)
	}
	out.WriteString(")\n")
	language := c.Type
	if c.Type == "code" {
		language = n.language
	}
	out.WriteString(fenced(text.VisibleLine(language), string(c.Source)))
	if len(c.Attachments) > 0 {
		section.Notes = append(section.Notes, "images attached to Markdown cells are left out")
	}
	for _, o := range c.Outputs {
		out.WriteString(o.show(&section))
	}
	section.Text = out.String() + "\n"
	return section
}

// fenced returns a code block that nothing in the content can end.
func fenced(language, content string) string {
	longest, run := 2, 0
	for _, b := range []byte(content) {
		run++
		if b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	content = text.WholeLines(content)
	return fence + language + "\n" + content + fence + "\n"
}
