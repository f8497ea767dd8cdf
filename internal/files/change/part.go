package change

// Part is a piece of a file that a plan changes, such as an archive's entry. It
// has a revision of its own.
type Part struct {
	// File is the absolute path, and Selector what follows it.
	File, Selector string
	// Before is nil for a new part, and After for a deleted one. After is read
	// back from the file's new bytes.
	Before, After []byte
	Revision      string
	Encoding      string
	// Packed is set where the file's own diff would show nothing, so the part's stands in.
	Packed bool
}

// Key is what the part's revision is kept under.
func (p Part) Key() string { return p.File + ":" + p.Selector }

// Name is the path that reads the part.
func (p Part) Name(name func(abs string) string) string {
	if p.Selector == "" {
		return name(p.File)
	}
	return name(p.File) + ":" + p.Selector
}

// partDiffs returns the diffs of the packed parts of a file.
func partDiffs(parts []Part, name func(string) string) []FileDiff {
	var diffs []FileDiff
	for _, part := range parts {
		if !part.Packed {
			continue
		}
		diff := Compare(part.Before, part.After, part.Encoding)
		if part.Before != nil {
			diff.From = part.Name(name)
		}
		if part.After != nil {
			diff.To = part.Name(name)
		}
		diffs = append(diffs, diff)
	}
	return diffs
}
