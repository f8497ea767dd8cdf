package look

import (
	"strings"

	"github.com/charmbracelet/colorprofile"
)

// Background is what is known of the terminal's background.
type Background uint8

// The backgrounds.
const (
	Unknown Background = iota
	Dark
	Light
)

// Theme turns styles into escape sequences. Text takes the terminal's own
// sixteen colours, which suit its background. Only a diff is tinted, and only
// where the background is known.
type Theme struct {
	Profile    colorprofile.Profile
	Background Background
}

type code struct {
	style Style
	sgr   string
}

var (
	attributes = [...]code{{Bold, "1"}, {Faint, "2"}, {Italic, "3"}, {Underline, "4"}, {Struck, "9"}}
	// inks are in order of precedence.
	inks = [...]code{{Bad, "31"}, {Caution, "33"}, {Good, "32"}, {Accent, "36"}, {Keyword, "35"}, {Literal, "32"}, {Constant, "36"}, {Name, "34"}}
)

// tint is a background in 24-bit and in 256 colours.
type tint struct{ exact, indexed string }

// tints holds, for each background, a removed line, its changed words, an added line and its changed words.
var tints = [...][4]tint{
	Dark:  {{"66;30;34", "52"}, {"122;42;48", "88"}, {"24;54;36", "22"}, {"34;98;56", "28"}},
	Light: {{"255;235;233", "224"}, {"255;193;190", "217"}, {"226;250;232", "194"}, {"166;235;184", "157"}},
}

// Paint returns the lines as the terminal takes them.
func (t Theme) Paint(lines ...Line) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, s := range line {
			if codes := t.codes(s.style); len(codes) > 0 {
				out.WriteString("\x1b[" + strings.Join(codes, ";") + "m" + s.text + "\x1b[m")
			} else {
				out.WriteString(s.text)
			}
		}
	}
	return out.String()
}

func (t Theme) codes(style Style) []string {
	if style == Plain || t.Profile <= colorprofile.NoTTY {
		return nil
	}
	var codes []string
	if style&(Added|Removed) != 0 {
		style, codes = t.diffed(style)
	}
	for _, attribute := range attributes {
		if style&attribute.style != 0 {
			codes = append(codes, attribute.sgr)
		}
	}
	for _, ink := range inks {
		if style&ink.style != 0 && t.Profile >= colorprofile.ANSI {
			return append(codes, ink.sgr)
		}
	}
	return codes
}

// diffed tints a part of a diff or, failing that, gives it red or green text.
func (t Theme) diffed(style Style) (Style, []string) {
	index := 0
	ink := Bad
	if style&Added != 0 {
		index = 2
		ink = Good
	}
	if t.Background == Unknown || t.Profile < colorprofile.ANSI256 {
		if style&Changed != 0 {
			return ink, []string{"7"}
		}
		return ink, nil
	}
	if style&Changed != 0 {
		style, index = Plain, index+1 // colours of code are hard to read on the stronger tint
	}
	if t.Profile == colorprofile.TrueColor {
		return style, []string{"48;2;" + tints[t.Background][index].exact}
	}
	return style &^ (Keyword | Literal | Constant | Name | Good | Bad), []string{"48;5;" + tints[t.Background][index].indexed}
}
