package pdf

import (
	"math"
	"unicode"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"tend/internal/base/fault"
	"tend/internal/format/doc"
)

const (
	maxCharacters = 250_000
	// pdfium gives one of these for a hyphen at the end of a line, and no line break after it.
	endHyphen, endHyphenToo = 2, 0xfffe
)

// box is where text lies for someone who holds it upright. y grows downwards.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }

func (b box) with(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

func (b box) turned(turns int) box {
	for range turns {
		b = box{b.top, -b.right, b.bottom, -b.left}
	}
	return b
}

func (b box) sameRow(o box) bool {
	return min(b.bottom, o.bottom)-max(b.top, o.top) >= min(b.height(), o.height())/2
}

// apart reports whether there is more than a space between two boxes in a row.
func (b box) apart(o box) bool {
	return b.gap(o) > 0.8*max(b.height(), o.height())
}

func (b box) gap(o box) float64 { return max(o.left-b.right, b.left-o.right) }

// piece is words in a row with no wide gap: a line of one column, or of one cell.
type piece struct {
	box
	text string
	// turns is how many quarter turns the text is written at.
	turns int
}

// pieces returns a page's text in the order in which it is drawn.
func (d *Document) pieces(page requests.Page, omitted doc.Omitted) ([]piece, error) {
	loaded, err := d.pdfium.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	t := &textPage{Document: d, handle: loaded.TextPage}
	defer func() { _, _ = d.pdfium.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.handle}) }()
	count, err := d.pdfium.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	if err != nil {
		return nil, err
	}
	if count.Count > maxCharacters {
		return nil, fault.New(fault.TooLarge, "a page of the PDF is over the limit of %d characters. Select other pages.", maxCharacters)
	}
	for i := range count.Count {
		code, err := d.pdfium.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.handle, Index: i})
		if err != nil {
			return nil, err
		}
		switch r := rune(code.Unicode); {
		case r == endHyphen || r == endHyphenToo || r == '\u00ad':
			t.add('-', i)
			t.inLine = r == '\u00ad'
		case r == '\n':
			t.inLine, t.spaced = false, false
		case unicode.IsSpace(r):
			t.spaced = true
		case unicode.IsControl(r):
			omitted["unreadable symbol"]++
		default:
			t.add(r, i)
		}
	}
	return piecesOf(t.lines), nil
}

// textPage gathers characters into lines.
type textPage struct {
	*Document
	handle references.FPDF_TEXTPAGE
	lines  []line

	// inLine says that the last line goes on, and spaced that a space is waiting.
	inLine, spaced bool
	turns          int
}

func (t *textPage) add(r rune, index int) {
	if !t.inLine {
		if angle, err := t.pdfium.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: t.handle, Index: index}); err == nil {
			t.turns = int(math.Round(float64(angle.CharAngle)/(math.Pi/2))) & 3
		}
		t.lines, t.inLine = append(t.lines, nil), true
	}
	last := &t.lines[len(t.lines)-1]
	*last, t.spaced = append(*last, character{t.boxOf(index), r, t.turns, t.spaced}), false
}

func (t *textPage) boxOf(index int) box {
	found, err := t.pdfium.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: index})
	if err != nil {
		return box{}
	}
	return box{float64(found.Rect.Left), -float64(found.Rect.Top), float64(found.Rect.Right), -float64(found.Rect.Bottom)}
}
