package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// approve applies the second gate. It returns the person's key, or "" if the
// effect passed without a question or was left to the mode that they chose.
func (e *Executor) approve(ctx context.Context, c *running, effect policy.Effect) (policy.Key, error) {
	defer e.lockQuestions()()
	verdict := c.hooked.tighten(effect, e.Policy.Decide(c.tool, effect))
	switch {
	case verdict.Refusal != nil:
		return "", verdict.Refusal
	case verdict.Because != "":
		if !c.announced {
			c.announced = true
			e.Emit(event.Approval{CallID: c.ID, Effect: e.redactEffect(effect), Approved: true, Because: verdict.Because})
		}
		return "", nil
	case e.Approver == nil:
		return "", nobodyToAsk(effect, verdict)
	}
	defer e.announceQuestion(ctx, "permission_prompt", "tend needs your permission: "+text.Clip(effect.Summary(), 200))()
	answer, err := e.Approver(ctx, policy.Question{CallID: c.ID, Effect: effect, Choices: verdict.Choices, Why: verdict.Why})
	if err != nil {
		return "", fmt.Errorf("nothing was done, as the question got no answer: %w", err)
	}
	if !slices.ContainsFunc(verdict.Choices, func(choice policy.Choice) bool { return choice.Key == answer.Key }) {
		answer.Key = policy.No
	}
	c.asked = true
	err = e.Policy.Answered(effect, answer)
	if err == nil && e.Policy.Mode().Plan {
		err = e.Policy.Decide(c.tool, effect).Refusal // plan mode began while the question was open
	}
	e.Emit(event.Approval{CallID: c.ID, Effect: e.redactEffect(effect), Approved: err == nil})
	e.saveAnswer(answer.Key, verdict)
	if answer.Key == policy.GoUndoable {
		return "", err // so a command is confined and held, as the answer promises
	}
	return answer.Key, err
}

// saveAnswer keeps an answer that outlasts this tend. The yes stands even if that fails.
func (e *Executor) saveAnswer(key policy.Key, verdict policy.Verdict) {
	var err error
	switch key {
	case policy.Save:
		err = e.Saved.Add(verdict.Saves...)
	case policy.GoUndoable:
		err = e.Saved.Add(config.SavedRule{Undoable: true})
	default:
	}
	if err != nil {
		e.Emit(event.Notice{Text: "Your answer could not be saved, so tend will ask again: " + err.Error()})
	}
}

func nobodyToAsk(effect policy.Effect, verdict policy.Verdict) error {
	flag := verdict.Flag
	remedy := "No flag approves it: the user must run tend in a terminal and answer."
	if flag != "" {
		remedy = "The user must run tend in a terminal, or pass " + flag + "."
	}
	if verdict.Why != "" {
		remedy = verdict.Why + " " + remedy
	}
	message := fmt.Sprintf("nobody is there to approve this: %s. %s", text.Clip(effect.Summary(), 200), remedy)
	return &fault.Error{Code: fault.NeedsApproval, Message: message, Flag: flag}
}

// approveUse asks about a tool that only reads or keeps state, if a rule says so.
// The others are asked about with their effect.
func (e *Executor) approveUse(ctx context.Context, c *running) error {
	if acts(c.tool) || e.DryRun || !e.Policy.AsksAbout(c.tool) {
		return nil
	}
	_, err := e.approve(ctx, c, c.use())
	return err
}

// outsideRead returns the folder to ask about, if err refused a mere read outside the roots.
func outsideRead(err error) (*workspace.Refusal, string) {
	refusal, ok := errors.AsType[*workspace.Refusal](err)
	if !ok || refusal.Fault.Code != fault.OutsideRoot || refusal.Access&workspace.Change != 0 {
		return nil, ""
	}
	info, err := os.Lstat(refusal.Path)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		return nil, "" //nolint:nilerr // it would fail anyway, so nobody is asked
	case info.IsDir():
		return refusal, refusal.Path
	default:
		return refusal, change.Parent(refusal.Path)
	}
}

func (e *Executor) allowReading(ctx context.Context, c *running, refusal *workspace.Refusal, folder string) error {
	if err := e.Workspace.View(folder).Check(refusal.Path, refusal.Access); err != nil {
		return err // it is private as well, so a yes would not help
	}
	key, err := e.approve(ctx, c, policy.OutsideRead{Folder: folder})
	if key == policy.Always {
		e.Workspace.AllowReading(folder)
	}
	c.readable = append(c.readable, folder)
	return err
}
