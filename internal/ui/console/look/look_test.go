package look

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
)

func TestFoldingKeepsEveryCharacter(t *testing.T) {
	line := Join(Bold.Of("rm  -rf 日本語 "), Plain.Of("  'a  b' 🎉e\u0301"+strings.Repeat("x", 30)+" "))
	for width := 2; width < 60; width++ {
		for _, rows := range [][]Line{line.Fold(width), line.FoldWords(width)} {
			if Join(rows...).String() != line.String() {
				t.Fatalf("at %d: %q", width, rows)
			}
			for _, row := range append(rows, line.Clip(width), line.ClipStart(width)) {
				if row.Width() > width {
					t.Fatalf("%q is wider than %d", row, width)
				}
			}
		}
	}
}

func TestChangedWordsStandOutInEveryTheme(t *testing.T) {
	seen := map[string]bool{}
	for _, theme := range []Theme{
		{colorprofile.TrueColor, Dark}, {colorprofile.TrueColor, Light}, {colorprofile.ANSI256, Dark}, {colorprofile.ANSI256, Light},
		{colorprofile.TrueColor, Unknown}, {colorprofile.ASCII, Dark},
	} {
		marked := theme.Paint((Added | Changed).Of("x"))
		if marked == theme.Paint(Added.Of("x")) || seen[marked] {
			t.Errorf("%v paints %q", theme, marked)
		}
		seen[marked] = true
	}
}
