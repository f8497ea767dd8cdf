package xlsx

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// readTable parses CSV in the forms that people save and paste.
func readTable(content string) (rows [][]string, separator rune, err error) {
	content = strings.TrimPrefix(content, "\uFEFF")
	if fenced, ok := strings.CutSuffix(strings.TrimSpace(content), "```"); ok && strings.HasPrefix(fenced, "```") {
		_, content, _ = strings.Cut(fenced, "\n")
	}
	content, separator = separatorOf(content)
	rows, err = parseCSV(content, separator)
	if strings.Count(content, string(separator)+" ") == strings.Count(content, string(separator)) {
		for _, row := range rows {
			for i := 1; i < len(row); i++ {
				row[i] = strings.TrimPrefix(row[i], " ")
			}
		}
	}
	return rows, separator, err
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// separatorOf takes Excel's sep= line or, without one, the sign that parts the most of the first lines.
func separatorOf(content string) (rest string, separator rune) {
	if !strings.Contains(content, "\n") {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	line, rest, _ := strings.Cut(content, "\n")
	if named, ok := strings.CutPrefix(strings.TrimSuffix(line, "\r"), "sep="); ok && len(named) == 1 {
		return rest, rune(named[0])
	}
	sample, most := content, 0
	if len(sample) > 64<<10 {
		sample = sample[:strings.LastIndexByte(sample[:64<<10], '\n')+1]
	}
	unquoted := regexp.MustCompile(`(?m)(^|[,;\t] ?)"(?:[^"]|"")*"`).ReplaceAllString(sample, "$1")
	separator = ','
	half := (strings.Count(strings.TrimSpace(unquoted), "\n") + 1) / 2
	for _, candidate := range "\t;," {
		lines := map[int]int{} // by how many of the sign they have
		for line := range strings.Lines(unquoted) {
			if n := strings.Count(line, string(candidate)); n > 0 {
				lines[n]++
				if lines[n] > most && (candidate == ',' || lines[n] > half) {
					separator, most = candidate, lines[n]
				}
			}
		}
	}
	return content, separator
}

// notationOf looks at all the numbers, since one such as 2.25 tells what 1,200 means.
func notationOf(rows [][]string, separator rune) notation {
	n := notation{decimalComma: separator == ';'}
	decimal := map[byte]bool{}
	for _, row := range rows {
		for _, field := range row {
			at := strings.LastIndexAny(field, ".,")
			if at < 0 || decimal[field[at]] {
				continue
			}
			q, ok := notation{decimalComma: n.decimalComma || field[at] == ','}.number(strings.TrimSpace(field))
			decimal[field[at]] = ok && strings.Contains(q.number, ".")
		}
	}
	n.certain = decimal[','] == n.decimalComma && decimal['.'] != n.decimalComma
	return n
}

// dateForm is a way to write dates, for Go and for a sheet.
type dateForm struct{ layout, code string }

var (
	// numericDates are told apart by a whole column.
	numericDates = []dateForm{{"2/1/2006", `dd\/mm\/yyyy`}, {"1/2/2006", `m\/d\/yyyy`}, {"2.1.2006", `dd\.mm\.yyyy`}, {"2006/1/2", `yyyy\/mm\/dd`}}
	// namedDates have the month's name, so each is beyond doubt by itself.
	namedDates = []dateForm{{"2 Jan 2006", "d mmm yyyy"}, {"2 January 2006", "d mmmm yyyy"}, {"Jan 2, 2006", `mmm d\, yyyy`}, {"January 2, 2006", `mmmm d\, yyyy`}}
)

// column is what the fields of one column tell about each other.
type column struct {
	// hasCodes is set by a field such as 007, and keeps whole numbers as text.
	hasCodes bool
	// dates are the forms that fit all of its numeric dates.
	dates []dateForm
}

func columnsOf(rows [][]string) []column {
	var columns []column
	for _, row := range rows {
		for i, field := range row {
			if i == len(columns) {
				columns = append(columns, column{dates: numericDates})
			}
			columns[i].note(strings.TrimSpace(field))
		}
	}
	return columns
}

func (c *column) note(field string) {
	if isDigits(field) {
		c.hasCodes = c.hasCodes || len(field) > 1 && field[0] == '0' || len(field) > 15
		return
	}
	if len(field) > len("30/09/2006") || strings.Count(field, "/") != 2 && strings.Count(field, ".") != 2 {
		return
	}
	fits := func(form dateForm) bool {
		_, err := time.Parse(form.layout, field)
		return err == nil
	}
	if slices.ContainsFunc(numericDates, fits) {
		c.dates = slices.DeleteFunc(slices.Clone(c.dates), func(form dateForm) bool { return !fits(form) })
	}
}

func (c column) quantity(n notation, field string) (quantity, bool) {
	if c.hasCodes && isDigits(field) {
		return quantity{}, false
	}
	field = strings.TrimSpace(field)
	for _, form := range c.dateForms(field) {
		if day, err := time.Parse(form.layout, field); err == nil {
			q, ok := n.date(day.Format(time.DateOnly))
			q.code = form.code
			return q, ok
		}
	}
	return n.quantity(field)
}

// dateForms returns the forms in which a field may be read as a date.
func (c column) dateForms(field string) []dateForm {
	switch {
	case len(field) <= len("September 30, 2006") && strings.Count(field, " ") == 2:
		return namedDates
	case len(c.dates) == 1:
		return c.dates
	}
	return nil
}
