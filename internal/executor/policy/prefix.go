package policy

import (
	"slices"
	"strings"

	"tend/internal/process/shell"
)

// maxPrefixes is how many prefixes one answer may grant: more would not be read.
const maxPrefixes = 4

// covering returns the phrase that allows a command, or nil.
func covering(phrases []shell.Phrase, command shell.Command) shell.Phrase {
	for _, phrase := range phrases {
		if phrase.Starts(command) && spellsOut(command, len(phrase)-len(command.Variables)) {
			return phrase
		}
	}
	return nil
}

// spellsOut reports whether a command's first words show each way in which it
// destroys, writes or runs: "git push" leaves --force to a person, and "sed" -i.
func spellsOut(command shell.Command, length int) bool {
	spelled := shell.Command{Words: command.Words[:length], Passes: max(0, command.Passes-(len(command.Words)-length))}
	shown := actsOf(spelled)
	return len(dangersOf(spelled)) >= len(dangersOf(command)) &&
		!slices.ContainsFunc(actsOf(command), func(act string) bool { return !slices.Contains(shown, act) })
}

// cover returns the phrases that a script needs of those given, and the commands that none covers.
func cover(phrases []shell.Phrase, script shell.Script) (used []shell.Phrase, left []shell.Command) {
	for _, command := range script.Commands {
		if command.Transparent {
			continue
		}
		if phrase := covering(phrases, command); phrase == nil {
			left = append(left, command)
		} else {
			used = addPhrase(used, phrase)
		}
	}
	return used, left
}

func hasPhrase(phrases []shell.Phrase, phrase shell.Phrase) bool {
	return slices.ContainsFunc(phrases, func(other shell.Phrase) bool { return slices.Equal(other, phrase) })
}

func addPhrase(phrases []shell.Phrase, phrase shell.Phrase) []shell.Phrase {
	if hasPhrase(phrases, phrase) {
		return phrases
	}
	return append(phrases, phrase)
}

// prefixesFor returns the prefixes that would cover the commands, or nil if one of them has none.
func prefixesFor(commands []shell.Command) []shell.Phrase {
	var prefixes []shell.Phrase
	for _, command := range commands {
		length := prefixLength(command)
		if length == 0 || len(dangersOf(command)) > 0 {
			return nil
		}
		length = max(length, onlyLooksAt(command))
		for !spellsOut(command, length) {
			length++
		}
		var prefix shell.Phrase
		for _, word := range slices.Concat(command.Variables, command.Words[:length]) {
			prefix = append(prefix, word.Text)
			if word.Kind != shell.Literal {
				return nil
			}
		}
		prefixes = addPhrase(prefixes, prefix)
		if len(prefixes) > maxPrefixes {
			return nil
		}
	}
	return prefixes
}

const (
	// withSubcommands do something quite different with each first argument.
	withSubcommands = "git go cargo npm pnpm yarn bun deno npx bunx pip pip3 uv uvx pipx poetry pdm hatch conda mamba micromamba make just rake mix " +
		"docker podman kubectl helm terraform gh glab aws gcloud az brew apt apt-get dnf pacman systemctl dotnet swift gradle gradlew mvn mvnw bazel " +
		"bundle gem composer rails rustup hg svn jj ssh tmux tend"
	// withThirdWord are subcommands that only say which family, or which script, follows.
	withThirdWord = "run run-script exec x dlx tool compose container image volume network system stash remote submodule worktree config pr issue repo release s3 pip mod"
	// interpreters run any code, so only a script or a module makes a prefix.
	interpreters = "python node ruby perl php lua pwsh powershell osascript Rscript fish source . eval"
)

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// prefixLength returns how many words say what a command is, or 0 if no start of it does.
func prefixLength(command shell.Command) int {
	program, words := command.Program(), command.Words
	switch {
	case program == "", listed("eval awk gawk mawk nawk sqlite3 psql mysql mariadb ed ex vi vim nvim", program):
		return 0
	case shell.IsShell(program) || listed(interpreters, program) || listed(interpreters, strings.TrimRight(program, "0123456789.")):
		if len(words) > 2 && words[1].Text == "-m" {
			return 2 + max(1, prefixLength(shell.Command{Words: words[2:]}))
		} else if len(words) > 1 && !strings.HasPrefix(words[1].Text, "-") {
			return 2
		}
		return 0
	case !listed(withSubcommands, program):
		return 1
	case len(words) == 1:
		return 0 // the bare name would cover every subcommand
	case words[1].IsOption():
		return len(words) // the options' values cannot be told from the subcommand
	case !listed(withThirdWord, words[1].Text):
		return 2
	case len(words) > 2 && !words[2].IsOption():
		return 3
	default:
		return len(words)
	}
}

func quoted(phrases []shell.Phrase, conjunction string) string {
	names := make([]string, len(phrases))
	for i, phrase := range phrases {
		names[i] = "`" + phrase.String() + "`"
	}
	return strings.Join(names, " "+conjunction+" ")
}
