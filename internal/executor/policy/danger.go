package policy

import (
	"slices"
	"strings"

	"tend/internal/process/shell"
)

// danger is a kind of command that destroys something, and the warning that it earns.
type danger struct {
	// phrases are separated by commas, and read as a deny rule would be.
	phrases, warning string
}

var dangers = []danger{
	{"rm -r", "it deletes folders with all that they hold"},
	{"find -delete, rsync --delete", "it deletes files that it does not name"},
	{"shred, wipefs, mkfs, mkswap, fdisk, sfdisk, parted, diskutil eraseDisk", "it erases data for good"},
	{"truncate", "it cuts off the content of files"},
	{"chmod -R, chown -R, chgrp -R, chmod --recursive, chown --recursive", "it changes the permissions or the owner of whole folders"},
	{"git reset --hard, git checkout -f, git checkout ., git switch --discard-changes, git switch -f, git rm -f, git worktree remove -f", discardsWork},
	{"git clean -f", "it deletes files that git does not track"},
	{"git push -f, git push --force-with-lease, git push --mirror, git push --prune, git push -d", rewritesRemote},
	{"git branch -D, git stash drop, git stash clear, git reflog expire, git filter-branch, git filter-repo, git update-ref -d", "it drops commits or stashes"},
	{"sudo, doas, su", "it runs with another user's rights"},
	{"pkill, killall, shutdown, reboot, poweroff, halt", "it ends processes that tend did not start"},
	{"crontab -r", "it removes all scheduled jobs"},
	{"npm publish, pnpm publish, yarn publish, cargo publish, twine upload, gem push, docker push", "it publishes, which cannot be taken back"},
	{
		"docker system prune, docker volume rm, docker volume prune, docker compose down -v, kubectl delete, helm uninstall, terraform destroy, " +
			"aws s3 rm, aws s3 rb, gh repo delete, dropdb", deletesElsewhere,
	},
}

const (
	discardsWork     = "it discards uncommitted changes"
	rewritesRemote   = "it overwrites or deletes history on the remote, which undo does not cover"
	deletesElsewhere = "it deletes data outside the project, which undo does not cover"
)

// warningsFor returns the warnings of a whole script, each once.
func warningsFor(script shell.Script) []string {
	var warnings []string
	downloads := false
	for _, command := range script.Commands {
		downloads = downloads || command.Program() == "curl" || command.Program() == "wget"
		for _, warning := range dangersOf(command) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	if downloads && slices.ContainsFunc(script.Commands, func(c shell.Command) bool { return c.Piped }) {
		warnings = append(warnings, "it runs a downloaded script that nobody has read")
	}
	if slices.ContainsFunc(script.Writes, func(w shell.Word) bool { return isDisk(w.Text) }) {
		warnings = append(warnings, "it writes straight to a disk")
	}
	return warnings
}

func dangersOf(command shell.Command) []string {
	var warnings []string
	for _, d := range dangers {
		if isOneOf(d.phrases, command) {
			warnings = append(warnings, d.warning)
		}
	}
	if warning := dangerInArguments(command); warning != "" && !slices.Contains(warnings, warning) {
		warnings = append(warnings, warning)
	}
	return warnings
}

// dangerInArguments knows the dangers that no phrase can describe.
func dangerInArguments(command shell.Command) string {
	is := func(phrase ...string) bool { return shell.Phrase(phrase).Describes(command) == shell.Yes }
	has := func(test func(string) bool) bool {
		return slices.ContainsFunc(command.Words[1:], func(w shell.Word) bool { return test(w.Text) })
	}
	switch program := command.Program(); {
	case program == "rm" && has(isEverything):
		return "it names the whole project, the home folder or more"
	case program == "dd" && has(func(w string) bool { return strings.HasPrefix(w, "of=") && w != "of=/dev/null" }):
		return "it overwrites a file or a disk"
	case strings.HasPrefix(program, "mkfs."):
		return "it erases data for good"
	case is("git", "push") && has(func(w string) bool { return strings.HasPrefix(w, "+") || strings.HasPrefix(w, ":") }):
		return rewritesRemote
	case is("git", "checkout") && has(func(w string) bool { return w == "--" }),
		is("git", "restore") && (!is("git", "--staged") || is("git", "--worktree")):
		return discardsWork
	case slices.Contains([]string{"psql", "mysql", "mariadb", "sqlite3"}, program) && has(dropsTables):
		return "it deletes tables or rows of a database"
	}
	return ""
}

func isEverything(path string) bool {
	rest := strings.TrimRight(path, "/*")
	return path != "" && slices.Contains([]string{"", ".", "..", "~"}, rest)
}

func isDisk(path string) bool {
	return slices.ContainsFunc([]string{"sd", "hd", "vd", "nvme", "mmcblk", "disk", "rdisk"}, func(name string) bool {
		return strings.HasPrefix(path, "/dev/"+name)
	})
}

func dropsTables(sql string) bool {
	sql = strings.ToLower(sql)
	return slices.ContainsFunc([]string{"drop table", "drop database", "drop schema", "truncate ", "delete from"}, func(statement string) bool {
		return strings.Contains(sql, statement)
	})
}
