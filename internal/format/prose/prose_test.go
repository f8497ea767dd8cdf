package prose_test

import (
	"os"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/document"
	"tend/internal/testutil/doctest"
)

func field(code, result string) string {
	return `<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>` + code + `</w:instrText></w:r>` +
		`<w:r><w:fldChar w:fldCharType="separate"/></w:r>` + run(result) + `<w:r><w:fldChar w:fldCharType="end"/></w:r>`
}

func item(s string) string {
	return para(`<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>`, run(s))
}

func TestTheTextIsThatOfRead(t *testing.T) {
	for _, name := range []string{"plan.docx", "plan.odt", "tides.pptx"} {
		data := must[[]byte](t)(os.ReadFile("../document/testdata/" + name))
		want := ""
		err := document.Format{}.Read(t.Context(), doctest.File(name, data), "", func(s format.Section) bool {
			want += s.Text
			return true
		})
		if got := string(open(t, data).Text); err != nil || got != want {
			t.Errorf("%s gives %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestEditsGiveTheTextThatWasAskedFor(t *testing.T) {
	lines := docx(t, para(run("One"))+para(run("Two"), bold(" too"))+para(run("Three")), false)
	list := docx(t, item("a1")+item("b2")+item("c3"), false)
	table := docx(t, "<w:tbl><w:tr><w:tc>"+para(run("a|b c"))+"</w:tc><w:tc><w:p/></w:tc></w:tr></w:tbl>", false)
	odtList := odt(t, `<text:list><text:list-item><text:p><text:span>a1</text:span></text:p></text:list-item><text:list-item><text:p>b2</text:p></text:list-item></text:list>`, false)
	slide := pptx(t, `<a:p><a:r><a:t>One</a:t></a:r></a:p><a:p><a:r><a:t>Two</a:t></a:r></a:p>`)
	for _, c := range []struct {
		data         []byte
		old, updated string
	}{
		{lines, "One\n\nTwo", "Uno\n\nDue"},
		{lines, "Two too\n\n", ""},
		{lines, "\n\nThree", ""},
		{lines, "One\n\nTwo too\n\nThree", "One\n\nThree"},
		{lines, "Two too\n\nThree", "Both"},
		{lines, "One", "Zero\n\n1. Half\n\nOne"},
		{lines, "Three\n", "Three\n\nFour\n"},
		{lines, "Two too", "Two\ntoo\tfar"},
		{list, "- b2\n", ""},
		{list, "- b2\n", "- b2\n- new\n"},
		{list, "- a1", "- new\n- a1"},
		{table, `a\|b c`, `x<br>y\|z`},
		{table, "c |  |", "c | filled |"},
		{odtList, "a1", "a1\n- new"},
		{odtList, "- a1\n", ""},
		{slide, "One", "One\nline\n\nMore"},
		{slide, "One\n\n", ""},
		{docx(t, para(run("See "), field("HYPERLINK x", "Acme")), false), "See Acme", "See Oak"},
		{docx(t, para(run("Acme"), `<w:r><w:footnoteReference w:id="2"/></w:r>`, run(" pays")), false,
			"footnotes", "f.xml", `<w:footnotes><w:footnote w:id="2">`+para(run("Acme  Ltd"))+`</w:footnote></w:footnotes>`), "Acme", "Oak"},
	} {
		before := string(open(t, c.data).Text)
		data, err := replaced(t, c.data, c.old, c.updated)
		if err != nil {
			t.Errorf("%q to %q: %v", c.old, c.updated, err)
		} else if got, want := string(open(t, data).Text), strings.ReplaceAll(before, c.old, c.updated); got != want {
			t.Errorf("%q to %q gives %q, want %q", c.old, c.updated, got, want)
		}
	}
}

func TestWhatCannotChangeSaysWhy(t *testing.T) {
	word := func(middle string) []byte {
		return docx(t, para(run("Pay "), middle, run(" now"))+para(run("End")), false)
	}
	for _, c := range []struct {
		data               []byte
		old, updated, want string
	}{
		{word(field("REF x", "Acme")), "Pay Acme", "Bill Oak", "cut through a field"},
		{word(field("DATE", "May")), "May", "June", "lies in a field"},
		{word(`<w:hyperlink w:anchor="x">` + run("Acme") + `</w:hyperlink>`), "Acme now", "Oak later", "cut through a link"},
		{word(`<w:del w:author="A"><w:r><w:delText>x</w:delText></w:r></w:del>`), "Pay  now", "Go", "cut through a tracked change"},
		{word(`<w:ins w:author="A">` + run("Acme") + `</w:ins>`), "Pay Acme", "Pay Oak", "lies in a tracked change"},
		{word(`<w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>`), "Pay  now", "Go", "hidden text"},
		{word(""), "now\n\nEnd", "now End", "join two paragraphs"},
		{word(""), "End", "End\n\n# Title", "another kind"},
		{docx(t, item("a1"), false), "- a1", "a1", "which read adds"},
		{odt(t, `<text:p>On <text:date>May</text:date></text:p>`, false), "May", "June", "lies in a field"},
		{odt(t, `<text:p>See <text:a>it</text:a></text:p>`, false), "See it", "Go", "cut through a link"},
		{pptx(t, `<a:p><a:fld><a:t>May</a:t></a:fld></a:p>`), "May", "June", "lies in a field"},
	} {
		if _, err := replaced(t, c.data, c.old, c.updated); !fault.Is(err, fault.Unsupported) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q to %q gives %v, want %q", c.old, c.updated, err, c.want)
		}
	}
}

func TestCopiesThatReadLeavesOutChangeToo(t *testing.T) {
	box := "<w:pict><w:txbxContent>" + para(run("Ac"), bold("me")) + "</w:txbxContent></w:pict>"
	header := "<w:hdr>" + para(run("Acme Ltd")) + "</w:hdr>"
	body := para(`<w:r><w:t>Acme</w:t><mc:AlternateContent><mc:Choice>` + box + `</mc:Choice><mc:Fallback>` + box + `</mc:Fallback></mc:AlternateContent></w:r>`)
	data := must[[]byte](t)(replaced(t, docx(t, body, false, "header", "h1.xml", header, "header", "h2.xml", header), "Acme", "Oak"))
	parts := partsOf(t, data)
	for name, want := range map[string]int{"word/document.xml": 3, "word/h1.xml": 1, "word/h2.xml": 1} {
		if strings.Count(parts[name], ">Oak") != want || strings.Contains(parts[name], ">Ac") {
			t.Errorf("%s holds %s", name, parts[name])
		}
	}
}

func TestWordsThatStayKeepTheirFormatting(t *testing.T) {
	data := must[[]byte](t)(replaced(t, docx(t, para(run("Pay "), bold("Acme"), run(" now")), false), "Pay Acme now", "Bill Acme later"))
	if got, want := partsOf(t, data)["word/document.xml"], para(run("Bill "), bold("Acme"), run(" later")); !strings.Contains(got, want) {
		t.Errorf("%s lacks %s", got, want)
	}
}
