package show

import (
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/ui/console/look"
)

// Banner opens the console.
func Banner(version, root, home string, width int) []look.Line {
	if inside, err := filepath.Rel(home, root); err == nil && filepath.IsLocal(inside) {
		root = filepath.Join("~", inside)
	}
	// A build between releases has a long version that tells a person nothing.
	if strings.ContainsAny(version, "-(") {
		version = ""
	}
	name := look.Join((look.Accent | look.Bold).Of("tend"), look.Faint.Of(strings.TrimRight(" "+version, " ")))
	return []look.Line{look.Dotted(name, look.Faint.Of(root).ClipStart(width-name.Width()-3))}
}

// Said renders a message of the person's.
func Said(message string, images []string, width int) []look.Line {
	const most = 20
	lines := look.Paragraph((look.Accent | look.Bold).Of("› "), width, look.Bold.Lines(strings.TrimSpace(message))...)
	if hidden := len(lines) - most; hidden > 1 {
		lines = slices.Concat(lines[:most/2], []look.Line{look.Faint.Of("  … " + text.Count(hidden, "more line"))}, look.Last(lines, most/2))
	}
	return append(lines, Attached(images, width)...)
}

// Attached names the images that go with a message.
func Attached(images []string, width int) []look.Line {
	if len(images) == 0 {
		return nil
	}
	return look.Paragraph(look.Spaces(2), width, look.Accent.Of("[image: "+strings.Join(images, "] [image: ")+"]"))
}

// Notice renders something that the person should know.
func Notice(message string, width int) []look.Line {
	return look.Paragraph((look.Caution | look.Bold).Of("! "), width, look.Plain.Lines(sentence(message))...)
}

// Remark renders tend's own answer to a command.
func Remark(message string, width int) []look.Line {
	if message == "" {
		return nil
	}
	return look.Paragraph(look.Spaces(2), width, look.Plain.Lines(message)...)
}

// Failure renders an error.
func Failure(err error, width int) []look.Line {
	return look.Paragraph((look.Bad | look.Bold).Of("✗ "), width, look.Plain.Lines(sentence(fault.From(err).Message))...)
}

// sentence gives s a capital, if it starts with a plain word and not with a name.
func sentence(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if word == "" || word == "tend" || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}
