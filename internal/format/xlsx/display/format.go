// Package display applies a spreadsheet's number formats, such as #,##0.00 or
// d-mmm-yy. Separators and the names of months are English. Formats that
// depend on the reader's region give dates as yyyy-mm-dd.
package display

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Format is a parsed format code: a section each for positive numbers, negative ones and zero.
type Format []section

type section struct {
	tokens []token
	// comparison and bound are a condition, such as [>=1000].
	comparison string
	bound      float64
	isDate     bool
	calendar   calendar
}

// token is literal text, or a code: one of 0#?.,%/@, E+, G for General, or a part of a date in lower case.
type token struct {
	text    string
	literal bool
	// typed is the code of an era as it was written, which in a number is part of a unit.
	typed string
}

func (t token) is(codes string) bool { return !t.literal && strings.Contains(codes, t.text[:1]) }

// BuiltIn returns the code that a file may name by number alone.
func BuiltIn(id int) string {
	switch {
	case id == 14, 27 <= id && id <= 31, 34 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 74, id == 81:
		return "yyyy-mm-dd"
	case id >= 59 && id <= 80: // Thai forms of the others
		id = map[int]int{59: 1, 60: 2, 61: 3, 62: 4, 67: 9, 68: 10, 69: 12, 70: 13, 75: 20, 76: 21, 77: 22, 78: 45, 79: 46, 80: 47}[id]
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
	for i := range format {
		format[i].settleEras()
	}
	return format
}

// scan takes one token, and returns its length.
func (s *section) scan(rest []rune) int {
	lower := strings.ToLower(string(rest))
	add := func(text string, literal bool) { s.tokens = append(s.tokens, token{text: text, literal: literal}) }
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
	case (strings.HasPrefix(lower, "e+") || strings.HasPrefix(lower, "e-")) && s.count(placeholders) > 0:
		add("E"+lower[1:2], false)
		return 2
	case len(s.tokens) == 0 && (strings.HasPrefix(lower, "b1") || strings.HasPrefix(lower, "b2")):
		if lower[1] == '2' {
			s.calendar = lunar
		}
		return 2
	case strings.HasPrefix(lower, "aaa"): // the day of the week
		n := len(lower) - len(strings.TrimLeft(lower, "a"))
		add(strings.Repeat("d", n), false)
		s.isDate = true
		return n
	case strings.Contains(eraCodes, lower[:1]):
		n := len(lower) - len(strings.TrimLeft(lower, lower[:1]))
		s.tokens = append(s.tokens, token{text: lower[:n], typed: string(rest[:n])})
		return n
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
		currency, locale, _ := strings.Cut(inside[1:], "-")
		s.tokens = append(s.tokens, token{text: currency, literal: true})
		s.calendar = cmp.Or(calendarOf(strings.ToLower(locale)), s.calendar)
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
		shown, ok = s.date(math.Abs(v), date1904)
		if !ok || v < 0 && s.count("yd"+eraCodes) > 0 {
			return general(v)
		}
	} else {
		shown = s.number(math.Abs(v))
	}
	shown = strings.TrimSpace(shown)
	if minus && strings.ContainsAny(shown, "123456789") {
		return "-" + shown
	}
	if v < 0 {
		return Negative(shown)
	}
	return shown
}

// Negative gives a minus to a negative number as it is displayed, unless it has
// one or stands in brackets. A format may show the sign by colour alone.
func Negative(shown string) string {
	const minuses = "-−–－"
	first, last := strings.IndexFunc(shown, unicode.IsDigit), strings.LastIndexFunc(shown, unicode.IsDigit)
	if !strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsDigit(r) && r != '0' }) {
		return shown
	}
	before, after := shown[:first], shown[last:]
	if strings.ContainsAny(before+after, minuses) || strings.ContainsAny(before, "(（") && strings.ContainsAny(after, ")）") {
		return shown
	}
	return "-" + shown
}

// general gives the 15 digits that a spreadsheet keeps, which hides the noise of binary fractions.
func general(v float64) string {
	if size := math.Abs(v); size >= 1e-9 && size < 1e-4 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'G', 15, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'G', 15, 64)
}

// IsDate reports whether the format shows a date or a time.
func (f Format) IsDate() bool { return len(f) > 0 && f[0].isDate }
