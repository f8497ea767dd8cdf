package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/fault"
)

// Access is what a tool means to do with a path. The values combine.
type Access uint8

const (
	// Look needs only names and sizes, which private files show too.
	Look Access = 0
	// Read reveals or carries away content.
	Read Access = 1 << iota
	// Change creates, alters or removes.
	Change
	// Itself means a final link, not what it points to.
	Itself
)

// Check applies the rules to a resolved path.
func (v *View) Check(abs string, access Access) error {
	if !v.InRoots(abs) && (access&Change != 0 || !WithinAny(v.readable, abs)) {
		return refuse(fault.OutsideRoot, abs, access, "%s is outside the folders that tend may use. The user can add one with --root.", v.Name(abs))
	}
	if access&Change != 0 {
		if reason := v.protection(abs); reason != "" {
			return refuseProtected(abs, v.Name(abs), access, reason)
		}
	}
	if access&Read != 0 && v.isPrivate(abs) {
		return refusePrivate(abs, v.Name(abs), access)
	}
	return nil
}

// checkSpelling applies the rules that go by names to a path as it was typed:
// a link called .env or .git stands for its content, wherever that is kept.
func (v *View) checkSpelling(typed, abs string, access Access) error {
	if reason := v.protectionByName(abs); access&Change != 0 && reason != "" {
		return refuseProtected(abs, typed, access, reason)
	}
	if access&Read != 0 && (v.private.matches(abs) || v.Organize && v.isApplicationData(abs)) {
		return refusePrivate(abs, typed, access)
	}
	return nil
}

// Refusal is a path that a rule keeps from a tool.
type Refusal struct {
	Fault  *fault.Error
	Path   string
	Access Access
}

func (r *Refusal) Error() string { return r.Fault.Error() }
func (r *Refusal) Unwrap() error { return r.Fault }

func refuse(code fault.Code, abs string, access Access, format string, args ...any) error {
	message := fmt.Sprintf(format, args...) + " Do not look for another way; tell the user."
	return &Refusal{Fault: &fault.Error{Code: code, Message: message}, Path: abs, Access: access}
}

func refuseProtected(abs, name string, access Access, reason string) error {
	return refuse(fault.Protected, abs, access, "%s is protected against change: %s.", name, reason)
}

func refusePrivate(abs, name string, access Access) error {
	return refuse(fault.Private, abs, access, "%s is private: it may hold secrets, so tools cannot read, copy or move it. The list is the `private` setting.", name)
}

// IsPrivate reports whether a resolved path's content is kept from tools.
// It is safe for concurrent use.
func (w *Workspace) IsPrivate(abs string) bool {
	if w.private.matches(abs) {
		w.meet(abs)
		return true
	}
	return w.isProgramData(abs)
}

func (w *Workspace) isProgramData(abs string) bool {
	return w.guarded(w.own, abs) || w.Organize && w.isApplicationData(abs)
}

// InRoots reports whether a resolved path lies in a root or in the scratch folder.
func (w *Workspace) InRoots(abs string) bool { return WithinAny(w.roots, abs) || w.InScratch(abs) }

// IsRoot reports whether a resolved path is one of the roots.
func (w *Workspace) IsRoot(abs string) bool {
	return slices.Contains(w.roots, abs) || abs != "" && abs == w.Scratch()
}

// protection returns why a path must not change, or "".
func (w *Workspace) protection(abs string) string {
	switch {
	case w.guarded(w.own, abs):
		return "it is tend's own data"
	case w.guarded(systemFolders(), abs):
		return "it is part of the system"
	}
	return w.protectionByName(abs)
}

func (w *Workspace) protectionByName(abs string) string {
	for part := range strings.SplitSeq(abs, separator) {
		// Windows and FAT drives ignore case and final dots and spaces.
		part = strings.TrimRight(part, ". ")
		switch {
		case strings.EqualFold(part, ".git"):
			return "it is git's own data"
		case strings.EqualFold(part, ".tend"):
			return "it configures tend"
		}
	}
	if w.needsTrust(abs) {
		return "it configures tend, or a hook or server runs it"
	}
	if w.Organize && w.isApplicationData(abs) {
		return "it belongs to programs or the system"
	}
	return ""
}

// needsTrust includes the folders of other agents themselves, as a move could replace what they hold.
func (w *Workspace) needsTrust(abs string) bool {
	lower := strings.ToLower(strings.TrimRight(abs, ". "))
	name := filepath.Base(lower)
	isHolder := (name == ".claude" || name == ".agents") && !w.IsRoot(abs)
	return slices.ContainsFunc(w.protected, func(path string) bool { return Within(path, lower) || isHolder && Within(lower, path) })
}

// guarded reports whether abs is in one of the folders, and not in a root that
// the user chose strictly inside that folder.
func (w *Workspace) guarded(folders []string, abs string) bool {
	return !w.InScratch(abs) && slices.ContainsFunc(folders, func(folder string) bool {
		return Within(folder, abs) && !slices.ContainsFunc(w.roots, func(root string) bool {
			return root != folder && Within(folder, root) && Within(root, abs)
		})
	})
}

var unixSystemFolders = []string{
	"/etc", "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/boot", "/dev", "/proc", "/sys", "/run", "/var", "/snap",
	"/System", "/Library", "/Applications", "/private/etc", "/private/var",
}

func systemFolders() []string {
	if runtime.GOOS != "windows" {
		return unixSystemFolders
	}
	var folders []string
	for _, variable := range []string{"SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramData"} {
		if folder := os.Getenv(variable); folder != "" {
			folders = append(folders, Physical(folder))
		}
	}
	return folders
}

// CheckNewName refuses a name that would trap whoever uses it later. was is the
// name that the file had before, if any: what it already had may stay.
func (w *Workspace) CheckNewName(abs, was string) error {
	name := filepath.Base(abs)
	if name == was {
		return nil
	}
	if strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		return fault.New(fault.Invalid, "the new name %q has a control character. Choose a name without one.", name)
	}
	for _, shellCode := range []string{"$(", "`", "&&", "||"} {
		if w.Organize && strings.Count(name, shellCode) > strings.Count(was, shellCode) {
			return fault.New(fault.Invalid, "the new name %q has %s, which a shell would run. Choose a name without it.", name, shellCode)
		}
	}
	return nil
}
