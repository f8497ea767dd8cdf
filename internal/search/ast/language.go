package ast

import (
	goast "go/ast"
	"go/parser"
	"slices"
	"strings"

	"tend/internal/base/fault"
)

// language is one that ast-grep knows.
type language struct {
	name       string
	extensions string
	alias      string
	// unrecognised are the extensions that ast-grep does not take for the language's.
	unrecognised string
	// data is not searched beside code: almost any pattern parses as it and none is meant for it.
	data bool
}

var languages = []language{
	{name: "bash", extensions: ".sh .bash .zsh", alias: "shell"},
	{name: "c", extensions: ".c .h"},
	{name: "cpp", extensions: ".cc .cpp .cxx .hh .hpp .hxx .cu .ino .h", alias: "c++", unrecognised: ".hxx .h"},
	{name: "csharp", extensions: ".cs", alias: "c#"},
	{name: "css", extensions: ".css .scss", data: true},
	{name: "elixir", extensions: ".ex .exs"},
	{name: "go", extensions: ".go", alias: "golang"},
	{name: "haskell", extensions: ".hs"},
	{name: "html", extensions: ".html .htm", data: true},
	{name: "java", extensions: ".java"},
	{name: "javascript", extensions: ".js .jsx .mjs .cjs"},
	{name: "json", extensions: ".json", data: true},
	{name: "kotlin", extensions: ".kt .kts"},
	{name: "lua", extensions: ".lua"},
	{name: "php", extensions: ".php"},
	{name: "python", extensions: ".py .pyi"},
	{name: "ruby", extensions: ".rb"},
	{name: "rust", extensions: ".rs"},
	{name: "scala", extensions: ".scala .sc"},
	{name: "swift", extensions: ".swift"},
	{name: "tsx", extensions: ".tsx"},
	{name: "typescript", extensions: ".ts .mts .cts"},
	{name: "yaml", extensions: ".yaml .yml", data: true},
}

// isCalled reports whether a person may mean the language by a name or an extension.
func (l language) isCalled(name string) bool {
	name = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "."))
	return name == l.name || name != "" && name == l.alias || slices.Contains(strings.Fields(l.extensions), "."+name)
}

// languageNamed returns ast-grep's name for a language that is known.
func languageNamed(name string) string {
	return languages[slices.IndexFunc(languages, func(l language) bool { return l.isCalled(name) })].name
}

func isData(name string) bool {
	return slices.ContainsFunc(languages, func(l language) bool { return l.name == name && l.data })
}

// recognises reports whether ast-grep takes a file with the extension for one of the language.
func recognises(name, extension string) bool {
	return slices.ContainsFunc(languages, func(l language) bool {
		return l.name == name && slices.Contains(strings.Fields(l.extensions), extension) && !slices.Contains(strings.Fields(l.unrecognised), extension)
	})
}

// extensionsOf maps file extensions to their language: the one that is named, or else every one.
func extensionsOf(name string) (map[string]string, error) {
	byExtension := map[string]string{}
	var known []string
	for _, l := range languages {
		known = append(known, l.name)
		for extension := range strings.FieldsSeq(l.extensions) {
			if (name == "" || l.isCalled(name)) && byExtension[extension] == "" {
				byExtension[extension] = l.name
			}
		}
	}
	if len(byExtension) == 0 {
		return nil, fault.New(fault.Invalid, "unknown language %.40q. Use one of %s.", name, strings.Join(known, ", "))
	}
	if byExtension[".ts"] != "" {
		byExtension[".tsx"] = "tsx" // a grammar of its own, but TypeScript to whoever asks
	}
	return byExtension, nil
}

// form is a pattern as ast-grep gets it.
type form struct{ pattern, selector string }

// forms puts a pattern in context where its grammar would misread it alone,
// and so find nothing: Go takes errors.New($A) for a conversion to a type, and
// C takes free($A) for a declaration. Python takes "def $F():" for an empty body.
func forms(language string, q Query) []form {
	asGiven, pattern := []form{{q.Pattern, q.Selector}}, strings.TrimSpace(q.Pattern)
	if language == "python" && strings.HasSuffix(pattern, ":") {
		return []form{{pattern + " $$$", q.Selector}}
	}
	if q.Selector != "" || language != "go" && language != "c" && language != "cpp" {
		return asGiven
	}
	// Simple calls look alike in all three languages.
	parsed, _ := parser.ParseExpr(strings.NewReplacer("$", "_", "->", ".", "::", ".").Replace(pattern))
	switch expr := parsed.(type) {
	case *goast.CallExpr:
		switch expr.Fun.(type) {
		case *goast.Ident, *goast.SelectorExpr:
			if language == "go" {
				return []form{{"var _ = " + pattern, "call_expression"}}
			}
			return []form{{"int _ = " + pattern + ";", "call_expression"}}
		}
	case *goast.SelectorExpr:
		if language != "go" {
			break
		}
		value := form{"var _ = " + pattern, "selector_expression"}
		if _, couldBeType := expr.X.(*goast.Ident); couldBeType {
			return []form{value, {"var _ " + pattern, "qualified_type"}}
		}
		return []form{value}
	}
	return asGiven
}
