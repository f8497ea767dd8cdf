package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tend/internal/process/shell"
)

// actingOptions has, for programs that otherwise only read, the options with which they write, send or run something.
// One letter counts in any run of letters, and a long option when it is abbreviated too.
var actingOptions = map[string]string{
	"sed": "-i -I --in-place -f --file", "awk": "-i --include -f --file -E --exec -l --load -o -p -d --pretty-print --profile --dump-variables",
	"perl": "-i", "ruby": "-i", "yq": "-i -s --split-exp", "sort": "-o --output --compress-program", "shuf": "-o --output",
	"find": "-fprint -fprint0 -fprintf -fls", "fd": "-x -X --exec --exec-batch", "rg": "--pre --hostname-bin", "ag": "--pager", "ack": "--pager",
	"tar": "-x -c -r -u -A -I -F --extract --get --create --append --update --delete --concatenate --catenate --use-compress-program --to-command " +
		"--checkpoint-action --info-script --new-volume-script --rsh-command --index-file --volno-file --remove-files",
	"tree": "-o -R", "less": "-o -O --log-file --LOG-FILE", "bat": "--pager", "man": "-P -H --pager --html", "file": "-C --compile",
	"base64": "-o --output", "iconv": "-o --output", "xmllint": "-o --output --shell", "date": "-s --set", "printf": "-v", "uniq": "", "xxd": "",
	"time": "-o --output", "strace": "-o --output", "ltrace": "-o --output", "env": "-C --chdir",
	"gofmt": "-w", "goimports": "-w", "gofumpt": "-w", "shfmt": "-w", "prettier": "-w", "clang-format": "-i", "autopep8": "-i", "yapf": "-i",
	"rubocop": "-a -A -x --autocorrect --autocorrect-all", "codespell": "-w --write-changes",
	"curl": "-o -O -T -d -F -X -K -D -c --output --remote-name --remote-name-all --upload-file --data --data-binary --data-raw --data-urlencode " +
		"--json --form --request --config --dump-header --cookie-jar --trace --trace-ascii",
	"go env": "-w -u", "go list": "-toolexec", "go vet": "-vettool -toolexec -fix", "gh api": "-X -f -F --method --field --raw-field --input",
	"git diff": gitActs, "git log": gitActs, "git show": gitActs, "git blame": gitActs, "git shortlog": gitActs, "git rev-list": gitActs,
	"git diff-tree": gitActs, "git range-diff": gitActs, "git whatchanged": gitActs, "git stash": gitActs, "git reflog": gitActs,
	"git grep": "-O --open-files-in-pager", "git archive": "-o --output --exec", "git hash-object": "-w", "git fsck": "--lost-found",
	"git ls-remote": "--upload-pack --exec", "git fetch": "--upload-pack", "git pull": "--upload-pack", "git clone": "-u -c --upload-pack --config",
	"git push": "--receive-pack --exec", "git rebase": "-x --exec", "git difftool": "-x --extcmd", "git symbolic-ref": "-d --delete", "git remote": "", "git notes": "",
	"git branch": "-d -D -m -M -c -C -f -u -t --delete --move --copy --force --track --set-upstream-to --unset-upstream --edit-description",
	"git tag":    "-d -a -s -u -f -m -F --delete --annotate --sign --force --message --file",
	"git config": "-e --edit --add --unset --unset-all --replace-all --rename-section --remove-section",
}

const (
	gitActs = "--output --ext-diff"
	// actsEverywhere are the options that turn any checker into a program that changes files.
	actsEverywhere = "--write --fix --fix-only --in-place --inplace --apply"
	// onlyLooks are the options that make a program that acts only say what it would do.
	onlyLooks = "--check --check-only --dry-run --dryrun --diff --list --list-only --stat --numstat --summary --noEmit --version --help --verify-no-changes"
)

// lookingLetters are the short options that do what onlyLooks do.
var lookingLetters = map[string]string{
	"unzip": "lptvZ", "gzip": "clt", "gunzip": "clt", "bzip2": "ct", "xz": "clt", "zstd": "clt", "crontab": "l", "kill": "l0", "make": "nq", "rsync": "n",
	"git add": "n", "git rm": "n", "git mv": "n", "git push": "n", "git clean": "n", "git prune": "n",
}

// otherNames are the names that the same programs also have.
var otherNames = map[string]string{
	"gsed": "sed", "gawk": "awk", "mawk": "awk", "nawk": "awk", "gfind": "find", "gsort": "sort", "gtar": "tar", "bsdtar": "tar", "fdfind": "fd", "batcat": "bat",
}

// identify returns a command's program, with the subcommand of those whose tables go by it, and the arguments after that.
func identify(command shell.Command) (name string, arguments []shell.Word) {
	name, arguments = command.Program(), command.Words[1:]
	if usual, ok := otherNames[name]; ok {
		return usual, arguments
	}
	if !listed(withSubcommands, name) || name == "make" {
		return name, arguments
	}
	for i := 0; i < len(arguments); i++ {
		if !arguments[i].IsOption() {
			return name + " " + arguments[i].Text, arguments[i+1:]
		}
		if listed("-C -c --git-dir --work-tree --namespace", arguments[i].Text) {
			i++
		}
	}
	return name, arguments
}

// actsOf returns the ways in which a command goes beyond reading, as far as its first words need not show them.
func actsOf(command shell.Command) []string {
	name, arguments := identify(command)
	arguments = arguments[:max(0, len(arguments)-command.Passes)]
	options, known := actingOptions[name]
	var acts []string
	for i, argument := range arguments {
		if name == "tar" && i == 0 && !argument.IsOption() {
			argument.Text = "-" + argument.Text // tar xf
		}
		if known && argument.Kind == shell.Unknown {
			acts = append(acts, "an unknown word")
		}
		for option := range strings.FieldsSeq(options) {
			if spells(argument.Text, option) {
				acts = append(acts, option)
			}
		}
		if option, _, _ := strings.Cut(argument.Text, "="); listed(actsEverywhere, option) {
			acts = append(acts, option)
		}
	}
	if operandsAct(name, arguments) {
		acts = append(acts, "its operands")
	}
	return acts
}

func spells(argument, option string) bool {
	argument, _, _ = strings.Cut(argument, "=")
	switch {
	case strings.HasPrefix(option, "--"):
		return len(argument) > 2 && strings.HasPrefix(option, argument)
	case len(option) == 2:
		return strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "--") && strings.Contains(argument, option[1:])
	}
	return argument == option || argument == "-"+option
}

// operandsAct knows the programs in which a script, or one more operand, makes the difference.
func operandsAct(name string, arguments []shell.Word) bool {
	var operands []string
	has := func(options string) bool {
		return slices.ContainsFunc(arguments, func(w shell.Word) bool {
			option, _, _ := strings.Cut(w.Text, "=")
			return listed(options, option)
		})
	}
	for _, argument := range arguments {
		if !argument.IsOption() {
			operands = append(operands, argument.Text)
		}
	}
	switch name {
	case "sed":
		return slices.ContainsFunc(sedScripts(arguments), func(script string) bool { return !sedOnlyPrints(script) })
	case "awk":
		return slices.ContainsFunc(arguments, func(w shell.Word) bool { return awkActs().MatchString(strings.ReplaceAll(w.Text, "||", "")) })
	case "uniq", "xxd":
		return len(slices.DeleteFunc(operands, func(s string) bool { return strings.Trim(s, "0123456789") == "" })) > 1 ||
			slices.ContainsFunc(arguments, func(w shell.Word) bool { return w.Kind == shell.Glob })
	case "git branch", "git tag":
		return len(operands) > 0 && !has("-l --list --contains --no-contains --merged --no-merged --points-at")
	case "git config":
		return len(operands) > 1 && operands[0] != "get" && !has("--get --get-all --get-regexp") || len(operands) == 1 && operands[0] == "edit"
	case "git symbolic-ref":
		return len(operands) > 1
	case "git remote", "git notes", "git submodule", "git worktree":
		return len(operands) > 0 && !listed("show get-url list status summary", operands[0])
	case "git reflog":
		return len(operands) > 0 && listed("expire delete drop write", operands[0])
	case "npm audit", "npm version", "pnpm version", "yarn version", "poetry version", "uv version":
		return len(operands) > 0
	}
	return false
}

var awkActs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)system|\||@|print.*>`) })

// onlyLooksAt returns how many of a command's words it takes to include those that keep it from acting, or 0.
func onlyLooksAt(command shell.Command) int {
	name, arguments := identify(command)
	if strings.HasPrefix(actingOptions[name], gitActs) || listed("ls cat grep rg", name) {
		return 0 // it only looks anyway
	}
	first := slices.IndexFunc(arguments, func(w shell.Word) bool {
		option, _, _ := strings.Cut(w.Text, "=")
		return listed(onlyLooks, option) || w.IsOption() && w.Text[1] != '-' && strings.ContainsAny(w.Text, lookingLetters[name])
	})
	if first < 0 {
		return 0
	}
	return len(command.Words) - len(arguments) + first + 1
}
