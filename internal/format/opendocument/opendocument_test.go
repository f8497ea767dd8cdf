package opendocument

import (
	"strings"
	"testing"

	"tend/internal/testutil/doctest"
)

func TestTextsAndSheetsAreReadAsMarkdown(t *testing.T) {
	for body, want := range map[string]string{
		`<text><h outline-level="2">Terms</h><p>Pay <span>soon</span></p></text>`: "## Terms\n\nPay soon\n",
		`<text><list><list-item><p>one</p></list-item></list></text>`:             "- one\n",
		`<spreadsheet><table name="Data"><table-row number-rows-repeated="2"><table-cell/></table-row>` +
			`<table-row><table-cell number-columns-repeated="2"><p>x</p></table-cell></table-row></table></spreadsheet>`: "| 3 | x | x |\n",
	} {
		opened, err := Open(doctest.Package(t, Marker, "<document-content><body>"+body+"</body></document-content>"))
		if err != nil {
			t.Fatal(err)
		}
		if got := doctest.Texts(t, opened)[0]; !strings.HasSuffix(got, want) {
			t.Errorf("%s reads as %q, want it to end in %q", body, got, want)
		}
	}
}
