package revision

import (
	"cmp"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// Need is how firmly a kind of change is tied to the state that it replaces.
type Need int

const (
	// IfKnown needs no named state, and lands on the conversation's own later
	// changes. It is for edits by text, moves and deletions.
	IfKnown Need = iota
	// Exact needs a named state that is current: line numbers and patches depend on it.
	Exact
	// Whole is Exact, and a partial read does not name a state.
	Whole
)

const maxShownDiff = 4000

// Claim is a change's word on the state of a file.
type Claim struct {
	Path workspace.Path
	// Named is the digest or tag that the call gave, or "".
	Named string
	Need  Need
}

// CutTag splits path#TAG. The caller first checks that no file has the whole name.
func CutTag(typed string) (path, tag string) {
	if i := strings.LastIndexByte(typed, '#'); i >= 0 && isRevision(strings.ToLower(typed[i+1:])) {
		return typed[:i], typed[i+1:]
	}
	return typed, ""
}

func isRevision(s string) bool {
	return len(s) >= 8 && len(s) <= 64 && strings.Trim(s, "0123456789abcdef") == ""
}

// Check returns nil if the claim lets a change replace what the draft has at
// its path. Whatever it reads there must still hold when the change is made.
func (l *Ledger) Check(draft *change.Draft, claim Claim) error {
	node, err := draft.Find(claim.Path.Abs)
	if err != nil {
		return err
	}
	return l.check(claim, present{
		exists: node != nil, isFile: node != nil && node.State().Kind == change.File,
		digest: func() (string, error) { return draft.Digest(node) },
		content: func() []byte {
			now, _ := draft.Content(node) // without it, the error only lacks its diff
			return now
		},
	})
}

// CheckPart is Check for an entry, a cell or a row, whose revision is "" if it does not exist.
func (l *Ledger) CheckPart(claim Claim, revision string, content []byte) error {
	return l.check(claim, present{
		exists: revision != "", isFile: revision != "",
		digest:  func() (string, error) { return revision, nil },
		content: func() []byte { return content },
	})
}

// present is what a claim is held against. Its content is read only if needed.
type present struct {
	exists, isFile bool
	digest         func() (string, error)
	content        func() []byte
}

func (l *Ledger) check(claim Claim, now present) error {
	named := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(claim.Named), "#"))
	if named != "" && !isRevision(named) {
		return fault.New(fault.Invalid, "%q is not a revision. Give the sha256 or the 8-digit tag that read returned for %s, or leave it out.", text.Clip(claim.Named, 80), claim.Path.Name)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if named == "" && claim.Need == Whole && now.exists && l.undelivered[claim.Path.Abs] {
		return fault.New(fault.RevisionRequired, "you sent this before you had seen %s, and write replaces all of it, so nothing was written. Go by what the read shows: use edit, or write again.", claim.Path.Name)
	}
	known := cmp.Or(l.files[claim.Path.Abs], &record{})
	if named == "" && (claim.Need != Whole || len(known.unseen) == 0 || !now.exists) {
		named = known.digest
	}
	switch {
	case named == "" && (!now.exists || claim.Need == IfKnown):
		return nil
	case named == "" && known.digest != "":
		return fault.New(fault.RevisionRequired, "only part of %s was read, and write replaces all of it. Use edit, or read the rest first.", claim.Path.Name)
	case named == "":
		return fault.New(fault.RevisionRequired, "%s exists, and this change does not say which state it replaces. Read the file first, or pass expected_sha256.", claim.Path.Name)
	case !now.isFile:
		l.onlyRead = nil
		delete(l.files, claim.Path.Abs)
		return fault.New(fault.Stale, "%s was deleted or replaced since revision %s, so nothing was changed. Look at what is there now; to make a new file, write it without a revision.", claim.Path.Name, change.Tag(named))
	}
	current, err := now.digest()
	if err != nil || strings.HasPrefix(current, named) || claim.Need == IfKnown && known.leadsTo(named, current) {
		return err
	}
	return Stale(claim.Path.Name, named, l.content(named), now.content())
}

// leadsTo reports whether only the conversation itself changed named into current.
func (r *record) leadsTo(named, current string) bool {
	return len(r.lineage) > 0 && r.lineage[len(r.lineage)-1] == current &&
		slices.ContainsFunc(r.lineage, func(digest string) bool { return strings.HasPrefix(digest, named) })
}

// Stale is the error for a file that is no longer at the named revision. It
// shows the difference if neither content is nil.
func Stale(name, named string, was, now []byte) error {
	err := fault.New(fault.Stale, "%s has changed since revision %s, so nothing was written. Read it again and redo the change.", name, change.Tag(named))
	if was != nil && now != nil {
		diff := change.Compare(was, now, "")
		diff.From, diff.To = name, name
		err.Message += " What changed:\n" + text.Valid(text.Clip(diff.String(), maxShownDiff))
	}
	return err
}
