package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Kind is how much of a word is known before the script runs.
type Kind int

// The kinds, from the best known to the least.
const (
	Literal Kind = iota
	// Glob stands for the names that match its text.
	Glob
	// Unknown may be anything, and any number of words.
	Unknown
)

// Word is one word, without its quotes. In an unknown word's text, $HOME is
// "~", $PWD is "." and any other expansion is "$".
type Word struct {
	Text string
	Kind Kind
}

// IsOption reports whether the word starts with a dash and is more than one.
func (w Word) IsOption() bool { return len(w.Text) > 1 && w.Text[0] == '-' }

// Quote returns text as one word of a script.
func Quote(text string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%"
	if text != "" && strings.Trim(text, harmless) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// expandWord returns the words that braces make of one, as in a.{go,md}.
func expandWord(word *syntax.Word) []Word {
	split := &syntax.Word{Parts: word.Parts}
	if !syntax.SplitBraces(split) {
		return []Word{plainWord(word)}
	}
	// Sequences and many lists could multiply without bound.
	const maxLists, maxCommas = 3, 24
	whole := plainWord(word)
	if strings.Contains(whole.Text, "..") || strings.Count(whole.Text, "{") > maxLists || strings.Count(whole.Text, ",") > maxCommas {
		return []Word{{Text: whole.Text, Kind: Unknown}}
	}
	var words []Word
	for each, err := range expand.BracesSeq(nil, split) {
		if err != nil {
			return []Word{{Text: whole.Text, Kind: Unknown}}
		}
		if expanded := plainWord(each); expanded.Text != "" {
			words = append(words, expanded)
		}
	}
	return words
}

type wordBuilder struct {
	text strings.Builder
	kind Kind
}

func plainWord(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	var b wordBuilder
	b.parts(word.Parts, false)
	return Word{Text: b.text.String(), Kind: b.kind}
}

// document returns a here-document's text, in which quotes and wildcards are plain.
func document(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	var b wordBuilder
	b.parts(word.Parts, true)
	return Word{Text: b.text.String(), Kind: b.kind}
}

func (b *wordBuilder) parts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.literal(part.Value, quoted)
		case *syntax.SglQuoted:
			b.singleQuoted(part)
		case *syntax.DblQuoted:
			b.parts(part.Parts, true)
		default:
			b.kind = Unknown
			b.text.WriteString(standIn(part))
		}
	}
}

func (b *wordBuilder) literal(value string, quoted bool) {
	for i := 0; i < len(value); i++ {
		c := value[i]
		switch {
		case c == '\\' && i+1 < len(value) && (!quoted || strings.IndexByte("$`\"\\", value[i+1]) >= 0):
			i++
			c = value[i]
		case !quoted && (c == '*' || c == '?' || c == ']' && strings.Contains(b.text.String(), "[")):
			b.kind = max(b.kind, Glob)
		}
		b.text.WriteByte(c)
	}
}

func (b *wordBuilder) singleQuoted(part *syntax.SglQuoted) {
	value := part.Value
	if part.Dollar {
		var err error
		value, err = expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
		if err != nil {
			b.kind = Unknown
		}
	}
	b.text.WriteString(value)
}

func standIn(part syntax.WordPart) string {
	if variable, ok := part.(*syntax.ParamExp); ok && isPlainVariable(variable) {
		switch variable.Param.Value {
		case "HOME":
			return "~"
		case "PWD":
			return "."
		}
	}
	return "$"
}

// isPlainVariable is true of $NAME and ${NAME}. The other forms can assign, or run code.
func isPlainVariable(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil && p.Names == 0
}
