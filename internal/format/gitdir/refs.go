package gitdir

import (
	"path/filepath"
	"strings"
)

// Reader returns the content of a file, or "" if there is none.
type Reader func(path string) string

// Branch returns the ref that is checked out in a git folder, or "" if HEAD is detached.
func Branch(folder string, read Reader) string {
	ref, symbolic := strings.CutPrefix(strings.TrimSpace(read(filepath.Join(folder, "HEAD"))), "ref: ")
	if !symbolic {
		return ""
	}
	return ref
}

// Head returns the commit that is checked out, or "" if there is none. own is
// the work tree's git folder, common the one that all work trees share.
func Head(own, common string, read Reader) string {
	if own == "" {
		return ""
	}
	branch := Branch(own, read)
	if branch == "" {
		return strings.TrimSpace(read(filepath.Join(own, "HEAD")))
	}
	if commit := resolve(common, branch, packedRefs(common, read), read); commit != "" {
		return commit
	}
	// Reftables are binary. Their list changes with any ref, which errs towards a conflict.
	return strings.TrimSpace(read(filepath.Join(common, "reftable", "tables.list")))
}

func resolve(folder, ref string, packed map[string]string, read Reader) string {
	if commit := strings.TrimSpace(read(filepath.Join(folder, ref))); commit != "" {
		return commit
	}
	return packed[ref]
}

func packedRefs(folder string, read Reader) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(read(filepath.Join(folder, "packed-refs"))) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(ref, "refs/") {
			refs[ref] = commit
		}
	}
	return refs
}

// ShortName returns a ref as git shows it.
func ShortName(ref string) string {
	if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
		return "tag " + tag
	}
	if strings.HasSuffix(ref, "refs/stash") {
		return "the stash"
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}
