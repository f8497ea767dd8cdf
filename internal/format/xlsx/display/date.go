package display

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// date shows a count of days. It fails past the year 9999.
func (s section) date(days float64, date1904 bool) (string, bool) {
	const lastDay, secondsPerDay = 2958466, 86400
	if days >= lastDay {
		return "", false
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	whole, fraction := digits(days*secondsPerDay, min(s.count("0"), 3))
	var seconds int64
	for _, digit := range whole {
		seconds = seconds*10 + int64(digit-'0')
	}
	at := time.Unix(epoch.Unix()+seconds, 0).UTC()
	if s.calendar == lunar && s.count("yd"+eraCodes) > 0 {
		return strings.TrimSuffix(at.Format(time.DateTime), " 00:00:00"), true
	}
	var out strings.Builder
	for i, t := range s.tokens {
		switch {
		case t.is("0") && fraction != "":
			out.WriteString(fraction[:1])
			fraction = fraction[1:]
		case t.is("["):
			fmt.Fprintf(&out, "%0*d", len(t.text)-1, seconds/map[byte]int64{'h': 3600, 'm': 60, 's': 1}[t.text[1]])
		case s.isOfEra(t):
			out.WriteString(s.eraField(t.text, at))
		case t.is("ymdhsa"):
			out.WriteString(s.field(i, at))
		default:
			out.WriteString(t.text)
		}
	}
	if slices.ContainsFunc(s.tokens, s.isOfEra) {
		return strings.TrimSpace(out.String()) + " (" + at.Format(time.DateOnly) + ")", true
	}
	return out.String(), true
}

func (s section) field(i int, at time.Time) string {
	code := s.tokens[i].text
	number := func(n int) string { return fmt.Sprintf("%0*d", min(len(code), 2), n) }
	switch {
	case code == "am/pm":
		return at.Format("PM")
	case code == "a/p":
		return at.Format("PM")[:1]
	case code[0] == 'y' && len(code) <= 2:
		return at.Format("06")
	case code[0] == 'y':
		return at.Format("2006")
	case code[0] == 'h' && s.count("a") > 0:
		return number((at.Hour()+11)%12 + 1)
	case code[0] == 'h':
		return number(at.Hour())
	case code[0] == 's':
		return number(at.Second())
	case code == "d" || code == "dd":
		return number(at.Day())
	case code == "ddd":
		return at.Format("Mon")
	case code[0] == 'd':
		return at.Format("Monday")
	case code == "mmm":
		return at.Format("Jan")
	case code == "mmmmm":
		return at.Format("Jan")[:1]
	case len(code) > 2:
		return at.Format("January")
	case s.neighbour(i, -1) == 'h' || s.neighbour(i, 1) == 's':
		return number(at.Minute())
	default:
		return number(int(at.Month()))
	}
}

// neighbour returns the letter of the nearest field, which tells minutes from months.
func (s section) neighbour(i, step int) byte {
	for i += step; i >= 0 && i < len(s.tokens); i += step {
		if s.tokens[i].is("ymdhs[") {
			return strings.TrimPrefix(s.tokens[i].text, "[")[0]
		}
	}
	return 0
}
