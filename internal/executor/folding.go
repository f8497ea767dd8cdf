package executor

import (
	"slices"
	"strings"

	"tend/internal/process/shell"
	"tend/internal/tool"
)

// printers are programs whose output is the very thing that was asked for.
var printers = strings.Fields(`cat tac nl head tail less more bat sed awk gawk cut tr sort uniq paste column jq yq
	grep egrep fgrep rg ag git diff comm ls find fd tree xargs od xxd hexdump strings zcat zgrep unzip tar
	printf seq yes curl wget sqlite3 psql mysql`)

// mayFold reports whether a command's output is a report on work, in which routine lines can be left out.
func mayFold(invocation tool.Invocation) bool {
	if invocation.Kind != tool.Foreground || invocation.Then != nil {
		return false
	}
	return !slices.ContainsFunc(shell.Parse(invocation.Script).Commands, func(command shell.Command) bool {
		hasOwnCode := slices.ContainsFunc(command.Words, func(word shell.Word) bool { return slices.Contains([]string{"-c", "-e", "-"}, word.Text) })
		return hasOwnCode || slices.Contains(printers, command.Program())
	})
}
