package epub

import (
	"strings"
	"testing"

	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/testutil/doctest"
)

func bookLocking(t *testing.T, locked string) *office.Package {
	return doctest.Package(t,
		Marker, `<container><rootfile full-path="book/index.opf"/></container>`,
		"META-INF/encryption.xml", `<encryption><CipherReference URI="`+locked+`"/></encryption>`,
		"book/index.opf", `<package><item id="a" href="a.xhtml"/><item id="b" href="b.xhtml"/><itemref idref="b"/><itemref idref="a"/></package>`,
		"book/a.xhtml", `<html><head><title/></head><body><p>The end</p></body></html>`,
		"book/b.xhtml", `<html><body><p>The start</p></body></html>`)
}

func TestChaptersComeInReadingOrder(t *testing.T) {
	book, err := Open(bookLocking(t, "book/font.otf"))
	if err != nil {
		t.Fatal(err)
	}
	got := doctest.Texts(t, book)
	if len(got) != 2 || !strings.Contains(got[0], "The start") || !strings.Contains(got[1], "The end") {
		t.Errorf("got %q", got)
	}
}

func TestALockedChapterIsRefused(t *testing.T) {
	_, err := Open(bookLocking(t, "book/a.xhtml"))
	if err == nil || err.Error() != doc.Encrypted().Error() {
		t.Errorf("got %v", err)
	}
}
