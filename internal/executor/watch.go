package executor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/journal"
)

// commandChanges is what happened to the project while a command ran.
type commandChanges struct {
	// Text is whole lines for the result, or empty if nothing changed.
	Text    string
	Paths   []string
	Preview *change.Preview
}

// watches reports whether a command's system calls can be followed. Those that need privilege cannot.
func (e *Executor) watches(command policy.Command) bool {
	if command.Receiver != nil {
		return command.Receiver.Watch != nil
	}
	return !command.Unsandboxed && !command.NeedsPrivilege() && e.Journal.WhyScanned() == ""
}

// lacksPrivilege reports whether output reads as if sudo or a setuid program did not get its rights.
func lacksPrivilege(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc([]string{"no new privileges", "effective uid is not 0", "setuid", "suid sandbox", "not installed suid"}, func(sign string) bool {
		return strings.Contains(output, sign)
	})
}

// runCovered runs a command so that undo covers it. An error means that it was not run.
func (o commandOperation) runCovered(ctx context.Context, run *commandRun, key policy.Key) error {
	e, c := o.e, o.c
	// A person who has read the command has let it do all that it does.
	h := &holds{e: e, c: c, ctx: ctx, command: o.command, clock: &run.clock, mayReach: key != ""}
	request := journal.WatchRequest{
		Author: e.turn, TurnBegan: e.turnBegan, Script: o.command.Title(), Scan: o.cover == scanned, JustForeseen: !c.asked,
		AcceptLoss: h.acceptLoss, Refused: h.refusedOwnFolder, Progress: e.progress(c),
	}
	if e.Policy.Mode().Approve == policy.Undoable {
		request.Hold = h.reach
		request.Outward = true
	}
	if request.Scan {
		request.Cover = o.command.Destroys(e.Workspace.Root, e.Workspace.Home())
	}
	var watch *journal.Watch
	var err error
	if run.Receiver != nil && !request.Scan {
		watch = e.Journal.Resume(run.Receiver.Watch, request)
	} else {
		watch, err = e.Journal.Watch(ctx, request)
	}
	if err != nil {
		return err
	}
	work := func() {
		run.next, run.err = e.launch(ctx, run)
		run.hint, run.refusal = h.endCall()
	}
	if watch == nil { // the receiver has ended
		work()
		return nil
	}
	run.Program.Watch = watch.Tree
	run.changes = e.observe(ctx, c, watch, work)
	return nil
}

// scanned runs an action between two scans. An error means that it was not run.
func (e *Executor) scanned(ctx context.Context, c *running, summary string, run func()) (commandChanges, error) {
	watch, err := e.Journal.Watch(ctx, journal.WatchRequest{
		Author: e.turn, Script: summary, Scan: true, JustForeseen: !c.asked, Progress: e.progress(c),
		AcceptLoss: func(what string) error {
			_, err := e.approve(ctx, c, policy.Loss{Script: summary, What: what})
			return err
		},
	})
	if err != nil {
		return commandChanges{}, err
	}
	return e.observe(ctx, c, watch, run), nil
}

func (e *Executor) observe(ctx context.Context, c *running, watch *journal.Watch, run func()) commandChanges {
	e.Revisions.During(run)
	seen, err := watch.Finish(ctx)
	if err != nil {
		seen.Warnings = append(seen.Warnings, "this cannot be undone, as it could not be recorded: "+err.Error())
	}
	changes := e.describeObserved(seen)
	c.observed = changes.Preview
	return changes
}

// listed is the most files that a result names.
const listed = 20

func (e *Executor) describeObserved(seen journal.Observed) commandChanges {
	if len(seen.Items)+len(seen.Summary)+len(seen.Uncovered)+len(seen.Warnings) == 0 {
		return commandChanges{}
	}
	preview := e.Journal.Describe(seen.Items, e.diffable(seen.Items))
	preview.Warnings = seen.Warnings
	if len(seen.Uncovered) > 0 {
		preview.Notes = []string{"undo does not cover this: " + strings.Join(text.Shortened(seen.Uncovered, listed/4), "; ")}
	}
	changes := commandChanges{Preview: &preview, Text: preview.Remarks()}
	for _, line := range slices.Backward(seen.Summary) {
		changes.Text = "[" + line + "]\n" + changes.Text
	}
	preview.Notes = slices.Concat(seen.Summary, preview.Notes)
	for _, item := range seen.Items {
		changes.Paths = append(changes.Paths, e.Workspace.Name(cmp.Or(item.To, item.From)))
	}
	changes.Paths = slices.Compact(changes.Paths)
	changes.Text = e.filesLine(seen.Items) + changes.Text
	return changes
}

// filesLine names what changed for the model, which gets no diffs.
func (e *Executor) filesLine(items []change.Item) string {
	var rows []string
	for _, row := range e.Journal.Describe(items, nil).Table.Rows {
		rows = append(rows, string(row.Action)+" "+strings.TrimSuffix(strings.TrimPrefix(row.From+" -> "+row.To, " -> "), " -> "))
	}
	if len(rows) == 0 {
		return ""
	}
	return "[files: " + text.VisibleLine(text.Clip(strings.Join(text.Shortened(rows, listed), ", "), max(200, e.Budget()/64))) + "]\n"
}

// diffable picks the files whose diffs are shown under a command. The others get a row.
func (e *Executor) diffable(items []change.Item) func(abs string) bool {
	const mostFiles, mostBytes = 200, 4 << 20
	picked := map[string]bool{}
	room := int64(mostBytes)
	for _, item := range items {
		var size int64
		for _, state := range []*change.State{item.Before, item.After} {
			if state != nil {
				size += state.Size
			}
		}
		if size <= room && len(picked) < mostFiles {
			room -= size
			picked[cmp.Or(item.From, item.To)] = true
			picked[cmp.Or(item.To, item.From)] = true
		}
	}
	return func(abs string) bool { return picked[abs] && !e.Workspace.IsPrivate(abs) }
}

// noteUnwatched lets history say that a command which outlasts its call is not covered.
func (e *Executor) noteUnwatched(ctx context.Context, script string) {
	if err := e.Journal.NoteUnwatched(ctx, e.turn, script); err != nil {
		e.Emit(event.Notice{Text: "The command could not be noted in the history: " + err.Error()})
	}
}
