//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"tend/bench/measure"
)

// list joins as many pieces as count says, each made from its number.
func list(count int, separator, format string) string {
	pieces := make([]string, count)
	for n := range pieces {
		pieces[n] = fmt.Sprintf(format, n)
	}
	return strings.Join(pieces, separator)
}

func undo(p measure.Project) measure.Sample { return p.Run("", p.Tend, "undo") }

// folder is flat, which is harder than a tree: nothing can be done a subfolder at a time.
func folder(p measure.Project, files int, report reporter) {
	for n := range files {
		p.Write(fmt.Sprintf("takes/take %d.txt", n), measure.Lines(fmt.Sprint(n), 200))
	}
	report("`ls`", p.Tool("ls", `{"path":"takes"}`))
	report("`find`", p.Tool("find", `{"pattern":"*7.txt"}`))
	report("`grep`, matching every line", p.Tool("grep", `{"pattern":"line \\d+"}`))
	report("The first command", p.Tool("bash", `{"command":"true"}`))
	report("A command that deletes it", p.Tool("bash", `{"command":"rm -r takes"}`))
	report("Undoing that", undo(p))
}

func file(p measure.Project, megabytes int, report reporter) {
	p.Write("big.txt", measure.Lines("old", megabytes*1e6))
	report("`read` near its end", p.Tool("read", fmt.Sprintf(`{"path":"big.txt:%d"}`, megabytes*16_000)))
	report("`grep`, matching every line", p.Tool("grep", `{"pattern":"line \\d+"}`))
	report("`edit` of one line", p.Tool("edit", `{"path":"big.txt","edits":[{"old_string":"line 99999 of","new_string":"edited"}]}`))
	report("`edit` of every line", p.Tool("edit", `{"path":"big.txt","edits":[{"old_string":"old line","new_string":"new line","replace_all":true}]}`))
	report("Undoing that", undo(p))
}

func batch(p measure.Project, files int, report reporter) {
	for n := range files {
		p.Write(fmt.Sprintf("in/%d.txt", n), measure.Lines(fmt.Sprint(n), 1))
	}
	report("`file_copy`", p.Tool("file_copy", `{"items":[{"glob":"in/*","to":"out/"}]}`))
	report("`file_rename`", p.Tool("file_rename", `{"items":[`+list(files, ",", `{"path":"out/%d.txt","name":"take %[1]d.txt"}`)+`]}`))
	report("`file_delete`", p.Tool("file_delete", `{"paths":[`+list(files, ",", `"out/take %d.txt"`)+`]}`))
	patch := list(files, "", "--- a/in/%[1]d.txt\n+++ b/in/%[1]d.txt\n@@ -1 +1 @@\n-%[1]d line 0 of a large file, with some words to fill it\n+patched\n")
	report("`apply_patch`", p.Tool("apply_patch", fmt.Sprintf(`{"patch":%q}`, patch)))
	report("Undoing that", undo(p))
}

func history(p measure.Project, turns int, report reporter) {
	write := func(n int) measure.Sample {
		return p.Tool("write", fmt.Sprintf(`{"path":%q,"content":"%d\n"}`, filepath.Join("notes", fmt.Sprint(n)), n))
	}
	for n := range turns {
		write(n)
	}
	report("One more change", write(turns))
	report("`tend history --all --diff`", p.Run("", p.Tend, "history", "--all", "--diff"))
	report("`tend undo`", undo(p))
}
