package show

import (
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/tool"
	"tend/internal/ui/console/look"
)

// Effect renders all that a call would do.
func Effect(effect policy.Effect, width int) []look.Line {
	switch effect := effect.(type) {
	case policy.FileChange:
		return Preview(effect.Preview, width)
	case policy.Command:
		shown := script(effect.Script, width)
		if effect.Kind == tool.Code || effect.Kind == tool.Keys {
			shown = verbatim(effect.Script, width)
		}
		return slices.Concat(shown, verbatim(effect.Body, width), remarks(effect.Warnings, effect.Notes, width))
	case policy.Action:
		shown := verbatim(effect.Proposed.Detail, width)
		if preview := effect.Proposed.Preview; preview != nil {
			shown = append(shown, Preview(*preview, width)...)
		}
		return append(shown, remarks(effect.Warnings(), nil, width)...)
	default:
		var rows []look.Line
		for line := range strings.Lines(effect.Detail()) {
			if warning, ok := strings.CutPrefix(line, "warning: "); ok {
				rows = append(rows, remarks([]string{text.Content(warning)}, nil, width)...)
			} else {
				rows = append(rows, look.Indent(look.Spaces(2), look.Plain.Of(text.Content(line)).FoldWords(width-2))...)
			}
		}
		return rows
	}
}

// verbatim keeps every character of a text that is not shell.
func verbatim(source string, width int) []look.Line {
	var rows []look.Line
	for _, line := range look.Plain.Lines(source) {
		lead := look.Accent.Of("  │ ")
		for _, part := range line.FoldWords(width - 4) {
			rows = append(rows, look.Join(lead, part))
			lead = look.Faint.Of("  ↪ ")
		}
	}
	return rows
}

// script keeps every character, and marks where a row only continues a line.
func script(source string, width int) []look.Line {
	var rows []look.Line
	lead := (look.Accent | look.Bold).Of("  $ ")
	for _, line := range look.LanguageNamed("bash").Highlight(strings.Split(strings.TrimSuffix(source, "\n"), "\n")) {
		for _, part := range line.FoldWords(width - 4) {
			rows = append(rows, look.Join(lead, part))
			lead = look.Faint.Of("  ↪ ")
		}
		lead = look.Spaces(4)
	}
	return rows
}

// Ask returns the question to put about an effect.
func Ask(effect policy.Effect) look.Line {
	switch effect := effect.(type) {
	case policy.FileChange:
		if effect.Irreversible {
			return look.Join(look.Bold.Of(sentence(effect.Summary())+"? "), (look.Bad | look.Bold).Of("This cannot be undone."))
		}
	case policy.Command:
		switch lines := strings.Count(strings.TrimSuffix(effect.Script, "\n"), "\n") + 1; {
		case effect.Kind == tool.Code:
			return look.Bold.Of("Run this in " + effect.ReceiverName + "?")
		case effect.Kind == tool.Keys:
			return look.Bold.Of("Type this into " + effect.ReceiverName + "?")
		case lines > 1:
			return look.Bold.Of("Run this command of " + text.Count(lines, "line") + "?")
		}
		return look.Bold.Of("Run this command?")
	}
	return look.Bold.Of(sentence(effect.Summary()) + "?")
}

// Inquiry renders a model's question. The bar keeps its words from passing for tend's own.
func Inquiry(inquiry tool.Inquiry, width int) []look.Line {
	said := look.Plain.Lines(inquiry.Question)
	for i, choice := range inquiry.Choices {
		if line := look.Plain.Of(inquiry.Key(i) + "  " + choice); line.Width() > width-2 {
			said = append(said, line) // the list to pick from has one row for each
		}
	}
	lines := []look.Line{look.Join(Agent(inquiry.Agent), look.Bold.Of("The agent asks"))}
	for _, row := range look.Paragraph(nil, width-2, said...) {
		lines = append(lines, look.Join(look.Accent.Of("│ "), row))
	}
	return lines
}
