package doc

import (
	"strconv"
	"strings"
)

// Numeral writes the number of a list's entry in the style of "1", "a", "A", "i" or "I".
func Numeral(n int, style string) string {
	if n < 1 || n >= 4000 {
		return strconv.Itoa(n)
	}
	switch style {
	case "A":
		return strings.Repeat(string(rune('A'+(n-1)%26)), (n-1)/26+1)
	case "I":
		var out strings.Builder
		values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
		for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
			out.WriteString(strings.Repeat(letters, n/values[i]))
			n %= values[i]
		}
		return out.String()
	case "a", "i":
		return strings.ToLower(Numeral(n, strings.ToUpper(style)))
	default:
		return strconv.Itoa(n)
	}
}

// MaxLevels is how deep lists can be nested and still be counted.
const MaxLevels = 10

// Level brings a depth from 0 within those that can be counted.
func Level(depth int) int { return min(max(depth, 0), MaxLevels-1) }

// Counter numbers the entries of a list with levels.
type Counter struct {
	values [MaxLevels]int
	begun  [MaxLevels]bool
}

// Next counts an entry at a level, which starts the deeper ones anew.
func (c *Counter) Next(level, start int) {
	c.values[level]++
	if !c.begun[level] {
		c.values[level], c.begun[level] = start, true
	}
	clear(c.begun[level+1:])
}

// Restart makes the next entry at a level its first.
func (c *Counter) Restart(level int) { c.begun[level] = false }

// Value returns the latest number at a level, or start if it has had no entry.
func (c *Counter) Value(level, start int) int {
	if !c.begun[level] {
		return start
	}
	return c.values[level]
}
