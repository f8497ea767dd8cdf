package xlsx

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"tend/internal/base/fault"
	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// quantity is a number, a date or a time that was given as text.
type quantity struct {
	// number is as a cell stores it, and code the format that shows it as it was given.
	number, code string
	isDate       bool
	// builtIn is the nearest format that needs no code, or 0 if the number does without.
	builtIn  int
	currency string
}

// notation is how a workbook counts days, and how its source writes numbers.
type notation struct {
	date1904, decimalComma bool
	// certain is set if other numbers have shown which sign is the decimal one.
	certain bool
}

// quantity reads what is beyond doubt, and loses nothing as a number.
func (n notation) quantity(s string) (quantity, bool) {
	s = strings.TrimSpace(s)
	if len(s) > 40 || !strings.ContainsAny(s, "0123456789") {
		return quantity{}, false
	}
	if s[0] != '-' && strings.Count(s, "-") == 2 || strings.Contains(s, ":") {
		return n.date(s)
	}
	return n.number(s)
}

func (n notation) date(s string) (quantity, bool) {
	const day, unixEpoch, before1904, firstTrueDay = 86400, 25569, 1462, 61 // Excel counts a 29 February 1900
	for _, form := range []struct {
		layout, code string
		builtIn      int
	}{
		{time.DateOnly, "yyyy-mm-dd", 14}, {time.DateTime, "yyyy-mm-dd hh:mm:ss", 22}, {"2006-01-02 15:04", "yyyy-mm-dd hh:mm", 22},
		{time.TimeOnly, "hh:mm:ss", 21}, {"15:04", "hh:mm", 20},
	} {
		at, err := time.Parse(form.layout, strings.Replace(s, "T", " ", 1))
		if err != nil || len(s) != len(form.layout) {
			continue
		}
		days := float64(at.Unix())/day + unixEpoch
		switch {
		case form.code[0] == 'h':
			days = float64(at.Hour()*3600+at.Minute()*60+at.Second()) / day
		case days < firstTrueDay || n.date1904 && days < before1904:
			return quantity{}, false
		case n.date1904:
			days -= before1904
		}
		return quantity{number: strconv.FormatFloat(days, 'f', -1, 64), code: form.code, isDate: true, builtIn: form.builtIn}, true
	}
	return quantity{}, false
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-?)([$€£¥]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)?([eE][-+]\d\d?)?( ?[%€]?)$`)
})

func (n notation) number(s string) (quantity, bool) {
	const exactDigits, generalDigits = 15, 11
	s = strings.Replace(s, "\u2212", "-", 1)
	if n.decimalComma && (n.certain || strings.LastIndex(s, ",") > strings.LastIndex(s, ".")) {
		s = strings.Replace(strings.Map(withDecimalPoint, s), ",€", " €", 1)
	}
	m := numberPattern().FindStringSubmatch(s)
	if m == nil {
		return quantity{}, false
	}
	sign, currency, whole, fraction, exponent, unit := m[1], m[2], m[3], m[4], m[5], m[6]
	digits, groups := strings.ReplaceAll(whole, ",", ""), strings.Count(whole, ",")
	eitherWay := groups == 1 && fraction == "" && currency == "" || n.decimalComma && groups == 0 && len(fraction) == 4 && len(whole) <= 3 && whole != "0"
	if eitherWay && !n.certain || len(strings.TrimLeft(digits+strings.TrimPrefix(fraction, "."), "0")) > exactDigits || exponent != "" && currency+unit != "" {
		return quantity{}, false
	}
	q := quantity{number: sign + digits + fraction + exponent, code: "0", currency: currency}
	decimals := min(len(fraction), 1)
	if groups > 0 {
		q.code, q.builtIn = "#,##0", 3+decimals
	}
	if fraction != "" {
		q.code += "." + strings.Repeat("0", len(fraction)-1)
	}
	switch {
	case strings.HasSuffix(unit, "%"):
		hundredths, _ := strconv.ParseFloat(q.number+"e-2", 64) // the pattern has checked it
		q = quantity{number: strconv.FormatFloat(hundredths, 'f', -1, 64), code: q.code + "%", builtIn: 9 + decimals}
	case unit != "":
		q.code, q.currency = q.code+`"`+unit+`"`, "€"
	case currency != "":
		q.code = `"` + currency + `"` + q.code
	case len(digits) > generalDigits && q.builtIn == 0:
		q.builtIn = 1 + decimals
	case exponent != "" || groups == 0 && !strings.HasSuffix(fraction, "0") && len(fraction) < generalDigits-len(digits):
		q.code = ""
	}
	return q, true
}

func withDecimalPoint(r rune) rune {
	switch r {
	case ',':
		return '.'
	case '.', '\u00a0', '\u202f':
		return ','
	}
	return r
}

// looksLikeQuantity reports whether text that is kept as text may have been meant as a number or a date.
func looksLikeQuantity(s string) bool {
	return strings.ContainsAny(s, ",./-") && strings.ContainsAny(s, "0123456789") && strings.Trim(s, "0123456789,./-:()%$€£ \u00a0") == ""
}

const keptAsText = "%s stays text. A number is written as 1234.5, and a date as 2024-03-15"

// inlineString returns the content of a cell that holds text.
func inlineString(prefix, s string) string {
	var out strings.Builder
	for i, r := range s {
		if r < ' ' && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF || r == '_' && strings.HasPrefix(s[i:], "_x") && escape().MatchString(s[i:min(i+7, len(s))]) {
			fmt.Fprintf(&out, "_x%04X_", r)
		} else {
			out.WriteRune(r)
		}
	}
	return "<" + prefix + "is><" + prefix + `t xml:space="preserve">` + office.Escaped(out.String()) + "</" + prefix + "t></" + prefix + "is>"
}

// checkRows refuses what a sheet cannot hold.
func checkRows(rows [][]string, from place) error {
	const longestText = 32767
	for i, row := range rows {
		if from.row+i > maxRows || from.column+len(row)-1 > doc.MaxColumns {
			return fault.New(fault.TooLarge, "a sheet ends at %s, and the content goes past that. Split it.", wholeSheet.last)
		}
		for j, field := range row {
			if len(field) > longestText && len(utf16.Encode([]rune(field))) > longestText {
				return fault.New(fault.TooLarge, "the text for %s is over the %d characters that a cell holds. Split it.", place{from.column + j, from.row + i}, longestText)
			}
		}
	}
	return nil
}

// parseCSV gives an empty line as an empty row.
func parseCSV(content string, separator rune) ([][]string, error) {
	var rows [][]string
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = strings.Contains(content, string(separator)+` "`) && separator != '\t'
	for len(rows) <= maxRows {
		rest := content[reader.InputOffset():]
		blank := rest[:len(rest)-len(strings.TrimLeft(rest, "\r\n"))]
		rows = append(rows, make([][]string, strings.Count(blank, "\n"))...)
		row, err := reader.Read()
		if errors.Is(err, csv.ErrBareQuote) { // as in 5" nail
			lenient := csv.NewReader(strings.NewReader(rest[:len(rest)-len(content[reader.InputOffset():])]))
			lenient.Comma, lenient.LazyQuotes = separator, true
			row, err = lenient.Read()
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fault.New(fault.Invalid, "the content is not CSV (%v). Put a field that has a comma, a quote or a line break in quotes, and double the quotes in it.", err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
