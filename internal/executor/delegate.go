package executor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/tool"
)

// parallelChildren bounds the child agents that work at once.
const parallelChildren = 4

// Delegate has a child agent do a task through its executor, and returns its
// last message. It is called from several goroutines.
type Delegate func(ctx context.Context, child *Executor, task tool.Task) (string, error)

// tasksOperation hands work to child agents. What they propose is approved call by call.
type tasksOperation struct {
	e     *Executor
	c     *running
	tasks tool.Tasks
}

func (tasksOperation) effect() (policy.Effect, error) { return nil, nil }

func (tasksOperation) preview() (tool.Result, error) { return tool.Result{}, noChildren() }

func noChildren() error {
	return fault.New(fault.Unavailable, "no child agent can be started here. Do the work yourself.")
}

// act returns when every child has ended, also after an interrupt.
func (o tasksOperation) act(ctx context.Context, _ policy.Key) (tool.Proposal, error) {
	e := o.e
	if e.Delegate == nil {
		return nil, noChildren()
	}
	reports := make([]tool.Report, len(o.tasks))
	var children errgroup.Group
	children.SetLimit(parallelChildren)
	for i, task := range o.tasks {
		children.Go(func() error {
			reports[i] = e.runChild(ctx, task, fmt.Sprintf("%s/%d/", o.c.ID, i+1))
			return nil
		})
	}
	_ = children.Wait() // they return no errors
	shown := e.describeReports(reports)
	if !slices.ContainsFunc(reports, func(report tool.Report) bool { return report.Error == "" }) {
		return nil, fault.New(fault.Failed, "no task was finished.\n%s", shown)
	}
	return tool.Result{OK: true, Text: shown, Data: tool.Delegation{Reports: reports}}, nil
}

func (e *Executor) runChild(ctx context.Context, task tool.Task, idPrefix string) tool.Report {
	report := tool.Report{Label: task.Label}
	child := e.child(task, idPrefix, event.Serial(func(happened event.Event) {
		if ended, ok := happened.(event.ToolResult); ok {
			record(&report, ended.Result)
		}
	}))
	var err error
	report.Text, err = e.Delegate(ctx, child, task)
	if err != nil {
		report.Error = fault.From(err).Message
	}
	slices.Sort(report.Changed)
	report.Changed = slices.Compact(report.Changed)
	return report
}

// record notes what the parent must learn whether or not the child says it.
func record(report *tool.Report, result tool.Result) {
	if reply, ok := result.Data.(tool.Reply); ok && reply.Answer != "" {
		report.Replies = append(report.Replies, reply)
	}
	if !result.OK && result.Error.Code.IsRefusal() && !slices.Contains(report.Refusals, result.Text) {
		report.Refusals = append(report.Refusals, result.Text)
	}
	if result.Change == nil {
		return
	}
	for _, diff := range result.Change.Diffs {
		report.Changed = append(report.Changed, cmp.Or(diff.To, diff.From))
	}
	for _, row := range result.Change.Table.Rows {
		report.Changed = append(report.Changed, cmp.Or(row.To, row.From))
	}
}

// describeReports shares the budget, so that one long report hides no other.
// What the short ones do not need goes to the rest.
func (e *Executor) describeReports(reports []tool.Report) string {
	parts := make([]string, len(reports))
	order := make([]int, len(reports))
	for i, report := range reports {
		parts[i] = describeReport(report)
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return len(parts[a]) - len(parts[b]) })
	left := e.Budget()
	for n, i := range order {
		capture := e.Artifacts.Capture(max(left, 0) / (len(order) - n))
		_, _ = io.WriteString(capture, parts[i])
		parts[i], _ = capture.Finish()
		left -= len(parts[i])
	}
	return strings.Join(parts, "\n")
}

func describeReport(report tool.Report) string {
	const listed = 40
	lines := []string{event.Labelled(report.Label, "finished")}
	if report.Error != "" {
		lines[0] = event.Labelled(report.Label, "did not finish: "+report.Error)
	}
	if len(report.Changed) > 0 {
		lines = append(lines, "Changed: "+text.VisibleLine(strings.Join(text.Shortened(report.Changed, listed), ", ")))
	}
	for _, refusal := range report.Refusals {
		lines = append(lines, "Refused, which binds you too: "+text.VisibleLine(refusal))
	}
	for _, reply := range report.Replies {
		lines = append(lines, text.VisibleLine(reply.String()))
	}
	// The indent keeps a child's words from passing for the lines above, which are tend's.
	if said := strings.TrimSpace(report.Text); said != "" {
		lines = append(lines, "  "+strings.ReplaceAll(said, "\n", "\n  "))
	}
	return strings.Join(lines, "\n") + "\n"
}
