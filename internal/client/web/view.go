package web

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/html"
)

// maxConverted is the size of the largest page that is converted, or JSON that is indented.
const maxConverted = 16 << 20

// Form is how much is done to a download.
type Form int

// The forms. They differ only for HTML and JSON.
const (
	// Readable is a page's main text as Markdown, and Whole all of its text.
	Readable Form = iota
	Whole
	// Source is as it was served.
	Source
)

// View is a download as it is read. Text that declares its charset is in UTF-8.
type View struct {
	Content   []byte
	MediaType string
	Notes     []string
}

// View returns the download in a form.
func (d *Download) View(form Form) (View, error) {
	mediaType, parameters, _ := mime.ParseMediaType(d.ContentType) // a bad one is as good as none
	sniffed, _, _ := strings.Cut(http.DetectContentType(d.Body), ";")
	view := View{Content: d.Body, MediaType: mediaType}
	// Servers put their default charset, or even text/html, on anything.
	if mediaType == "" || !strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream" {
		view.MediaType = sniffed
	}
	if view.MediaType == "text/html" || view.MediaType == "application/xhtml+xml" {
		return d.page(form)
	}
	encoding, name := charset.Lookup(parameters["charset"])
	if isText := strings.HasPrefix(sniffed, "text/") || strings.HasPrefix(name, "utf-16"); isText && encoding != nil && name != "utf-8" {
		view.Content = []byte(html.Decode(d.Body, d.ContentType))
	}
	if strings.HasSuffix(view.MediaType, "json") && form != Source {
		view.indent()
	}
	return view, nil
}

func (d *Download) page(form Form) (View, error) {
	source := html.Decode(d.Body, d.ContentType)
	if form == Source || len(source) > maxConverted {
		view := View{Content: []byte(source), MediaType: format.Converted}
		if form != Source {
			view.Notes = []string{"this is the source, as a page over " + text.Size(maxConverted) + " is not converted"}
		}
		return view, nil
	}
	page, err := html.Convert(source, html.Options{Address: d.Address, Readable: form == Readable})
	view := View{Content: []byte(page.Markdown), MediaType: format.Converted}
	const sparse = 100
	switch {
	case page.Reduced:
		view.Notes = []string{"the main text only; add :full for the whole page"}
	case len(page.Markdown) < len(page.Title)+sparse && strings.Contains(source, "<script") && strings.Contains(source, "src="):
		view.Notes = []string{"scripts were not run; if text is missing, open the page with browser_tab"}
	}
	return view, err
}

// indent gives JSON that came on one line some lines to page by. Numbers and the order of keys stay.
func (v *View) indent() {
	const short = 200
	compact := bytes.TrimSpace(bytes.TrimPrefix(v.Content, []byte("\ufeff")))
	if len(compact) <= short || len(compact) > maxConverted || bytes.IndexByte(compact, '\n') >= 0 || indentation(compact) > MaxSize {
		return
	}
	var indented bytes.Buffer
	if json.Indent(&indented, compact, "", " ") == nil {
		v.Content = append(indented.Bytes(), '\n')
	}
}

// indentation returns about how many spaces indenting would add, which deep nesting makes vast.
func indentation(compact []byte) (spaces int) {
	depth, quoted := 0, false
	for i := 0; i < len(compact) && spaces <= MaxSize; i++ {
		switch b := compact[i]; {
		case b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '[' || b == '{':
			depth, spaces = depth+1, spaces+2*depth
		case b == ']' || b == '}':
			depth--
		case b == ',':
			spaces += depth
		}
	}
	return spaces
}
