package patch

import (
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

const gitHeader = "diff --git "

func (r *reader) startsFile(at int) bool {
	return strings.HasPrefix(r.line(at), gitHeader) || r.hasNames(at)
}

func (r *reader) hasNames(at int) bool {
	return strings.HasPrefix(r.line(at), "--- ") && strings.HasPrefix(r.line(at+1), "+++ ")
}

// endsMail reports whether one mail of git format-patch ends at this line.
func (r *reader) endsMail(at int) bool {
	return r.line(at) == "-- " && !isBody(r.line(at+1)) && !strings.HasPrefix(r.line(at+1), "@@") && !r.startsFile(at+1) ||
		strings.HasPrefix(r.line(at), "From ") && strings.HasPrefix(r.line(at+1), "From: ")
}

// section is one file's part of a unified diff.
type section struct {
	header
	hunks []Hunk
}

func (r *reader) unified(exists func(name string) bool) ([]File, error) {
	var sections []section
	// Text around a diff is passed over, but not what looks like the rest of a hunk.
	for afterHunks := unnumbered; !r.done(); {
		switch line := r.line(r.at); {
		case r.startsFile(r.at):
			next, err := r.section()
			if err != nil {
				return nil, err
			}
			sections = append(sections, next)
			afterHunks = r.pastBlanks(r.at)
			continue
		case r.endsMail(r.at):
			afterHunks = unnumbered
		case isBinaryNotice(line):
			return nil, binaryChange(line)
		case hasAnyPrefix(line, "diff --cc ", "diff --combined ", "***************"):
			return nil, r.fail(r.at, "belongs to a combined or context diff. Send a unified diff (diff -u, or git diff against one commit).")
		case afterHunks != unnumbered && hasAnyPrefix(line, "+", "-", "@@", addFile, updateFile, deleteFile):
			return nil, r.unprefixed(afterHunks)
		case strings.HasPrefix(line, "@@"):
			return nil, r.fail(r.at, "starts a hunk, but no file is named. Put the lines --- a/path and +++ b/path before it.")
		}
		r.at++
	}
	return chooseNaming(sections, exists).files(sections)
}

func isBinaryNotice(line string) bool {
	return line == "GIT binary patch" || strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ")
}

func binaryChange(what string) error {
	return fault.New(fault.Unsupported, "the patch changes a binary file (%s), and only text can be patched. Leave that part out; file_copy and file_delete take any file.", text.Clip(what, 200))
}

func (r *reader) section() (section, error) {
	start := r.at
	header, err := r.header()
	if err != nil {
		return section{}, err
	}
	s := section{header: header}
	for strings.HasPrefix(r.line(r.pastBlanks(r.at)), "@@") {
		r.at = r.pastBlanks(r.at)
		hunk, err := r.unifiedHunk()
		if err != nil {
			return section{}, err
		}
		s.hunks = append(s.hunks, hunk)
	}
	needsHunks := !s.created && !s.deleted && !s.isMove() && s.executable == nil
	switch {
	case s.old == "" && s.updated == "" && !s.isMove() || s.created && s.deleted:
		return section{}, r.fail(start, "names no file that can be told apart. Add the lines --- a/path and +++ b/path.")
	case len(s.hunks) == 0 && (needsHunks || hasAnyPrefix(r.line(r.at), "+", "-", " ") && !r.hasNames(r.at) && !r.endsMail(r.at)):
		return section{}, r.fail(start, "is followed by no hunk. Start each one with a line like @@ -1,3 +1,4 @@.")
	}
	return s, nil
}

func (r *reader) unifiedHunk() (Hunk, error) {
	old, updated, numbered := parseExtents(r.line(r.at))
	r.at++
	end, counted := r.countedEnd(old.count, updated.count)
	counted = counted && numbered
	if !counted {
		end = r.looseEnd()
		if end < len(r.lines) && !r.mayFollowHunk(end) {
			return Hunk{}, r.unprefixed(end)
		}
	}
	hunk := Hunk{Start: unnumbered, Miscounted: numbered && !counted}
	err := r.take(&hunk, end, counted)
	if numbered {
		hunk.number(old)
	}
	return hunk, err
}

// countedEnd returns where the hunk ends by its header's counts, if they fit.
// Only they can tell a removed "-- comment" from the header of the next file.
func (r *reader) countedEnd(old, updated int) (int, bool) {
	at := r.at
	for ; old > 0 || updated > 0 || strings.HasPrefix(r.line(at), `\ `); at++ {
		line := r.line(at)
		if at == len(r.lines) || !isBody(line) || r.surelyStartsFile(at) {
			return 0, false
		}
		if !hasAnyPrefix(line, "+", `\`) {
			old--
		}
		if !hasAnyPrefix(line, "-", `\`) {
			updated--
		}
	}
	next := r.pastBlanks(at)
	more := next < len(r.lines) && isBody(r.line(next)) && !r.endsMail(next) && !r.startsHunks(next)
	return at, old == 0 && updated == 0 && !more
}

func (r *reader) startsHunks(at int) bool {
	return r.hasNames(at) && (strings.HasPrefix(r.line(at+2), "@@") || r.surelyStartsFile(at))
}

// surelyStartsFile reports whether two lines are too much like a header to be a hunk's.
func (r *reader) surelyStartsFile(at int) bool {
	if !r.hasNames(at) {
		return false
	}
	from, to := r.line(at)[4:], r.line(at + 1)[4:]
	return from == noFile || to == noFile ||
		strings.HasPrefix(r.line(at+2), "@@") && (from == to || strings.HasPrefix(from, "a/") && strings.HasPrefix(to, "b/"))
}

// looseEnd returns where the hunk ends by the look of its lines.
func (r *reader) looseEnd() int {
	at := r.at
	for at < len(r.lines) && isBody(r.line(at)) && !r.startsHunks(at) && !r.endsMail(at) {
		at++
	}
	return at
}

func (r *reader) mayFollowHunk(at int) bool {
	line := r.line(at)
	return r.startsFile(at) || r.endsMail(at) || isFence(line) || isBinaryNotice(line) ||
		hasAnyPrefix(line, "@@", "diff ", "Index: ", "Only in ", endPatch)
}
