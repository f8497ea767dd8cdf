package pdf

import (
	"cmp"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"tend/internal/base/text"
	"tend/internal/format/doc"
)

const (
	// maxObjects bounds the look at a drawing of very many strokes.
	maxObjects = 2000
	// stampSize is more text than the stamp or page number that a scanner adds.
	stampSize = 200
)

// survey counts a page's images, and reports whether they hold what the page says.
func (d *Document) survey(page requests.Page, textSize int, omitted doc.Omitted) (scanned bool) {
	count, err := d.pdfium.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return false
	}
	var covered float64
	left := maxObjects
	for i := 0; i < count.Count && left > 0; i++ {
		object, err := d.pdfium.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			break
		}
		if n := d.images(object.PageObject, &left); n > 0 {
			omitted["image"] += n
			if b, err := d.pdfium.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil {
				covered += float64((b.Right - b.Left) * (b.Top - b.Bottom))
			}
		}
	}
	size, err := d.pdfium.GetPageSize(&requests.GetPageSize{Page: page})
	return textSize == 0 && count.Count > 0 || err == nil && textSize < stampSize && covered > size.Width*size.Height/2
}

// images counts those of an object, which may be a group.
func (d *Document) images(object references.FPDF_PAGEOBJECT, left *int) int {
	*left--
	kind, err := d.pdfium.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	switch {
	case err == nil && kind.Type == enums.FPDF_PAGEOBJ_IMAGE:
		return 1
	case err != nil || kind.Type != enums.FPDF_PAGEOBJ_FORM:
		return 0
	}
	n := 0
	for i := uint64(0); *left > 0; i++ {
		inner, err := d.pdfium.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: i})
		if err != nil {
			break
		}
		n += d.images(inner.PageObject, left)
	}
	return n
}

// annotations lists comments and the values of form fields, which are no part of a page's text.
func (d *Document) annotations(page requests.Page) string {
	count, err := d.pdfium.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return ""
	}
	var out doc.Markdown
	for i := range min(count.Count, maxObjects) {
		found, err := d.pdfium.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue
		}
		value := func(key string) string {
			if s, err := d.pdfium.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: found.Annotation, Key: key}); err == nil {
				return text.OneLine(s.Value)
			}
			return ""
		}
		switch kind, err := d.pdfium.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation}); {
		case err != nil, kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_LINK, kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_POPUP:
		case kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_WIDGET:
			if filled := cmp.Or(value("V"), value("AS")); filled != "" {
				out.Item(0, "-", "Field "+cmp.Or(value("TU"), value("T"), "with no name")+": "+filled)
			}
		case value("Contents") != "":
			out.Item(0, "-", "Comment: "+value("Contents"))
		}
		_, _ = d.pdfium.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation})
	}
	return out.String()
}
