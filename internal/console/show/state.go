package show

import (
	"fmt"
	"path/filepath"
	"strings"

	"tend/internal/agent"
	"tend/internal/console/look"
	"tend/internal/tool"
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

// Agent returns the label that goes before a child agent's line.
func Agent(name string) look.Line {
	if name == "" {
		return nil
	}
	return look.Keyword.Of("[" + name + "] ")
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

func checklist(list tool.Checklist, width int) []look.Line {
	var lines []look.Line
	for _, step := range list.Steps {
		mark, style := look.Faint.Of("  ○ "), look.Plain
		switch step.Status {
		case tool.Completed:
			mark, style = look.Good.Of("  ● "), look.Faint
		case tool.InProgress:
			mark, style = look.Accent.Of("  ◐ "), look.Bold
		}
		lines = append(lines, look.Paragraph(mark, width, style.Of(step.Text))...)
	}
	return lines
}

// Context renders where the tokens of the next request go.
func Context(report agent.Context, width int) []look.Line {
	const cells = 24
	var pairs []Pair
	for _, part := range report.Parts {
		if part.Tokens > 0 {
			bar := strings.Repeat("━", max(cells*part.Tokens/report.Used, 1))
			pairs = append(pairs, Pair{look.Plain.Of(part.Name), look.Join(look.Plain.Of(fmt.Sprintf("%6s ", Number(part.Tokens))), look.Accent.Of(bar))})
		}
	}
	share := "--context-window sets the window, which is not known"
	if report.Window > 0 {
		share = fmt.Sprintf("%d%% of the window of %s", 100*report.Used/report.Window, Number(report.Window))
	}
	total := look.Join(look.Bold.Of(fmt.Sprintf("%6s ", Number(report.Used))), look.Faint.Of(share))
	return Pairs(append(pairs, Pair{look.Bold.Of("tokens, about"), total}), width)
}
