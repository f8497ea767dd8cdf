package office_test

import (
	"fmt"
	"testing"

	"tend/internal/format/office"
	"tend/internal/testutil/doctest"
)

func TestReferencesAreResolvedFromTheirEntry(t *testing.T) {
	for reference, want := range map[string]string{
		"a.xml": "ppt/slides/a.xml", "../media/b.png": "ppt/media/b.png", "/docProps/c.xml": "docProps/c.xml",
	} {
		if got := office.Resolve("ppt/slides/one.xml", reference); got != want {
			t.Errorf("%s leads to %s, want %s", reference, got, want)
		}
	}
}

func TestAnEscapedReferenceFindsItsEntry(t *testing.T) {
	if !doctest.Package(t, "book/my page.xml", "").Has(office.Resolve("book/index.xml", "my%20page.xml")) {
		t.Error("the entry was not found")
	}
}

func TestATreeIsReadWithoutPrefixes(t *testing.T) {
	files := doctest.Package(t, "a.xml", `<w:doc xmlns:w="w"><w:p w:n="7" w:on="true"><w:t>R&amp;D</w:t></w:p><w:p><w:t>!</w:t></w:p></w:doc>`)
	root, err := files.Tree("a.xml")
	if err != nil {
		t.Fatal(err)
	}
	first := root.Child("p")
	got := fmt.Sprintln(root.Text(), len(root.All("t")), first.Int("n", 0), first.Is("on"), root.Child("none", "p").Int("n", -1))
	if want := "R&D! 2 7 true -1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEntryThatIsCutOffOrMissingIsAnError(t *testing.T) {
	files := doctest.Package(t, "cut.xml", "<doc><p>half")
	for _, name := range []string{"cut.xml", "missing.xml"} {
		if _, err := files.Tree(name); err == nil {
			t.Errorf("%s was read", name)
		}
	}
	if root, err := files.Optional("missing.xml"); root != nil || err != nil {
		t.Errorf("an optional entry gives %v, %v", root, err)
	}
}
