package journal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format/gitdir"
)

// Git's own files and ignored ones are too many to list, so each kind gets one line.

// fewIgnored is how many ignored files outside ignored folders are listed like any other.
const fewIgnored = 5

// divide sorts items into those to list, those of git, and the ignored ones by their topmost path.
func divide(items []change.Item, ignored pathSet) (plain, git []change.Item, byTop map[string][]change.Item) {
	inGit := func(item change.Item) bool {
		_, ok := gitdir.Locate(pathOf(item))
		return ok
	}
	if len(ignored) == 0 && !slices.ContainsFunc(items, inGit) {
		return items, nil, nil
	}
	byTop = map[string][]change.Item{}
	for _, item := range items {
		top := ignored.covering(pathOf(item))
		switch {
		case top != "" && (!item.Moved || ignored.covering(item.From) != ""):
			byTop[top] = append(byTop[top], item)
		case inGit(item):
			git = append(git, item)
		default:
			plain = append(plain, item)
		}
	}
	var files []string
	for top, group := range byTop {
		if !isFolderGroup(top, group) {
			files = append(files, top)
		}
	}
	if len(files) > 0 && len(files) <= fewIgnored {
		for _, file := range files {
			plain = append(plain, byTop[file]...)
			delete(byTop, file)
		}
		change.Sort(plain)
	}
	return plain, git, byTop
}

func isFolderGroup(top string, group []change.Item) bool {
	return slices.ContainsFunc(group, func(item change.Item) bool { return pathOf(item) != top || kindOf(item) == change.Folder })
}

func kindOf(item change.Item) change.Kind {
	if item.Created() {
		return item.After.Kind
	}
	return item.Before.Kind
}

// listed returns the items that a summary does not stand for.
func listed(items []change.Item, ignored pathSet) []change.Item {
	plain, _, _ := divide(items, ignored)
	return plain
}

// summarise returns the lines that stand for the items that are not listed.
// applied says whether the disk is as after the items, or still as before them.
func (j *Journal) summarise(items []change.Item, ignored pathSet, applied bool) []string {
	_, git, byTop := divide(items, ignored)
	lines := j.summariseGit(git, applied)
	if len(byTop) == 0 {
		return lines
	}
	var parts []string
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		name := j.Name(top)
		if isFolderGroup(top, byTop[top]) {
			name += "/"
		}
		parts = append(parts, name+" ("+countChanges(byTop[top])+")")
	}
	return append(lines, text.VisibleLine("ignored: "+strings.Join(text.Shortened(parts, fewIgnored), ", ")))
}

func countChanges(items []change.Item) string {
	counts := map[string]int{}
	for _, item := range items {
		if item.Moved {
			counts["moved"]++
		} else if onlyMode(item) {
			counts["changed"]++
		}
	}
	for _, t := range transitions(items) {
		switch {
		case t.isFolder() && len(items) > 1:
		case t.before == nil:
			counts["created"]++
		case t.after == nil:
			counts["deleted"]++
		default:
			counts["changed"]++
		}
	}
	var parts []string
	for _, verb := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[verb], verb))
	}
	if len(parts) == 0 {
		return "only folders"
	}
	return strings.Join(parts, ", ")
}

func (j *Journal) summariseGit(items []change.Item, applied bool) []string {
	const said = 8
	changed := transitions(items)
	names := map[string][]string{}
	for path, t := range changed {
		if place, _ := gitdir.Locate(path); !t.isFolder() && place.Name != "" {
			names[place.Folder] = append(names[place.Folder], place.Name)
		}
	}
	reader := func(after bool) gitdir.Reader {
		return func(path string) string {
			t, isChanged := changed[path]
			state := t.before
			if after {
				state = t.after
			}
			if !isChanged || after == applied {
				return readSmall(path)
			}
			if state == nil || state.Kind != change.File {
				return ""
			}
			data, _ := j.read(state) // without it, the summary is only less exact
			return string(data)
		}
	}
	var lines []string
	for _, folder := range slices.Sorted(maps.Keys(names)) {
		label := "git"
		if name := j.Name(folder); name != ".git" {
			label = "git, in " + name
		}
		what := gitdir.Describe(folder, names[folder], reader(false), reader(true))
		lines = append(lines, text.VisibleLine(label+": "+strings.Join(text.Shortened(what, said), "; ")))
	}
	return lines
}
