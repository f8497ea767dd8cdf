package docx

import (
	"cmp"
	"strconv"
	"strings"

	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/office"
)

const bullet = "-"

// lists works out the labels that Word shows, which the file does not hold.
type lists struct{ byID map[string]*list }

type list struct {
	levels [doc.MaxLevels]*office.Node
	// restarts are numbers at which levels start when the list first uses them.
	restarts map[int]int
	// counter is shared by the lists of one definition, which continue each other.
	counter *doc.Counter
}

func readLists(files *office.Package, entry string) (*lists, error) {
	root, err := files.Optional(entry)
	definitions, byStyle := map[string]list{}, map[string]list{}
	for _, n := range root.All("abstractNum") {
		definition := list{counter: &doc.Counter{}}
		definition.define(n)
		definitions[n.Attr("abstractNumId")], byStyle[n.Child("styleLink").Attr("val")] = definition, definition
	}
	for _, n := range root.All("abstractNum") {
		if style := n.Child("numStyleLink").Attr("val"); style != "" {
			definitions[n.Attr("abstractNumId")] = byStyle[style]
		}
	}
	all := &lists{byID: map[string]*list{}}
	for _, n := range root.All("num") {
		l := definitions[n.Child("abstractNumId").Attr("val")]
		l.define(n)
		l.counter, l.restarts = cmp.Or(l.counter, &doc.Counter{}), map[int]int{}
		for _, override := range n.All("lvlOverride") {
			if start := override.Child("startOverride"); start != nil {
				l.restarts[override.Int("ilvl", 0)] = start.Int("val", 1)
			}
		}
		all.byID[n.Attr("numId")] = &l
	}
	return all, err
}

func (l *list) define(n *office.Node) {
	for _, level := range n.All("lvl") {
		l.levels[doc.Level(level.Int("ilvl", 0))] = level
	}
}

// next counts a paragraph, and returns its label and depth. One in no list has no label.
func (all *lists) next(at place) (label string, depth int) {
	l, level := all.byID[at.list], doc.Level(at.level)
	depth = max(level, at.indent)
	switch {
	case at.list == "" || at.list == "0":
		return "", 0
	case l == nil || l.levels[level] == nil:
		return bullet, depth
	}
	start, restart := l.restarts[level]
	delete(l.restarts, level)
	if restart {
		l.counter.Restart(level)
	} else {
		start = l.start(level)
	}
	l.counter.Next(level, start)
	if l.levels[level].Find("numFmt").Attr("val") == "bullet" {
		return bullet, depth
	}
	const longest = 255
	label = text.Clip(l.levels[level].Child("lvlText").Attr("val"), longest)
	for i := range level + 1 {
		label = strings.Replace(label, "%"+strconv.Itoa(i+1), l.numeral(i, on(l.levels[level].Child("isLgl"))), 1)
	}
	return strings.TrimSpace(label), depth
}

func (l *list) start(level int) int { return l.levels[level].Child("start").Int("val", 1) }

func (l *list) numeral(level int, decimal bool) string {
	n, style := l.counter.Value(level, l.start(level)), l.levels[level].Find("numFmt").Attr("val")
	switch {
	case style == "none":
		return ""
	case style == "decimalZero" && n < 10:
		return "0" + strconv.Itoa(n)
	case decimal:
		return strconv.Itoa(n)
	default:
		return doc.Numeral(n, map[string]string{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}[style])
	}
}
