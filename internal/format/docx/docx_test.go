package docx

import (
	"strings"
	"testing"

	"tend/internal/testutil/doctest"
)

func TestABodyIsReadAsMarkdown(t *testing.T) {
	cell := func(text string) string { return "<tc><p><r><t>" + text + "</t></r></p></tc>" }
	for body, want := range map[string]string{
		`<p><r><t>Sp</t></r><r><t>lit</t></r></p><p><r><t>Next</t></r></p>`:                         "Split\n\nNext",
		`<p><pPr><outlineLvl val="1"/></pPr><r><t>Terms</t></r></p>`:                                "## Terms",
		`<p><r><t>Pay</t></r><del><r><delText> never</delText></r></del></p>`:                       "Pay",
		"<tbl><tr>" + cell("a") + cell("b") + "</tr><tr>" + cell("1") + cell("2|3") + "</tr></tbl>": "| a | b |\n| --- | --- |\n| 1 | 2\\|3 |",
	} {
		files := doctest.Package(t, "word/document.xml", "<document><body>"+body+"</body></document>")
		if got := strings.TrimSpace(doctest.Texts(t, Open(files, "word/document.xml"))[0]); got != want {
			t.Errorf("%s reads as %q, want %q", body, got, want)
		}
	}
}
