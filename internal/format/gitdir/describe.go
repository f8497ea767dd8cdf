package gitdir

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Describe says in git's words what happened in a git folder. names are those
// of the files that changed there.
func Describe(folder string, names []string, before, after Reader) []string {
	head := filepath.Join(folder, "HEAD")
	switch was, is := before(head) != "", after(head) != ""; {
	case was && !is:
		return []string{"the repository was deleted"}
	case is && !was:
		return []string{"the repository was created"}
	}
	var said []string
	if was, is := checkedOut(folder, before), checkedOut(folder, after); was != is {
		said = append(said, fmt.Sprintf("HEAD moved from %s to %s", was, is))
	}
	said = append(said, describeRefs(folder, names, before, after)...)
	if slices.Contains(names, "logs/refs/stash") {
		stashes := filepath.Join(folder, "logs", "refs", "stash")
		said = append(said, fmt.Sprintf("the stash went from %d to %d entries", strings.Count(before(stashes), "\n"), strings.Count(after(stashes), "\n")))
	}
	switch was, is := operation(folder, before), operation(folder, after); {
	case is != "" && is != was:
		said = append(said, "a "+is+" is under way")
	case was != "" && is == "":
		said = append(said, "the "+was+" ended")
	}
	if len(said) == 0 && slices.Contains(names, "index") {
		said = append(said, "the index changed")
	}
	if slices.ContainsFunc(names, func(name string) bool { return name == "config" || strings.HasPrefix(name, "hooks/") }) {
		said = append(said, "its settings changed")
	}
	if len(said) == 0 {
		said = append(said, "its own files changed")
	}
	return said
}

func operation(folder string, read Reader) string {
	return OperationIn(folder, func(path string) bool { return read(path) != "" || read(filepath.Join(path, "head-name")) != "" })
}

func checkedOut(folder string, read Reader) string {
	return cmp.Or(ShortName(Branch(folder, read)), abbreviate(read(filepath.Join(folder, "HEAD"))))
}

func abbreviate(commit string) string { return strings.TrimSpace(commit[:min(len(commit), 7)]) }

func describeRefs(folder string, names []string, before, after Reader) []string {
	packedBefore := packedRefs(folder, before)
	packedAfter := packedRefs(folder, after)
	refs := slices.Clone(names)
	if slices.Contains(names, "packed-refs") {
		refs = slices.AppendSeq(refs, maps.Keys(packedBefore))
		refs = slices.AppendSeq(refs, maps.Keys(packedAfter))
	}
	slices.Sort(refs)
	var said []string
	for _, ref := range slices.Compact(refs) {
		if !strings.HasPrefix(ref, "refs/heads/") && !strings.HasPrefix(ref, "refs/tags/") {
			continue
		}
		switch was, is := resolve(folder, ref, packedBefore, before), resolve(folder, ref, packedAfter, after); {
		case was == is:
		case was == "":
			said = append(said, fmt.Sprintf("%s was created at %s", ShortName(ref), abbreviate(is)))
		case is == "":
			said = append(said, fmt.Sprintf("%s was deleted (it was %s)", ShortName(ref), abbreviate(was)))
		default:
			said = append(said, fmt.Sprintf("%s moved from %s to %s", ShortName(ref), abbreviate(was), abbreviate(is)))
		}
	}
	return said
}
