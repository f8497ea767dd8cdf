package shell

import (
	"slices"
	"strings"
)

// wrapper describes a program that starts the command in its arguments.
type wrapper struct {
	// valued lists the options that take the next word as their value.
	valued string
	// operands is how many words of its own follow the options.
	operands int
	// transparent wrappers have no effect of their own, given only the options in harmless.
	transparent bool
	harmless    string
}

func wrapperNamed(program string) (wrapper, bool) {
	switch program {
	case "env":
		return wrapper{valued: "-u --unset -C --chdir -a --argv0", transparent: true}, true
	case "timeout", "gtimeout":
		return wrapper{valued: "-s --signal -k --kill-after", operands: 1, transparent: true, harmless: "-s --signal -k --kill-after --foreground --preserve-status"}, true
	case "nice":
		return wrapper{valued: "-n --adjustment", transparent: true, harmless: "-n --adjustment"}, true
	case "time":
		return wrapper{valued: "-f --format -o --output", transparent: true, harmless: "-p -v"}, true
	case "stdbuf":
		return wrapper{valued: "-i -o -e", transparent: true, harmless: "-oL -eL -o0 -e0"}, true
	case "command", "builtin", "exec":
		return wrapper{valued: "-a", transparent: true}, true
	case "xargs":
		return wrapper{valued: "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars", transparent: true, harmless: "-0 -r -n -n1 -P -L -I -I{} -d"}, true
	case "sudo", "doas":
		return wrapper{valued: "-u --user -g --group -C -D --chdir -h --host -p --prompt -R -r -T -t -U"}, true
	case "nohup", "setsid", "busybox", "unbuffer", "caffeinate":
		return wrapper{}, true
	case "ionice":
		return wrapper{valued: "-c -n --class --classdata"}, true
	case "strace", "ltrace":
		return wrapper{valued: "-o -e -s -u -E"}, true
	case "chroot", "taskset", "chrt", "flock":
		return wrapper{valued: "-w --timeout -E", operands: 1}, true
	case "watch":
		return wrapper{valued: "-n --interval"}, true
	}
	return wrapper{}, false
}

// IsShell reports whether a program reads this package's language.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, program)
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// add records a command, then whatever it starts in turn.
func (s *Script) add(words []Word, in context) {
	in.depth++
	if in.depth > maxDepth {
		s.addUnknown("")
		return
	}
	at := len(s.Commands)
	s.Commands = append(s.Commands, Command{Variables: in.variables, Words: words})
	program := s.Commands[at].Program()
	arguments := words[1:]
	transparent := false
	switch w, wraps := wrapperNamed(program); {
	case program == "command" && len(arguments) > 0 && listed("-v -V", arguments[0].Text):
	case wraps:
		transparent = s.addWrapped(at, program, w, arguments, in)
	case IsShell(program):
		transparent = s.addShell(at, arguments, in)
	case program == "eval":
		s.readWords(arguments, in)
	case program == "trap" && len(arguments) > 1, program == "alias":
		s.addDeferred(program, arguments, in)
	case program == "su":
		if i := slices.IndexFunc(arguments, func(w Word) bool { return w.Text == "-c" }); i >= 0 && i+1 < len(arguments) {
			s.readWords(arguments[i+1:i+2], in)
		}
	case program == "find":
		s.addFound(arguments, in)
	}
	// Only the bare name is surely the well-known program: ./env could be anything.
	s.Commands[at].Transparent = transparent && words[0].Text == program
}

// addWrapped adds the wrapped command, and reports whether the wrapper is transparent.
func (s *Script) addWrapped(at int, program string, w wrapper, rest []Word, in context) bool {
	placeholder := ""
	for ; len(rest) > 0 && (rest[0].IsOption() || rest[0].Text == "-"); rest = rest[1:] {
		option := rest[0]
		if option.Text == "--" {
			rest = rest[1:]
			break
		}
		if program == "env" && (strings.HasPrefix(option.Text, "--s") || option.Text != "-" && option.Text[1] != '-' && strings.Contains(option.Text, "S")) {
			s.addUnknown("") // -S splits its value by rules of its own
			return false
		}
		w.transparent = w.transparent && listed(w.harmless, option.Text)
		value, attached := strings.CutPrefix(option.Text, "-I")
		if takesValue(w, option.Text) && len(rest) > 1 {
			rest = rest[1:]
			value = rest[0].Text
		}
		if attached {
			placeholder = value
		}
		if option.Kind != Literal || rest[0].Kind != Literal {
			s.addUnknown("")
		}
	}
	for _, operand := range rest[:min(w.operands, len(rest))] {
		rest = rest[1:]
		if operand.Kind != Literal {
			s.addUnknown("")
		}
	}
	for ; (program == "env" || program == "sudo") && len(rest) > 0 && strings.Contains(rest[0].Text, "="); rest = rest[1:] {
		in = in.with(rest[0])
	}
	s.Commands[at].Passes = len(rest)
	switch {
	case len(rest) == 0:
		return false
	case program == "watch":
		s.readWords(rest, in)
	case program == "flock" && rest[0].Text == "-c":
		s.readWords(rest[1:], in)
	case program == "xargs":
		s.add(append(filledIn(rest, placeholder), Word{Text: "$", Kind: Unknown}), in)
	default:
		s.add(rest, in)
	}
	return w.transparent
}

// takesValue also knows a run of letters whose last takes the value, as in xargs -0n 1.
func takesValue(w wrapper, option string) bool {
	if strings.HasPrefix(option, "--") {
		return listed(w.valued, option)
	}
	for i := 1; i < len(option); i++ {
		if listed(w.valued, "-"+option[i:i+1]) {
			return i == len(option)-1
		}
	}
	return false
}

// filledIn marks the words into which xargs or find puts a name.
func filledIn(words []Word, placeholder string) []Word {
	words = slices.Clone(words)
	for i, word := range words {
		if placeholder != "" && strings.Contains(word.Text, placeholder) {
			words[i].Kind = Unknown
		}
	}
	return words
}

// addShell adds what a shell is given to run, and reports whether it does nothing else.
func (s *Script) addShell(at int, rest []Word, in context) bool {
	plain := true
	inline := false
	fromInput := false
	for ; len(rest) > 0 && rest[0].Kind == Literal && rest[0].Text != "" && strings.ContainsAny(rest[0].Text[:1], "-+"); rest = rest[1:] {
		option := rest[0].Text
		if option == "--version" || option == "--help" {
			return false
		}
		short := !strings.HasPrefix(option, "--")
		inline, fromInput = inline || short && strings.Contains(option, "c"), fromInput || short && strings.Contains(option, "s")
		plain = plain && strings.Trim(option, "-ceux") == ""
		if len(rest) > 1 && (short && strings.ContainsAny(option, "oO") || listed("--rcfile --init-file", option)) {
			rest = rest[1:]
		}
	}
	switch {
	case inline && len(rest) > 0:
		s.readWords(rest[:1], in)
		return plain
	case len(rest) > 0 && !fromInput && rest[0].Kind != Unknown && rest[0].Text != "/dev/stdin":
		// A script file is a program like any other.
	case in.input != nil:
		s.readWords([]Word{*in.input}, in)
	default:
		s.Commands[at].Piped = true
		s.addUnknown("")
	}
	return false
}

// readWords reads words that are joined and run as a script.
func (s *Script) readWords(words []Word, in context) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
		if word.Kind != Literal {
			s.addUnknown("")
		}
	}
	s.read(strings.Join(texts, " "), in)
}

// addDeferred adds the scripts that trap and alias keep for later.
func (s *Script) addDeferred(program string, arguments []Word, in context) {
	s.Opaque = true
	for _, argument := range arguments {
		if program == "alias" {
			_, argument.Text, _ = strings.Cut(argument.Text, "=")
		}
		s.readWords([]Word{argument}, in)
	}
}

func (s *Script) addFound(rest []Word, in context) {
	for ; len(rest) > 0; rest = rest[1:] {
		if !listed("-exec -execdir -ok -okdir", rest[0].Text) {
			continue
		}
		end := slices.IndexFunc(rest, func(w Word) bool { return w.Text == ";" || w.Text == "+" })
		if end < 0 {
			end = len(rest) - 1
		}
		if end > 1 {
			s.add(filledIn(rest[1:end], "{}"), in)
		}
		rest = rest[end:]
	}
}
