package sqlite

import (
	"math"
	"strconv"
	"strings"

	"tend/internal/files/change"
)

// The constructors below give values the one spelling by which rows are compared.

func integer(n int64) change.Value { return change.Integer + change.Value(strconv.FormatInt(n, 10)) }

// float writes the fewest digits that give the number back, in a form that is JSON too.
func float(f float64) change.Value {
	digits := strconv.FormatFloat(f, 'g', -1, 64)
	if size := math.Abs(f); math.IsInf(f, 0) {
		digits = strings.TrimPrefix(digits[:1], "+") + "9e999"
	} else if size == 0 || size >= 1e-6 && size < 1e21 {
		digits = strconv.FormatFloat(f, 'f', -1, 64)
		if !strings.Contains(digits, ".") {
			digits += ".0"
		}
	}
	return change.Real + change.Value(digits)
}

func textValue(s string) change.Value { return change.Text + change.Value(s) }

func number(v change.Value) int64 {
	n, _ := strconv.ParseInt(v.Content(), 10, 64)
	return n
}
