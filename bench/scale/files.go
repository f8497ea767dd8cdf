//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"tend/bench/measure"
	"tend/internal/files/change"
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
	report("A command that deletes it", p.Tool("bash", `{"command":"rm -r takes","timeout":600}`))
	report("Undoing that", undo(p))
}

func file(p measure.Project, megabytes int, report reporter) {
	p.Write("big.txt", measure.Lines("old", megabytes*1e6))
	report("`read` near its end", p.Tool("read", fmt.Sprintf(`{"path":"big.txt:%d"}`, megabytes*16_000)))
	report("`grep`, matching every line", p.Tool("grep", `{"pattern":"line \\d+"}`))
	report("`edit` of one line", p.Tool("edit", `{"path":"big.txt","edits":[{"old_string":"line 99999 of","new_string":"edited"}]}`))
	report("Undoing that", undo(p))
	edits := list(megabytes, ",", `{"old_string":"line 1%02d01 of","new_string":"edited"}`)
	report("`edit` of as many lines as it has MB", p.Tool("edit", `{"path":"big.txt","edits":[`+edits+`]}`))
}

func batch(p measure.Project, files int, report reporter) {
	for n := range files {
		p.Write(fmt.Sprintf("in/%d.txt", n), measure.Lines(fmt.Sprint(n), 1))
	}
	report("`file_copy`", p.Tool("file_copy", `{"items":[{"glob":"in/*","to":"out/"}]}`))
	report("`file_rename`", p.Tool("file_rename", `{"items":[`+list(files, ",", `{"path":"out/%d.txt","name":"take %[1]d.txt"}`)+`]}`))
	report("`file_delete`", p.Tool("file_delete", `{"paths":[`+list(files, ",", `"out/take %d.txt"`)+`]}`))
	patch := list(files, "", "--- a/in/%[1]d.txt\n+++ b/in/%[1]d.txt\n@@ -1 +1 @@\n-%[1]d line 0 of a large file, with some words to fill it\n+patched\n")
	revisions := make([]string, files)
	for n := range revisions {
		name := fmt.Sprintf("in/%d.txt", n)
		revisions[n] = fmt.Sprintf("%q:%q", name, measure.Must(change.DigestFile(filepath.Join(p.Root, name))))
	}
	report("`apply_patch`", p.Tool("apply_patch", fmt.Sprintf(`{"patch":%q,"expected_sha256":{%s}}`, patch, strings.Join(revisions, ","))))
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
	report("`tend history --diff` of them all", p.Run("", p.Tend, "history", "--diff", "--limit", fmt.Sprint(turns)))
	report("`tend undo`", undo(p))
}
