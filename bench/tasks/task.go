package main

import (
	"embed"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/txtar"
)

// Each task is a txtar archive whose comment is the request. It holds:
//
//	task.toml     the exported fields of [task]
//	project/NAME  a file of the project
//	setup         a script that generates files
//	check         a script that succeeds if the task is done; without one, the files must be as the solution leaves them
//	solution      a script that does the task
//	hidden/NAME   a file that joins the project only for the check
//
// Scripts run in the project. $ORIGINAL is its untouched copy, $ANSWER a file with
// the agent's last words and, for the solution, $FIXED the later release.
//
//go:embed suite small
var suites embed.FS

type task struct {
	// Registry is go, pypi or npm, or empty if setup makes all the files.
	Registry, Package, Version string
	// Fixed is a release in which the task is done.
	Fixed string
	// HeldOut tasks are for measuring only: nobody tunes tend to their transcripts.
	HeldOut bool

	name, request, setup, check, solution string
	files, hidden                         map[string][]byte
}

func (t task) group() string {
	if t.HeldOut {
		return "held-out"
	}
	return "tuning"
}

// loadSuite returns a folder's tasks of that name or group, or all if it is empty.
func loadSuite(folder, only string) ([]task, error) {
	entries, err := suites.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var tasks []task
	for _, entry := range entries {
		data, err := suites.ReadFile(folder + "/" + entry.Name())
		if err != nil {
			return nil, err
		}
		t, err := parseTask(strings.TrimSuffix(entry.Name(), ".txtar"), txtar.Parse(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if only == "" || only == t.name || only == t.group() {
			tasks = append(tasks, t)
		}
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("no task or group is called %q; -list names them", only)
	}
	return tasks, nil
}

func parseTask(name string, archive *txtar.Archive) (task, error) {
	t := task{name: name, request: strings.TrimSpace(string(archive.Comment)), files: map[string][]byte{}, hidden: map[string][]byte{}}
	for _, file := range archive.Files {
		part, name, _ := strings.Cut(file.Name, "/")
		switch part {
		case "project":
			t.files[name] = file.Data
		case "hidden":
			t.hidden[name] = file.Data
		case "setup":
			t.setup = string(file.Data)
		case "check":
			t.check = string(file.Data)
		case "solution":
			t.solution = string(file.Data)
		case "task.toml":
			if err := toml.Unmarshal(file.Data, &t); err != nil {
				return t, err
			}
		default:
			return t, fmt.Errorf("%s is no part of a task", file.Name)
		}
	}
	if t.check == "" {
		t.check = fmt.Sprintf("(cd \"$ORIGINAL\"\n%s)\ndiff -r -x __pycache__ \"$ORIGINAL\" .", t.solution)
	}
	return t, nil
}
