// Package display applies a spreadsheet's number formats, such as #,##0.00 or
// d-mmm-yy. Separators and the names of months are English. Formats that
// depend on the reader's region give dates as yyyy-mm-dd.
package display

import (
	"math"
	"strconv"
	"strings"
)

// Format is a parsed format code: a section each for positive numbers, negative ones and zero.
type Format []section

type section struct {
	tokens []token
	// comparison and bound are a condition, such as [>=1000].
	comparison string
	bound      float64
	isDate     bool
}

// token is literal text, or a code: one of 0#?.,%/@, E+, G for General, or a part of a date in lower case.
type token struct {
	text    string
	literal bool
}

func (t token) is(codes string) bool { return !t.literal && strings.Contains(codes, t.text[:1]) }

// BuiltIn returns the code that a file may name by number alone.
func BuiltIn(id int) string {
	switch {
	case id == 14, 27 <= id && id <= 31, 34 <= id && id <= 36, 50 <= id && id <= 58:
		return "yyyy-mm-dd"
	case id >= 5 && id <= 8:
		id += 37 - 5 // the currency is that of the reader's region
	case id >= 41 && id <= 44:
		id = 37 + (id-41)/2*2
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
		15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
		32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
		45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
	}[id]
}

// Parse reads a format code. What it does not know is literal text.
func Parse(code string) Format {
	const longest = 512 // twice what Excel takes
	if code == "" || len(code) > longest {
		code = "General"
	}
	format := Format{{}}
	for rest := []rune(code); len(rest) > 0; {
		if rest[0] == ';' {
			format, rest = append(format, section{}), rest[1:]
			continue
		}
		rest = rest[min(format[len(format)-1].scan(rest), len(rest)):]
	}
	return format
}

// scan takes one token, and returns its length.
func (s *section) scan(rest []rune) int {
	lower := strings.ToLower(string(rest))
	add := func(text string, literal bool) { s.tokens = append(s.tokens, token{text, literal}) }
	switch first := rest[0]; {
	case first == '"':
		quoted, _, _ := strings.Cut(string(rest[1:]), `"`)
		add(quoted, true)
		return len([]rune(quoted)) + 2
	case first == '[':
		inside, _, _ := strings.Cut(string(rest[1:]), "]")
		s.bracket(inside)
		return len([]rune(inside)) + 2
	case first == '\\' && len(rest) > 1:
		add(string(rest[1]), true)
		return 2
	case first == '_' || first == '*': // padding
		return 2
	case strings.HasPrefix(lower, "general"):
		add("G", false)
		return len("general")
	case strings.HasPrefix(lower, "am/pm"):
		add("am/pm", false)
		return len("am/pm")
	case strings.HasPrefix(lower, "a/p"):
		add("a/p", false)
		return len("a/p")
	case strings.HasPrefix(lower, "e+") || strings.HasPrefix(lower, "e-"):
		add("E"+lower[1:2], false)
		return 2
	case strings.Contains("ymdhs", lower[:1]):
		n := len(lower) - len(strings.TrimLeft(lower, lower[:1]))
		add(lower[:n], false)
		s.isDate = true
		return n
	default:
		add(string(first), !strings.ContainsRune("0#?.,%/@", first))
		return 1
	}
}

// bracket takes a currency, elapsed time or condition. Colours change no text.
func (s *section) bracket(inside string) {
	lower, number := strings.ToLower(inside), strings.TrimLeft(inside, "<>=")
	switch {
	case inside == "":
	case inside[0] == '$':
		currency, _, _ := strings.Cut(inside[1:], "-")
		s.tokens = append(s.tokens, token{currency, true})
	case strings.Trim(lower, "hms") == "":
		s.tokens, s.isDate = append(s.tokens, token{text: "[" + lower}), true
	case number != inside:
		s.comparison = strings.TrimSuffix(inside, number)
		s.bound, _ = strconv.ParseFloat(strings.TrimSpace(number), 64)
	}
}

func (s section) holds(v float64) bool {
	return v < s.bound && strings.Contains(s.comparison, "<") || v > s.bound && strings.Contains(s.comparison, ">") || v == s.bound && strings.Contains(s.comparison, "=")
}

// choose returns the section for a number, and whether a minus must be put before it.
func (f Format) choose(v float64) (section, bool) {
	sections := f[:min(len(f), 3)]
	if last := sections[len(sections)-1]; len(sections) > 1 && last.count("@") > 0 {
		sections = sections[:len(sections)-1] // that one is for text
	}
	for i, s := range sections {
		switch last := i == len(sections)-1; {
		case s.comparison != "" && s.holds(v):
			return s, v < 0 && (s.bound > 0 || s.comparison[0] != '<')
		case s.comparison != "" && !last:
		case i == 0 && (last || v > 0 || v == 0 && len(sections) == 2), i == 2, last && sections[0].comparison != "":
			return s, v < 0
		case i == 1 && (v < 0 || last):
			return s, false
		}
	}
	return sections[0], v < 0
}

func (s section) count(codes string) (n int) {
	for _, t := range s.tokens {
		if t.is(codes) {
			n++
		}
	}
	return n
}

// Number returns a cell's number as it is displayed. A nil Format is General.
func (f Format) Number(v float64, date1904 bool) string {
	if f == nil || math.IsInf(v, 0) || math.IsNaN(v) {
		return general(v)
	}
	s, minus := f.choose(v)
	var shown string
	if s.isDate {
		var ok bool
		if shown, ok = s.date(math.Abs(v), date1904); !ok || v < 0 && s.count("yd") > 0 {
			return general(v)
		}
	} else {
		shown = s.number(math.Abs(v))
	}
	if shown = strings.TrimSpace(shown); minus && strings.ContainsAny(shown, "123456789") {
		return "-" + shown
	}
	return shown
}

// general gives the 15 digits that a spreadsheet keeps, which hides the noise of binary fractions.
func general(v float64) string {
	if size := math.Abs(v); size >= 1e-9 && size < 1e-4 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'G', 15, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'G', 15, 64)
}
