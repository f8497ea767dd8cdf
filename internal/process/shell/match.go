package shell

import (
	"path"
	"slices"
	"strings"
)

// Match is the answer to whether a command is of some kind.
type Match int

// The answers, from no to yes. Maybe means that it depends on an unknown word.
const (
	No Match = iota
	Maybe
	Yes
)

// Phrase is the start of a command, such as "git push --force".
type Phrase []string

// ParsePhrase reads one plain command, and reports whether it was one.
func ParsePhrase(source string) (Phrase, bool) {
	script := Parse(source)
	if len(script.Commands) == 0 {
		return nil, false
	}
	first := script.Commands[0]
	var phrase Phrase
	for _, word := range slices.Concat(first.Variables, first.Words) {
		phrase = append(phrase, word.Text)
		if word.Kind != Literal {
			return nil, false
		}
	}
	// More words than the first command has belong to a chain or a redirect.
	_, wraps := wrapperNamed(first.Program())
	passesOn := wraps || IsShell(first.Program()) || first.Program() == "find" || first.Program() == "eval"
	return phrase, len(script.Commands) == 1 && !script.Opaque || passesOn && !strings.ContainsAny(source, ";&|<>\n")
}

func (p Phrase) String() string {
	quoted := make([]string, len(p))
	for i, word := range p {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Starts reports whether the command begins with exactly these words, variables
// included. It is the strict reading, for what allows a command.
func (p Phrase) Starts(c Command) bool {
	words := slices.Concat(c.Variables, c.Words)
	return len(p) > len(c.Variables) && len(p) <= len(words) &&
		slices.EqualFunc(p, words[:len(p)], func(want string, word Word) bool { return word.Kind == Literal && word.Text == want })
}

// Describes is the wide reading, for what forbids a command. The program may be
// in any folder, variables and other options are passed over, and the phrase's
// options count wherever they stand: "rm -rf" describes `/bin/rm x -f -r`.
// A last word that ends in * stands for every word that starts so.
func (p Phrase) Describes(c Command) Match {
	last := len(p) - 1
	stem, open := strings.CutSuffix(p[last], "*")
	match := p.describes(c)
	if !open || stem == "" {
		return match
	}
	endings := []string{stem, c.Program()}
	for _, word := range c.Words {
		endings = append(endings, word.Text)
	}
	for _, ending := range endings {
		if slices.ContainsFunc([]string{ending, "./" + ending, strings.TrimPrefix(ending, "./")}, func(spelt string) bool { return strings.HasPrefix(spelt, stem) }) {
			match = max(match, append(slices.Clone(p[:last]), ending).describes(c))
		}
	}
	return match
}

func (p Phrase) describes(c Command) Match {
	for len(p) > 1 && strings.Contains(p[0], "=") {
		p = p[1:]
	}
	if c.Program() == "" {
		return Maybe
	} else if !strings.EqualFold(c.Program(), path.Base(p[0])) {
		return No
	}
	match := Yes
	var operands []string
	for _, word := range p[1:] {
		if (Word{Text: word}).IsOption() {
			match = min(match, hasOption(c.Program(), c.Words[1:], word))
		} else {
			operands = append(operands, word)
		}
	}
	return min(match, hasOperands(c.Words[1:], operands))
}

// is compares one argument with a word of a phrase.
func (w Word) is(want string) Match {
	switch {
	case w.Text == want:
		return Yes
	case w.Kind == Unknown:
		return Maybe
	case w.Kind == Glob:
		if matched, err := path.Match(w.Text, want); matched || err != nil {
			return Maybe
		}
	case !w.IsOption() && w.Text != "" && path.Clean(w.Text) == path.Clean(want):
		return Yes
	}
	return No
}

// usualSpelling gives one spelling to the options with which rm and git destroy.
func usualSpelling(program, option string) string {
	switch {
	case program != "rm" && program != "git" || !strings.HasPrefix(option, "-"):
		return option
	case listed("--force --recursive --delete", option):
		return option[1:3]
	case strings.HasPrefix(option, "--"):
		return option
	case program == "rm":
		return strings.ReplaceAll(option, "R", "r")
	default:
		return strings.ReplaceAll(option, "D", "df")
	}
}

func hasOption(program string, arguments []Word, option string) Match {
	whole, letters := No, ""
	option = usualSpelling(program, option)
	for _, argument := range arguments {
		argument.Text = usualSpelling(program, argument.Text)
		if argument.Text == "--" {
			break
		}
		if argument.IsOption() && argument.Text[1] != '-' {
			letters += argument.Text[1:]
		}
		if name, _, valued := strings.Cut(argument.Text, "="); valued && name == option {
			return Yes
		}
		if argument.Kind != Unknown || strings.ContainsAny(argument.Text[:min(1, len(argument.Text))], "$-") {
			whole = max(whole, argument.is(option))
		}
	}
	if option[1] != '-' && strings.Trim(option[1:], letters) == "" {
		return Yes
	}
	return whole
}

// hasOperands reports whether the first operands are these. A word after an
// option may be that option's value, as in git -C dir push, or an operand.
func hasOperands(arguments []Word, operands []string) Match {
	// reached[n] is whether exactly n operands can have been seen so far.
	reached := make([]Match, len(operands)+1)
	reached[0] = Yes
	mayBeValue := false
	for _, argument := range arguments {
		if argument.IsOption() || strings.HasPrefix(argument.Text, "+") && !slices.Contains(operands, argument.Text) {
			mayBeValue = argument.IsOption() && argument.Text != "--" && !strings.Contains(argument.Text, "=")
			continue
		}
		for n := len(operands) - 1; n >= 0; n-- {
			if argument.Kind == Unknown && !mayBeValue {
				reached[len(operands)] = max(reached[len(operands)], min(reached[n], Maybe))
			}
			reached[n+1] = max(reached[n+1], min(reached[n], argument.is(operands[n])))
			if !mayBeValue {
				reached[n] = No
			}
		}
		mayBeValue = false
	}
	return reached[len(operands)]
}
