package policy

import (
	"regexp"
	"strings"
	"sync"

	"tend/internal/process/shell"
)

// sedScripts returns the arguments that sed takes for scripts.
func sedScripts(arguments []shell.Word) []string {
	var scripts, operands []string
	for i := 0; i < len(arguments); i++ {
		word := arguments[i].Text
		script, attached := "", false
		switch {
		case !arguments[i].IsOption():
			operands = append(operands, word)
			continue
		case spells(word, "--expression"):
			_, script, attached = strings.Cut(word, "=")
		case spells(word, "-e"):
			_, script, _ = strings.Cut(word, "e")
			attached = script != ""
		case spells(word, "--line-length") && !strings.Contains(word, "="), word[1] != '-' && strings.HasSuffix(word, "l"):
			i++
			continue
		default:
			continue
		}
		if !attached && i+1 < len(arguments) {
			i++
			script = arguments[i].Text
		}
		scripts = append(scripts, script)
	}
	if len(scripts) == 0 {
		return operands[:min(1, len(operands))]
	}
	return scripts
}

// printingSed fits a script of addresses and the commands that neither write nor run anything.
var printingSed = sync.OnceValue(func() *regexp.Regexp {
	const bracket = `\[\^?\]?(?:\[:\w+:\]|[^\]\[\n])*\]`
	pattern := func(delimiter string) string {
		return `(?:\\.|` + bracket + `|[^\\\[\n` + delimiter + `])*` + delimiter
	}
	commands := []string{`[\s;{}!,$0-9~+pPdDnNgGhHxlqQzF=]`, `/` + pattern("/") + `[IM]*`}
	for _, delimiter := range []string{"/", `\|`, "#", ",", ":", "@", "!", "%"} {
		replacement := `(?:\\.|[^\\\n` + delimiter + `])*` + delimiter
		commands = append(commands, `s`+delimiter+pattern(delimiter)+replacement+`[gpiImM0-9]*`, `y`+delimiter+replacement+replacement)
	}
	return regexp.MustCompile(`^(?:` + strings.Join(commands, "|") + `)*$`)
})

func sedOnlyPrints(script string) bool { return printingSed().MatchString(script) }
