package console

import (
	"fmt"

	"tend/internal/ui/console/look"
)

// menu is a list of which one entry is selected.
type menu struct {
	options  []option
	selected int
}

type option struct{ label, about look.Line }

func (m *menu) press(name string) bool {
	switch name {
	case "up", "ctrl+p":
		m.move(-1)
	case "down", "ctrl+n":
		m.move(1)
	default:
		return false
	}
	return true
}

func (m *menu) move(step int) {
	m.selected = (max(m.selected, 0) + step + len(m.options)) % max(len(m.options), 1)
}

// rows shows at most height entries around the selected one.
func (m *menu) rows(width, height int) []look.Line {
	column := 0
	for _, o := range m.options {
		column = max(column, min(o.label.Width(), width/2))
	}
	height = min(max(height, 1), len(m.options))
	first := max(min(m.selected-height/2, len(m.options)-height), 0)
	var rows []look.Line
	for i, o := range m.options[first : first+height] {
		lead := look.Spaces(2)
		label := o.label.ClipStart(width - 2)
		if first+i == m.selected {
			lead = look.Accent.Of("▸ ")
			label = label.With(look.Accent)
		}
		if len(o.about) > 0 {
			label = look.Join(label.Padded(column), look.Spaces(2), o.about)
		}
		rows = append(rows, look.Join(lead, label))
	}
	if height < len(m.options) {
		rows = append(rows, look.Faint.Of(fmt.Sprintf("  %d of %d", m.selected+1, len(m.options))))
	}
	return rows
}
