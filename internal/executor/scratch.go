package executor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/tool"
)

// provideScratch makes the scratch folder for the first call that needs it.
func (e *Executor) provideScratch(needed bool) error {
	if !needed || e.Workspace.Organize || e.Workspace.Scratch() != "" {
		return nil
	}
	folder, err := e.Runner.Sandbox.NewFolder("scratch")
	if err != nil {
		return fmt.Errorf("the scratch folder could not be made: %w", err)
	}
	e.Workspace.SetScratch(folder)
	return nil
}

// passScratch tells a command where the scratch folder is. A process that takes
// more later always learns it, or `rm -r $TEND_SCRATCH/*` there would mean `/*`.
func (e *Executor) passScratch(invocation *tool.Invocation) error {
	err := e.provideScratch(invocation.Kind == tool.Terminal || invocation.Kind == tool.Code)
	if folder := e.Workspace.Scratch(); folder != "" {
		invocation.Program.Env = append(slices.Clip(invocation.Program.Env), workspace.ScratchVariable+"="+folder)
	}
	return err
}

// onlyScratch reports whether a change stays in the scratch folder. One that is
// partly there is refused, as undo would need a folder that does not last.
func onlyScratch(view *workspace.View, items []change.Item) (bool, error) {
	inside, outside := false, false
	for _, item := range items {
		for _, path := range []string{item.From, item.To} {
			inside = inside || view.InScratch(path)
			outside = outside || path != "" && !view.InScratch(path)
		}
		if item.Altered() && item.Before.Links > 1 && view.InScratch(item.From) {
			return false, fault.New(fault.Unsupported, "%s has another hard link, which would change too. Work on a copy.", view.Name(item.From))
		}
	}
	if inside && outside {
		return false, fault.New(fault.Unsupported, "one change cannot be both in %s and outside it. Use two calls, and copy instead of moving.", workspace.ScratchName)
	}
	return inside, nil
}

// commitScratch uses a journal of the folder's own, which goes with it and which undo never sees.
func (e *Executor) commitScratch(ctx context.Context, request journal.Request) error {
	folder := e.Workspace.Scratch()
	own := journal.Open(folder, journal.Options{Store: filepath.Join(filepath.Dir(folder), "journal"), MaxSize: e.Journal.MaxSize, MaxAge: e.Journal.MaxAge})
	defer own.Close()
	request.AcceptLoss = true
	return own.Commit(ctx, request)
}
