package ignore

import (
	"math/bits"
	"strings"
)

// token is a star, or else the set of bytes that one place of a name may hold.
// Git's patterns know bytes, not characters.
type token struct {
	set  [4]uint64
	star bool
}

func (t *token) has(b byte) bool { return t.set[b>>6]>>(b&63)&1 != 0 }

func (t *token) add(lo, hi byte) {
	for b := int(lo); b <= int(hi); b++ {
		t.set[b>>6] |= 1 << (b & 63)
	}
}

// foldCase adds the lower case of each capital, since names are lowered.
func (t *token) foldCase() {
	const capitals = (1<<26 - 1) << ('A' - 64)
	t.set[1] |= (t.set[1] & capitals) << ('a' - 'A')
}

func (t *token) invert() {
	for i := range t.set {
		t.set[i] = ^t.set[i]
	}
}

// segment is the part of a pattern between two slashes.
type segment []token

// anyFolders reports whether the segment is "**".
func (s segment) anyFolders() bool {
	for _, t := range s {
		if !t.star {
			return false
		}
	}
	return len(s) > 1
}

// finalBytes has bit b % bucketCount set for every byte b that can end a match.
func (s segment) finalBytes() uint32 {
	if len(s) == 0 {
		return 0
	}
	last := s[len(s)-1]
	if last.star {
		return 1<<bucketCount - 1
	}
	all := last.set[0] | last.set[1] | last.set[2] | last.set[3]
	return uint32(all | bits.RotateLeft64(all, bucketCount))
}

// parseGlob returns nil for a malformed pattern, which git lets match nothing.
// The dialect must be git's own, which doublestar's is not: it has [:alpha:],
// has no braces, and matches bytes.
func parseGlob(pattern string, fold bool) []segment {
	var segments []segment
	current := make(segment, 0, len(pattern))
	for pattern != "" {
		var t token
		ok := true
		switch c := pattern[0]; {
		case c == '/' || strings.HasPrefix(pattern, `\/`):
			segments, current = append(segments, current), current[len(current):]
			_, pattern, _ = strings.Cut(pattern, "/")
			continue
		case c == '*':
			t.star, pattern = true, pattern[1:]
		case c == '?':
			t.invert()
			pattern = pattern[1:]
		case c == '[':
			t, pattern, ok = parseClass(pattern[1:], fold)
		default:
			c, pattern, ok = cutByte(pattern)
			t.add(c, c)
			if fold {
				t.foldCase()
			}
		}
		if !ok {
			return nil
		}
		current = append(current, t)
	}
	segments = append(segments, current)
	if current.anyFolders() {
		segments = append(segments, current[:1]) // "a/**" is what lies in a, not a itself
	}
	return segments
}

// cutByte takes one byte, which a backslash may precede.
func cutByte(pattern string) (b byte, rest string, ok bool) {
	pattern = strings.TrimPrefix(pattern, `\`)
	if pattern == "" {
		return 0, "", false
	}
	return pattern[0], pattern[1:], true
}

// parseClass reads what follows "[".
func parseClass(pattern string, fold bool) (t token, rest string, ok bool) {
	negated := strings.HasPrefix(pattern, "!") || strings.HasPrefix(pattern, "^")
	if negated {
		pattern = pattern[1:]
	}
	// The first member may be "]".
	for first := true; first || !strings.HasPrefix(pattern, "]"); first = false {
		pattern, ok = t.addMember(pattern)
		if !ok {
			return t, "", false
		}
	}
	if fold {
		t.foldCase()
	}
	if negated {
		t.invert()
	}
	return t, pattern[1:], true
}

// addMember takes one byte, range or named class from the inside of a class.
func (t *token) addMember(pattern string) (rest string, ok bool) {
	if inside, rest, closed := strings.Cut(pattern, "]"); closed && len(inside) > 2 && strings.HasPrefix(inside, "[:") && strings.HasSuffix(inside, ":") {
		bounds := namedClass(inside[2 : len(inside)-1])
		for i := 0; i < len(bounds); i += 2 {
			t.add(bounds[i], bounds[i+1])
		}
		return rest, bounds != ""
	}
	lo, rest, ok := cutByte(pattern)
	t.add(lo, lo)
	if len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
		var hi byte
		hi, rest, ok = cutByte(rest[1:])
		t.add(lo, hi)
	}
	return rest, ok
}

// namedClass returns the members of a POSIX class as pairs of bounds.
func namedClass(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
		"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}

// matches goes back only to the latest star, so no pattern takes exponential time.
func (s segment) matches(name string) bool {
	// Most rules are a star and an ending, which settles them from the back.
	for len(s) > 0 && !s[len(s)-1].star {
		if name == "" || !s[len(s)-1].has(name[len(name)-1]) {
			return false
		}
		s, name = s[:len(s)-1], name[:len(name)-1]
	}
	next, at := 0, 0
	retryNext, retryAt := -1, 0
	for at < len(name) {
		switch {
		case next < len(s) && s[next].star:
			next++
			if next == len(s) {
				return true
			}
			retryNext, retryAt = next, at
		case next < len(s) && s[next].has(name[at]):
			next, at = next+1, at+1
		case retryNext >= 0:
			retryAt++
			next, at = retryNext, retryAt
		default:
			return false
		}
	}
	for next < len(s) && s[next].star {
		next++
	}
	return next == len(s)
}

// matchPath is segment.matches one level up: names for bytes, and "**" for the star.
func matchPath(segments []segment, path string) bool {
	next := 0
	retryNext := -1
	retryPath := ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case next < len(segments) && segments[next].anyFolders():
			next++
			retryNext, retryPath = next, path
		case next < len(segments) && segments[next].matches(name):
			next, path = next+1, rest
		case retryNext >= 0:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			next, path = retryNext, retryPath
		default:
			return false
		}
	}
	return next == len(segments)
}
