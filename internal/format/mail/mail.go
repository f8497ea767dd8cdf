// Package mail reads a saved e-mail, as .eml or as Outlook's .msg: its headers,
// its text, and the names of its attachments.
package mail

import (
	"strings"

	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/html"
)

// message is an open e-mail.
type message struct {
	headers, bodies, attachments []string
	notes                        []string
}

func (m *message) header(name, value string) {
	if line := text.OneLine(value); line != "" {
		m.headers = append(m.headers, name+": "+line)
	}
}

func (m *message) attach(name string) { m.attachments = append(m.attachments, text.OneLine(name)) }

func (m *message) addText(body string) {
	if strings.TrimSpace(body) != "" {
		m.bodies = append(m.bodies, text.WithEnding(body, text.LF))
	}
}

func (m *message) addHTML(source string) error {
	page, err := html.Convert(source, html.Options{})
	m.addText(page.Markdown)
	return err
}

func (*message) Parts() (string, []string) { return "", []string{""} }

func (*message) Close() {}

func (m *message) Read(int) (doc.Part, error) {
	var out doc.Markdown
	m.write(&out)
	part, err := out.Part(doc.Omitted{"attached file": len(m.attachments)})
	part.Notes = append(part.Notes, m.notes...)
	return part, err
}

func (m *message) write(out *doc.Markdown) {
	lines := m.headers
	for _, name := range m.attachments {
		lines = append(lines, "Attachment: "+name)
	}
	out.Paragraph(strings.Join(lines, "\n"))
	for _, body := range m.bodies {
		out.Paragraph(body)
	}
}
