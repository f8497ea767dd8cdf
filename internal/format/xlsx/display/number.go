package display

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

const placeholders = "0#?"

func (s section) index(codes string) int {
	return slices.IndexFunc(s.tokens, func(t token) bool { return t.is(codes) })
}

func (s section) part(from, to int) section { return section{tokens: s.tokens[from:to]} }

// number shows v, which is not negative.
func (s section) number(v float64) string {
	v *= math.Pow(100, float64(s.count("%")))
	if math.IsInf(v, 0) {
		return general(v)
	}
	if s.count("G@") > 0 {
		var out strings.Builder
		for _, t := range s.tokens {
			if t.is("G@") {
				t.text = general(v)
			}
			out.WriteString(t.text)
		}
		return out.String()
	}
	if e := s.index("E"); e >= 0 {
		return s.scientific(v, e)
	}
	if slash := s.index("/"); slash > 0 && s.tokens[slash-1].is(placeholders) && v < 1e15 {
		return s.fraction(v, slash)
	}
	return s.decimal(v)
}

func (s section) aroundPoint() (whole, decimals section) {
	if point := s.index("."); point >= 0 {
		return s.part(0, point), s.part(point+1, len(s.tokens))
	}
	return s, section{}
}

func (s section) decimal(v float64) string {
	whole, decimals := s.aroundPoint()
	grouped := false
	for i, t := range s.tokens {
		switch {
		case !t.is(",") || s.part(0, i).count(placeholders) == 0:
		case s.part(i, len(s.tokens)).count(placeholders) == 0:
			v /= 1000 // a comma after the last digit counts in thousands
		default:
			grouped = true
		}
	}
	integer, fraction := digits(v, decimals.count(placeholders))
	if s.index(".") < 0 {
		return whole.fill(integer, grouped)
	}
	var out strings.Builder
	out.WriteString(whole.fill(integer, grouped))
	if whole.count(placeholders) == 0 {
		out.WriteString(integer)
	}
	out.WriteString(".")
	for _, t := range decimals.tokens {
		switch {
		case t.is(placeholders):
			if t.is("0") || strings.Trim(fraction, "0") != "" {
				out.WriteString(fraction[:1])
			}
			fraction = fraction[1:]
		case !t.is(","):
			out.WriteString(t.text)
		}
	}
	return out.String()
}

// digits rounds half up, in decimal, as spreadsheets do: 2.675 gives 2.68. Zero has no whole digits.
func digits(v float64, places int) (integer, fraction string) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', 14, 64), "e")
	exponent, _ := strconv.Atoi(power)
	all := []byte(strings.Repeat("0", places+1+max(0, -exponent)) + mantissa[:1] + mantissa[2:] + strings.Repeat("0", places+1+max(0, exponent)))
	point := places + 2 + max(0, exponent)
	if all[point+places] >= '5' {
		i := point + places - 1
		for ; all[i] == '9'; i-- {
			all[i] = '0'
		}
		all[i]++
	}
	return strings.TrimLeft(string(all[:point]), "0"), string(all[point : point+places])
}

// fill puts digits into the placeholders from the right. The first takes all that are left.
func (s section) fill(digits string, grouped bool) string {
	var backwards []string
	first, written := s.index(placeholders), 0
	put := func(digit string) {
		if grouped && written > 0 && written%3 == 0 {
			digit += ","
		}
		backwards, written = append(backwards, digit), written+1
	}
	for i, t := range slices.Backward(s.tokens) {
		switch {
		case t.is(placeholders) && digits != "":
			for once := true; digits != "" && (once || i == first); once = false {
				put(digits[len(digits)-1:])
				digits = digits[:len(digits)-1]
			}
		case t.is("0"):
			put("0")
		case !t.is("#?,"):
			backwards = append(backwards, t.text)
		}
	}
	slices.Reverse(backwards)
	return strings.Join(backwards, "")
}

func (s section) scientific(v float64, e int) string {
	mantissa := s.part(0, e)
	whole, decimals := mantissa.aroundPoint()
	step, exponent := max(whole.count(placeholders), 1), 0
	if v > 1e-300 {
		exponent = int(math.Floor(math.Log10(v)/float64(step))) * step
		if integer, _ := digits(v/math.Pow10(exponent), decimals.count(placeholders)); len(integer) > step {
			exponent += step
		}
	}
	sign := strings.Trim(s.tokens[e].text, "E-")
	if exponent < 0 {
		sign = "-"
	}
	return mantissa.decimal(v/math.Pow10(max(exponent, -300))) + "E" + sign + s.part(e+1, len(s.tokens)).fill(strconv.Itoa(max(exponent, -exponent)), false)
}

func (s section) fraction(v float64, slash int) string {
	start := slash
	end := slash + 1
	below := ""
	for start > 0 && s.tokens[start-1].is(placeholders) {
		start--
	}
	for ; end < len(s.tokens) && s.tokens[end].text != "" && strings.Trim(s.tokens[end].text, "0123456789#?") == ""; end++ {
		below += s.tokens[end].text
	}
	before, after := s.part(0, start), s.part(end, len(s.tokens)).fill("", false)
	mixed, whole := before.count(placeholders) > 0, 0.0
	if mixed {
		whole, v = math.Modf(v)
	}
	denominator, _ := strconv.ParseFloat(below, 64)
	if denominator == 0 {
		denominator = nearestDenominator(v, min(len(below), 4))
	}
	numerator := math.Round(v * denominator)
	if mixed && (numerator == 0 || numerator == denominator) {
		return strings.TrimSpace(before.fill(general(whole+numerator/denominator), false)) + after
	}
	integer, _ := digits(whole, 0)
	return before.fill(integer, false) + general(numerator) + "/" + general(denominator) + after
}

func nearestDenominator(v float64, length int) float64 {
	miss := func(d float64) float64 { return math.Abs(v - math.Round(v*d)/d) }
	best := 1.0
	for d := 2.0; d < math.Pow10(length); d++ {
		if miss(d) < miss(best)-1e-12 {
			best = d
		}
	}
	return best
}
