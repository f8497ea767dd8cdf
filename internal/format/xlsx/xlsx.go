// Package xlsx reads an Excel workbook as Markdown tables, with numbers and
// dates as they are displayed. Sheets and their strings are streamed, so the
// first rows of a large one cost no more than those of a small one. It also
// changes cells, and makes a workbook from CSV.
package xlsx

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/format/xlsx/display"
)

// maxShared bounds the table of strings in memory.
const maxShared = 96 << 20

// textFormat is the built-in format under which all that is typed stays text.
const textFormat = 49

type workbook struct {
	files *office.Package
	links office.Relations
	tabs  []*office.Node
	// formats and their codes are by a cell's style.
	formats []display.Format
	codes   []string
	// defined are the names that formulas may use, in upper case.
	defined  map[string]bool
	date1904 bool
	// uncalculated is set by programs that save 0 as the result of every formula.
	uncalculated bool

	shared     []string
	sharedSize int
	moreShared *office.Stream
	open       *sheet
}

// Open takes the package and the name of its main entry.
func Open(files *office.Package, main string) (doc.Document, error) {
	w, err := open(files, main)
	if err != nil {
		return nil, err
	}
	return w, nil
}

func open(files *office.Package, main string) (*workbook, error) {
	root, err := files.Tree(main)
	if err != nil {
		return nil, err
	}
	w := &workbook{files: files, tabs: root.Child("sheets").All("sheet"), date1904: root.Child("workbookPr").Is("date1904")}
	w.uncalculated = root.Child("calcPr").Is("fullCalcOnLoad")
	w.defined = map[string]bool{}
	for _, name := range root.All("definedName") {
		w.defined[strings.ToUpper(name.Attr("name"))] = true
	}
	w.links, err = files.Relations(main)
	if err != nil {
		return nil, err
	}
	if err := w.readFormats(w.links.Target("styles")); err != nil {
		return nil, err
	}
	if entry := w.links.Target("sharedStrings"); files.Has(entry) {
		w.moreShared, err = files.Stream(entry)
	}
	return w, err
}

// readFormats streams the styles, of which an old workbook may have gathered very many.
func (w *workbook) readFormats(entry string) error {
	if !w.files.Has(entry) {
		return nil
	}
	const mostFormats = 2000 // Excel takes some 250
	own, parsed := map[int]string{}, map[int]display.Format{}
	var ids []int
	err := w.files.Walk(entry, func(stream *office.Stream, group *office.Node) error {
		return stream.Inside(func(n *office.Node) error {
			if group.Name == "cellXfs" {
				ids = append(ids, n.Int("numFmtId", 0))
			} else if len(own) < mostFormats {
				own[n.Int("numFmtId", 0)] = n.Attr("formatCode")
			}
			return nil
		}, "numFmt", "xf")
	}, "numFmts", "cellXfs")
	const mostStyles = 1 << 20 // Excel takes 65,490
	for _, id := range ids[:min(len(ids), mostStyles)] {
		code := cmp.Or(own[id], display.BuiltIn(id))
		if parsed[id] == nil && code != "" {
			parsed[id] = display.Parse(code)
		}
		w.formats = append(w.formats, parsed[id])
		if id == textFormat {
			code = "@"
		}
		w.codes = append(w.codes, code)
	}
	return err
}

func (w *workbook) Parts() (string, []string) {
	names := make([]string, len(w.tabs))
	for i, tab := range w.tabs {
		names[i] = cmp.Or(tab.Attr("name"), strconv.Itoa(i+1))
	}
	return "sheet", names
}

func (w *workbook) Close() {
	if w.moreShared != nil {
		w.moreShared.Close()
	}
	if w.open != nil {
		w.open.rows.Close()
	}
}

// sharedString reads the table of strings only as far as it is needed.
func (w *workbook) sharedString(value string) (string, error) {
	const overhead = 32
	index, err := strconv.Atoi(value)
	for err == nil && w.moreShared != nil && index >= len(w.shared) {
		n, err := w.moreShared.Next("si")
		if err != nil {
			return "", err
		}
		if n == nil {
			break
		}
		w.shared = append(w.shared, richText(n))
		w.sharedSize += len(w.shared[len(w.shared)-1]) + overhead
		if w.sharedSize > maxShared {
			return "", fault.New(fault.TooLarge, "the workbook's table of strings is over the limit of %s. Split it into smaller files.", text.Size(maxShared))
		}
	}
	if err != nil || index < 0 || index >= len(w.shared) {
		return "", doc.Damaged("a cell's text is missing")
	}
	return w.shared[index], nil
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

// richText joins the runs of a string, without its phonetic guide.
func richText(n *office.Node) string {
	var joined strings.Builder
	for _, child := range n.Content() {
		switch child.Name {
		case "t":
			joined.WriteString(child.Text())
		case "r":
			joined.WriteString(child.Child("t").Text())
		}
	}
	return unescaped(joined.String())
}

// unescaped restores the characters that XML cannot hold.
func unescaped(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	return escape().ReplaceAllStringFunc(s, func(escaped string) string {
		code, _ := strconv.ParseUint(escaped[2:6], 16, 16)
		return string(rune(code))
	})
}
