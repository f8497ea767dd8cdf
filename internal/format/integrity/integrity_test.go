package integrity

import (
	"testing"

	"tend/internal/format"
	"tend/internal/testutil/doctest"
)

func TestOnlyAnEditThatBreaksAPartIsRefused(t *testing.T) {
	const name = "word/document.xml"
	for _, c := range []struct {
		before, after string
		refused       bool
	}{
		{"<doc>R and D</doc>", "<doc>R &amp; D</doc>", false},
		{"<doc>R and D</doc>", "<doc>R & D</doc>", true},
		{"<doc><p/></doc>", "<doc><p></doc>", true},
	} {
		before := doctest.File("a.docx", doctest.Zip(t, name, c.before))
		after := doctest.File("a.docx", doctest.Zip(t, name, c.after))
		err := Check(t.Context(), before, after, []format.Edit{{Name: name, Content: []byte(c.after)}})
		if (err != nil) != c.refused {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
