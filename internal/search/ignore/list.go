package ignore

import "strings"

// rule is one line of an ignore file.
type rule struct {
	segments []segment
	negated  bool
	dirOnly  bool
	anchored bool // matched against the path instead of the name
}

func (r *rule) last() *segment { return &r.segments[len(r.segments)-1] }

const bucketCount = 32

// list holds the rules of one file in order, sorted into buckets by the last
// byte of the names that they can match, so that a name meets only a few.
type list [bucketCount][]candidate

// candidate rules most names out without a look at the rule itself.
type candidate struct {
	needs pairs
	*rule
}

func (l *list) candidates(name string) []candidate { return l[name[len(name)-1]%bucketCount] }

func parseList(text string, fold bool) *list {
	var l list
	for line := range strings.SplitSeq(text, "\n") {
		r := parseRule(strings.TrimSuffix(line, "\r"), fold)
		if r == nil {
			continue
		}
		buckets := r.last().finalBytes()
		needs := r.last().pairs()
		for i := range l {
			if buckets>>i&1 != 0 {
				l[i] = append(l[i], candidate{needs, r})
			}
		}
	}
	return &l
}

// parseRule returns nil for a line that can match nothing.
func parseRule(line string, fold bool) *rule {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	var r rule
	line, r.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	r.segments = parseGlob(strings.TrimPrefix(line, "/"), fold)
	if r.segments == nil {
		return nil
	}
	return &r
}

// trimSpaces drops the spaces at the end that no backslash protects.
func trimSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if line[i] == ' ' {
			continue
		}
		end = min(i+1, len(line))
	}
	return line[:end]
}
