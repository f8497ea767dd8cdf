package search

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
)

// verbatim takes each file for one page of a document.
type verbatim struct{ wrapped bool }

func (verbatim) Recognises(string, []byte) bool { return true }

func (v verbatim) Extract(_ context.Context, path string, yield func(Extracted)) (bool, error) {
	content, err := os.ReadFile(path)
	yield(Extracted{Text: string(content), Wrapped: v.wrapped})
	return true, err
}

func grepDocument(t *testing.T, content string, query Query) string {
	t.Helper()
	got, err := Grep(t.Context(), Scope{Path: writeTree(t, map[string]string{"f": content})}, query, Page{Limit: 9})
	if err != nil || got.Total != len(got.Matches) {
		t.Fatalf("%s: got %+v, %v", query.Pattern, got, err)
	}
	var lines []string
	for _, m := range got.Matches {
		lines = append(lines, fmt.Sprint(m.Line, ":", m.Text))
	}
	return strings.Join(lines, "\n")
}

func TestTypographyHidesNoMatch(t *testing.T) {
	for _, c := range [][2]string{
		{"the tenant’s “flat”", `tenant's "flat"`},
		{`the tenant's "flat"`, "tenant’s “flat”"},
		{"cafe\u0301", "café$"},
		{"café", "cafe\u0301"},
		{"10\u00a0000\u202f€", `\d+\s000 €`},
		{"one \t two<br>three", "one two three"},
		{"of\u00adﬁce e\u2011mail", "office e-mail"},
		{"a\u00a0b", `\x{a0}`},
		{"“", "[‘-”]"},
	} {
		if got := grepDocument(t, "x\u00ad  y\n"+c[0]+"\nz\n", Query{Pattern: c[1], Documents: verbatim{}}); got != "2:"+c[0] {
			t.Errorf("%q in %q: got %q", c[1], c[0], got)
		}
	}
	long := strings.Repeat("’\u00a0", 900)
	if got := grepDocument(t, long+"it’s here"+long, Query{Pattern: "it's", Documents: verbatim{}}); !strings.Contains(got, "it’s here") {
		t.Errorf("the part of a long line is %q", got)
	}
}

func TestAMatchMayWrapWhereATypesetterBreaksLines(t *testing.T) {
	const page = "The tenant shall\npay the wellknown\nfee by email to SUB-\nLET Ltd, Saint-\nDenis. 库存\n不足\n\nlast\n"
	for pattern, want := range map[string]string{
		"shall pay":           "1:The tenant shall pay the wellknown",
		`(?i)SHALL\s+(p|s)ay`: "1:The tenant shall pay the wellknown",
		"well-known fee":      "2:pay the wellknown fee by email to SUB-",
		"well-known":          "2:pay the wellknown",
		"SUBLET":              "3:fee by email to SUB- LET Ltd, Saint-",
		"Saint-Denis":         "4:LET Ltd, Saint- Denis. 库存",
		"库存不足":                "5:Denis. 库存 不足",
		"不足 last$":            "6:不足  last",
		"^pay the":            "2:pay the wellknown",
		"e-mail":              "",
		"shallpay":            "",
		"tenant.*fee":         "",
		"tenant[^x]*fee":      "",
		"不足  last":            "",
	} {
		if got := grepDocument(t, page, Query{Pattern: pattern, Documents: verbatim{wrapped: true}}); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
	if got := grepDocument(t, page, Query{Pattern: "shall pay", Documents: verbatim{}}); got != "" {
		t.Errorf("a match ran from one paragraph into the next: %q", got)
	}
}

func TestAccentsMatchInEitherFormInPlainText(t *testing.T) {
	const composed, decomposed = "caf\u00e9 cr\u00e8me \ud55c", "cafe\u0301 cre\u0300me \u1112\u1161\u11ab"
	for _, query := range []Query{
		{Pattern: composed}, {Pattern: decomposed, Literal: true}, {Pattern: "CAF\u00c9 ", IgnoreCase: true},
		{Pattern: "caf(\u00e9|\u00e8) "}, {Pattern: "r[\u00e0-\u00ff]+me"}, {Pattern: "\u00e9"}, {Pattern: "\ud55c$"},
	} {
		if got := grepDocument(t, composed+"\ncafe creme\n"+decomposed+"\n", query); got != "1:"+composed+"\n3:"+decomposed {
			t.Errorf("%+q: got %+q", query.Pattern, got)
		}
	}
}
