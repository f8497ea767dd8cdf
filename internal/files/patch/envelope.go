package patch

import (
	"strings"
)

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

// isEnvelope reports whether the Begin Patch form starts before any diff does.
func (r *reader) isEnvelope() bool {
	for at := range r.lines {
		if hasAnyPrefix(r.line(at), addFile, updateFile, deleteFile) {
			return true
		}
		if r.startsFile(at) {
			return false
		}
	}
	return false
}

func (r *reader) envelope() ([]File, error) {
	var files []File
	// Between Begin and End, every line must mean something.
	for open := false; !r.done(); {
		switch line := r.line(r.at); {
		case hasAnyPrefix(line, addFile, updateFile, deleteFile):
			file, err := r.envelopeFile()
			if err != nil {
				return nil, err
			}
			files, open = append(files, file), true
			continue
		case strings.HasPrefix(line, beginPatch), strings.HasPrefix(line, endPatch):
			open = strings.HasPrefix(line, beginPatch)
		case open && isBody(line) && strings.TrimSpace(line) != "", strings.HasPrefix(line, "***"), strings.HasPrefix(line, "@@"), r.startsFile(r.at):
			return nil, r.fail(r.at, "belongs to no file. Start a file with *** Add File:, *** Update File: or *** Delete File:, and put *** Move to: right after Update File.")
		case open && strings.TrimSpace(line) != "" && !isFence(line):
			return nil, r.unprefixed(r.at)
		}
		r.at++
	}
	return files, nil
}

func (r *reader) envelopeFile() (File, error) {
	header := r.at
	line := r.line(header)
	_, name, _ := strings.Cut(line, ":")
	name = strings.TrimSpace(name)
	if name == "" {
		return File{}, r.fail(header, "names no file. Add its path.")
	}
	r.at++
	file := File{From: name, To: name}
	if to, moved := strings.CutPrefix(r.line(r.at), moveTo); moved && strings.HasPrefix(line, updateFile) {
		file.To = strings.TrimSpace(to)
		if file.To == "" {
			return File{}, r.fail(r.at, "names no file. Add its new path.")
		}
		r.at++
	}
	if r.hasNames(r.at) && strings.HasPrefix(r.line(r.at+2), "@@") {
		r.at += 2 // a diff's header, which says the name again
	}
	if err := r.envelopeHunks(&file); err != nil {
		return File{}, err
	}
	switch {
	case strings.HasPrefix(line, addFile):
		file.From = ""
		return file, file.asNew()
	case strings.HasPrefix(line, deleteFile):
		file.To = ""
	case len(file.Hunks) == 0 && file.From == file.To:
		if !r.done() && !strings.HasPrefix(r.line(r.at), "***") {
			return File{}, r.unprefixed(r.at)
		}
		return File{}, r.fail(header, "is followed by no change. Add a hunk, or leave the file out.")
	}
	return file, nil
}

func (r *reader) envelopeHunks(file *File) error {
	for {
		if next := r.pastBlanks(r.at); next == len(r.lines) || !isBody(r.line(next)) {
			r.at = next
		}
		if r.done() || !isBody(r.line(r.at)) && !strings.HasPrefix(r.line(r.at), "@@") {
			return nil
		}
		hunk, err := r.envelopeHunk()
		if err != nil {
			return err
		}
		if len(hunk.Lines) > 0 {
			file.Hunks = append(file.Hunks, hunk)
		}
	}
}

func (r *reader) envelopeHunk() (Hunk, error) {
	hunk := Hunk{Start: unnumbered}
	var old extent
	var numbered bool
	for ; strings.HasPrefix(r.line(r.at), "@@"); r.at++ {
		scope := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(r.line(r.at)[2:]), "@@"))
		old, _, numbered = parseExtents(r.line(r.at))
		if !numbered && strings.Trim(scope, ".") != "" {
			hunk.Scopes = append(hunk.Scopes, scope)
		}
	}
	end := r.at
	for end < len(r.lines) && isBody(r.line(end)) {
		end++
	}
	if r.pastBlanks(r.at) >= end {
		r.at = end
		return Hunk{}, nil // an @@ that only closes the hunk before it
	}
	if err := r.take(&hunk, end, false); err != nil {
		return Hunk{}, err
	}
	if numbered {
		hunk.number(old)
	}
	if strings.HasPrefix(r.line(r.at), endOfFile) {
		hunk.AtEnd = true
		r.at++
	}
	// In this form, new lines with nothing to place them by are appended.
	hunk.AtEnd = hunk.AtEnd || !numbered && hunk.Scopes == nil && len(hunk.side('+')) == 0
	return hunk, nil
}
