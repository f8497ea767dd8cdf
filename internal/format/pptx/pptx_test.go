package pptx

import (
	"slices"
	"testing"

	"tend/internal/format/doc"
	"tend/internal/testutil/doctest"
)

func TestSlidesComeInTheOrderOfTheShow(t *testing.T) {
	slide := func(attributes, text string) string {
		return "<sld " + attributes + "><cSld><spTree><sp><txBody><p><r><t>" + text + "</t></r></p></txBody></sp></spTree></cSld></sld>"
	}
	show, err := Open(doctest.Package(t,
		"ppt/presentation.xml", `<presentation><sldIdLst><sldId id="256" r:id="b"/><sldId id="257" r:id="a"/></sldIdLst></presentation>`,
		"ppt/_rels/presentation.xml.rels", `<Relationships><Relationship Id="a" Type="x/slide" Target="1.xml"/><Relationship Id="b" Type="x/slide" Target="2.xml"/></Relationships>`,
		"ppt/1.xml", slide(`show="0"`, "Spare"),
		"ppt/2.xml", slide("", "Welcome"),
	), "ppt/presentation.xml")
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"Welcome\n", doc.HiddenSlide + "\n\nSpare\n"}
	if got := doctest.Texts(t, show); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
