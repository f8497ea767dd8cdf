package workspace

import "strings"

const (
	// ScratchVariable holds the scratch folder's path in commands.
	ScratchVariable = "TEND_SCRATCH"
	// ScratchName stands for that folder in paths, so that no request depends on where it is.
	ScratchName = "$" + ScratchVariable
)

// Scratch returns the conversation's folder for throwaway files, or "" if none has been made.
func (w *Workspace) Scratch() string {
	if folder := w.scratch.Load(); folder != nil {
		return *folder
	}
	return ""
}

// SetScratch gives the workspace its scratch folder, unless it has one.
func (w *Workspace) SetScratch(folder string) { w.scratch.CompareAndSwap(nil, &folder) }

// InScratch reports whether a resolved path lies in the scratch folder.
func (w *Workspace) InScratch(abs string) bool {
	folder := w.Scratch()
	return folder != "" && Within(folder, abs)
}

func (w *Workspace) expandScratch(typed string) string {
	for _, name := range []string{ScratchName, "${" + ScratchVariable + "}"} {
		if rest, ok := strings.CutPrefix(typed, name); ok && w.Scratch() != "" && (rest == "" || rest[0] == '/') {
			return w.Scratch() + rest
		}
	}
	return typed
}
