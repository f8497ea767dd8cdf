package display

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// eraCodes are g for an era's name, e for its year, r for both, and b for the Buddhist year.
const eraCodes = "gerb"

// calendar is how a format counts years.
type calendar struct {
	// years is what is added to the Gregorian year, and name that of the one era.
	years int
	name  string
	// reigns says that years count from an emperor's accession.
	reigns bool
	// always says that y, too, stands for this calendar's year.
	always bool
	// ownMonths says that months and days differ too. Such dates are given as Gregorian ones.
	ownMonths bool
}

var (
	gregorian = calendar{}
	japanese  = calendar{reigns: true}
	taiwanese = calendar{years: -1911, name: "民國"}
	korean    = calendar{years: 2333, name: "단기"}
	buddhist  = calendar{years: 543, name: "พ.ศ."}
	lunar     = calendar{ownMonths: true}
)

// calendarOf takes a locale in lower case: 411, 1070000 with a calendar in its third byte, ja-jp, or th-th,107.
func calendarOf(locale string) calendar {
	language, extra, _ := strings.Cut(locale, ",")
	kind, _ := strconv.ParseUint(extra, 16, 32)
	id, err := strconv.ParseUint(language, 16, 32)
	if err == nil {
		kind = id >> 16
	}
	var named calendar
	switch kind & 0x1f {
	case 0, 1, 2, 9, 10, 11, 12:
		switch {
		case id&0xffff == 0x411 || strings.HasPrefix(language, "ja"):
			return japanese
		case id&0xffff == 0x404 || strings.HasPrefix(language, "zh-tw"):
			return taiwanese
		case id&0xffff == 0x41e || strings.HasPrefix(language, "th"):
			return buddhist
		}
		return gregorian
	case 3:
		named = japanese
	case 4:
		named = taiwanese
	case 5:
		named = korean
	case 7:
		named = buddhist
	default:
		return lunar
	}
	named.always = true
	return named
}

// settleEras decides what the letters of eras are: parts of a date, or of a unit such as kg.
func (s *section) settleEras() {
	isNumber := !s.isDate && s.count(placeholders+"G@") > 0
	for i, t := range s.tokens {
		switch {
		case t.typed == "":
		case isNumber:
			s.tokens[i] = token{text: t.typed, literal: true}
		case t.is("e") && s.calendar == gregorian && s.count("gr") == 0:
			s.tokens[i] = token{text: "yyyy"}
			s.isDate = true
		default:
			s.isDate = true
		}
	}
	if s.calendar == gregorian && s.count("gr") > 0 {
		s.calendar = japanese
	}
}

func (s section) isOfEra(t token) bool { return t.is(eraCodes) || s.calendar.always && t.is("y") }

func (s section) eraField(code string, at time.Time) string {
	c := s.calendar
	if code[0] == 'b' {
		c = buddhist
	}
	names, year := c.era(at)
	switch {
	case code[0] == 'g':
		return names[min(len(code), len(names))-1]
	case code == "r":
		return fmt.Sprintf("%02d", year)
	case code[0] == 'r':
		return fmt.Sprintf("%s%02d", names[2], year)
	case code[0] != 'e' && len(code) <= 2 && year > 999:
		return fmt.Sprintf("%02d", year%100)
	case len(code) == 2:
		return fmt.Sprintf("%02d", year)
	default:
		return strconv.Itoa(year)
	}
}

// era returns the names of a day's era, from the shortest to the longest, and the year in it.
func (c calendar) era(at time.Time) (names [3]string, year int) {
	if !c.reigns {
		return [3]string{c.name, c.name, c.name}, at.Year() + c.years
	}
	switch day := at.Format(time.DateOnly); {
	case day >= "2019-05-01":
		return [3]string{"R", "令", "令和"}, at.Year() - 2018
	case day >= "1989-01-08":
		return [3]string{"H", "平", "平成"}, at.Year() - 1988
	case day >= "1926-12-25":
		return [3]string{"S", "昭", "昭和"}, at.Year() - 1925
	case day >= "1912-07-30":
		return [3]string{"T", "大", "大正"}, at.Year() - 1911
	default:
		return [3]string{"M", "明", "明治"}, at.Year() - 1867
	}
}
