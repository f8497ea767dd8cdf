package doc

import (
	"strings"
)

// Marks carry a number through a reader, around words, so that an editor learns
// where they end up. They are noncharacters, which Unicode sets aside for such use.
const (
	firstDigit = '\ufdd0'
	markEnd    = '\ufde0'
	// markLead is how the UTF-8 of each begins.
	markLead = "\xef\xb7"
)

func isMark(r rune) bool { return firstDigit <= r && r <= markEnd }

// Mark puts a number around words.
func Mark(number int, words string) string {
	digits := string(firstDigit + rune(number%16))
	for number /= 16; number > 0; number /= 16 {
		digits = string(firstDigit+rune(number%16)) + digits
	}
	return digits + words + string(markEnd)
}

// CutMark splits s at its first marked words. The number is -1 if there are none.
func CutMark(s string) (before string, number int, words, after string) {
	start := strings.IndexFunc(s, isMark)
	if start < 0 {
		return s, -1, "", ""
	}
	marked, after, _ := strings.Cut(s[start:], string(markEnd))
	words = strings.TrimLeftFunc(marked, isMark)
	for _, digit := range marked[:len(marked)-len(words)] {
		number = number*16 + int(digit-firstDigit)
	}
	return s[:start], number, words, after
}

// Unmarked returns s without marks. A reader compares text only in this form.
func Unmarked(s string) string {
	if !strings.Contains(s, markLead) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if isMark(r) {
			return -1
		}
		return r
	}, s)
}
