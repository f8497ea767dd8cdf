package look

import (
	"path"
	"strings"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// mostHighlighted bounds the bytes that are coloured at once, so that typing never waits long for it.
const mostHighlighted = 32 << 10

// Language colours code. The zero value leaves it plain.
type Language struct{ lexer chroma.Lexer }

// LanguageNamed takes a name such as follows a Markdown fence.
func LanguageNamed(name string) Language {
	if name == "" {
		return Language{}
	}
	return Language{lexers.Get(name)}
}

// LanguageOf goes by a file's name.
func LanguageOf(file string) Language { return Language{lexers.Match(path.Base(file))} }

// Highlight returns one line for each of source, with the same text.
func (l Language) Highlight(source []string) []Line {
	lines := make([]Line, len(source))
	plain := make([]string, len(source))
	for i, line := range source {
		lines[i] = Plain.Of(line)
		plain[i] = lines[i].String()
	}
	joined := strings.Join(plain, "\n") + "\n"
	if l.lexer == nil || len(joined) > mostHighlighted {
		return lines
	}
	tokens, err := l.lexer.Tokenise(nil, joined)
	if err != nil {
		return lines
	}
	var line Line
	at := 0
	for token := range tokens {
		for piece := range strings.Lines(token.Value) {
			content, ended := strings.CutSuffix(piece, "\n")
			line = append(line, styleOf(token.Type).Of(content)...)
			if !ended {
				continue
			}
			// What is shown must be what is there, whatever a lexer makes of it.
			if at < len(lines) && line.String() == plain[at] {
				lines[at] = line
			}
			line = nil
			at = at + 1
		}
	}
	return lines
}

func styleOf(token chroma.TokenType) Style {
	switch {
	case token == chroma.KeywordType, token == chroma.KeywordConstant, token.InSubCategory(chroma.LiteralNumber),
		token == chroma.NameBuiltin, token == chroma.NameAttribute, token == chroma.GenericSubheading:
		return Constant
	case token.InCategory(chroma.Keyword), token == chroma.OperatorWord, token.InSubCategory(chroma.CommentPreproc):
		return Keyword
	case token.InCategory(chroma.Comment):
		return Faint
	case token.InSubCategory(chroma.LiteralString), token == chroma.GenericInserted:
		return Literal
	case token == chroma.NameFunction, token == chroma.NameClass, token == chroma.NameTag, token == chroma.NameDecorator:
		return Name
	case token == chroma.GenericDeleted:
		return Bad
	case token == chroma.GenericHeading:
		return Bold
	default:
		return Plain
	}
}
