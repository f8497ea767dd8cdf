package mail

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"tend/internal/base/fault"
	"tend/internal/format/doc"
	"tend/internal/format/html"
)

// maxDepth is how many parts may lie one inside the other.
const maxDepth = 32

var (
	// preamble is a byte-order mark, blank lines, and the line that parts the messages of a mailbox.
	preamble  = regexp.MustCompile(`^\x{feff}?\s*(From [^\n]*\n)?`)
	firstLine = regexp.MustCompile(`^[!-9;-~]+:`)
	words     = mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
)

// Starts reports whether a file begins with a header.
func Starts(head []byte) bool { return firstLine.Match(head[len(preamble.Find(head)):]) }

// Open reads a message in the Internet's format.
func Open(r io.Reader) (doc.Document, error) {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(1024) // a shorter file gives what it has
	_, _ = buffered.Discard(len(preamble.Find(head)))
	m := &message{}
	err := m.readMessage(buffered, 0)
	switch _, explained := errors.AsType[*fault.Error](err); {
	case err == nil || explained:
		return m, err
	case len(m.headers) == 0 && len(m.bodies) == 0:
		return nil, doc.Damaged(err)
	}
	m.notes = append(m.notes, "the message is damaged or cut off, so parts of it may be missing")
	return m, nil
}

func (m *message) readMessage(r io.Reader, depth int) error {
	parsed, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	for _, name := range []string{"From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject"} {
		m.header(name, decodeWords(strings.Join(parsed.Header[name], ", ")))
	}
	return m.readPart(textproto.MIMEHeader(parsed.Header), parsed.Body, depth)
}

// decodeWords leaves a header in an unknown character set as it stands.
func decodeWords(value string) string {
	if decoded, err := words.DecodeHeader(value); err == nil {
		return decoded
	}
	return value
}

func (m *message) readPart(header textproto.MIMEHeader, body io.Reader, depth int) error {
	if depth > maxDepth {
		return fault.New(fault.TooLarge, "the message's parts are nested more than %d deep, which is the limit. Read it with :raw.", maxDepth)
	}
	// A header that is missing or malformed means plain text.
	mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	disposition, given, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	name := decodeWords(cmp.Or(given["filename"], parameters["name"]))
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	isText := slices.Contains([]string{"", "text/plain", "text/html"}, mediaType)
	switch {
	case strings.HasPrefix(mediaType, "multipart/"):
		return m.readParts(multipart.NewReader(body, parameters["boundary"]), mediaType == "multipart/alternative", depth+1)
	case mediaType == "message/rfc822":
		return m.readForwarded(body, depth+1)
	case !isText || name != "" || disposition == "attachment":
		m.attach(cmp.Or(name, "(unnamed "+mediaType+")"))
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(body, doc.MaxText+1))
	if len(data) > doc.MaxText {
		return doc.TooMuchText()
	}
	decoded := html.Decode(data, header.Get("Content-Type"))
	if mediaType == "text/html" {
		return cmp.Or(m.addHTML(decoded), err)
	}
	m.addText(decoded)
	return err
}

// readParts keeps, of alternatives, the last that has text: the one that a mail program shows.
func (m *message) readParts(parts *multipart.Reader, alternatives bool, depth int) error {
	first := len(m.bodies)
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { // a wrapped one means that the closing boundary is missing
			return nil
		}
		if err != nil {
			return err
		}
		before := len(m.bodies)
		if err := m.readPart(part.Header, part, depth); err != nil {
			return err
		}
		if alternatives && len(m.bodies) > before {
			m.bodies = slices.Delete(m.bodies, first, before)
		}
	}
}

func (m *message) readForwarded(body io.Reader, depth int) error {
	var inner message
	err := inner.readMessage(body, depth)
	var out doc.Markdown
	out.Heading(2, "Attached message")
	inner.write(&out)
	m.addText(out.String())
	return err
}
