package look

// fitting returns how many bytes of the line fit into width, whether that is
// all of it, and the end of the last blank that follows a word and may end a row.
func (l Line) fitting(width int) (size, afterBlank int, whole bool) {
	inText := false
	for _, s := range l {
		for rest := s.text; rest != ""; {
			cluster, cells := firstCluster(rest)
			if cluster == " " && inText {
				afterBlank = size + 1
			}
			width -= cells
			if width < 0 && size > 0 {
				return size, afterBlank, false
			}
			size = size + len(cluster)
			rest = rest[len(cluster):]
			inText = inText || cluster != " "
		}
	}
	return size, afterBlank, true
}

// Clip shortens the line to width, and marks the cut.
func (l Line) Clip(width int) Line {
	if _, _, whole := l.fitting(width); whole {
		return l
	}
	size, _, _ := l.fitting(width - 1)
	head, _ := l.cut(size)
	return Join(head, Faint.Of("…"))
}

// Fold breaks the line into rows of at most width, and keeps every character.
func (l Line) Fold(width int) []Line { return l.rows(width, anywhere) }

// FoldWords is Fold that breaks after a blank where it can.
func (l Line) FoldWords(width int) []Line { return l.rows(width, afterBlanks) }

// Wrap breaks the line into rows of at most width, between words where it can.
func (l Line) Wrap(width int) []Line { return l.rows(width, atBlanks) }

type breaking uint8

const (
	anywhere breaking = iota
	afterBlanks
	// atBlanks drops the blank.
	atBlanks
)

func (l Line) rows(width int, how breaking) []Line {
	var rows []Line
	for {
		size, afterBlank, whole := l.fitting(width)
		if whole {
			return append(rows, l)
		}
		var row Line
		switch {
		case how == atBlanks && afterBlank > 0:
			row, l = l.cut(afterBlank)
			row, _ = row.cut(afterBlank - 1)
		case how == afterBlanks && afterBlank > size/2:
			row, l = l.cut(min(afterBlank, size))
		default:
			row, l = l.cut(size)
		}
		rows = append(rows, row)
		if len(l) == 0 {
			return rows
		}
	}
}

// Hang puts lead before the first row, and as many blanks before the others.
func Hang(lead Line, rows []Line) []Line {
	hung := Indent(Spaces(lead.Width()), rows)
	if len(rows) == 0 {
		return []Line{lead}
	}
	hung[0] = Join(lead, rows[0])
	return hung
}

// Paragraph wraps lines to width, after a hanging lead.
func Paragraph(lead Line, width int, lines ...Line) []Line {
	var rows []Line
	for _, line := range lines {
		rows = append(rows, line.Wrap(width-lead.Width())...)
	}
	return Hang(lead, rows)
}

// Last returns at most the last n lines.
func Last(lines []Line, n int) []Line { return lines[len(lines)-min(max(n, 0), len(lines)):] }

// ClipStart shortens the line to width from the left, as suits a path.
func (l Line) ClipStart(width int) Line {
	excess := l.Width() - width
	if excess <= 0 {
		return l
	}
	size, _, _ := l.fitting(excess + 2)
	_, tail := l.cut(size)
	return Join(Faint.Of("…"), tail)
}
