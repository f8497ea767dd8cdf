package console

import (
	"fmt"
	"slices"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/model"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// facts are copied from the agent between jobs, since a job may replace them.
type facts struct {
	info    model.Info
	mode    policy.Mode
	context agent.Context
}

func factsOf(c *app.Conversation) facts {
	if c == nil {
		return facts{}
	}
	return facts{c.Info, c.Executor.Policy.Mode(), c.Context()}
}

type status struct {
	facts
	// spent and dollars are those of the finished turns, and turn is what the running one has used so far.
	spent, turn model.Usage
	dollars     float64
	// talked is set if there is a conversation to go on with.
	talked bool
	// mayApproveAll keeps "all" in the cycle of modes if tend was started so.
	mayApproveAll bool
	// jobs counts those that are running.
	jobs int
}

func (st *status) approvesAll() bool { return st.mode.Approve == policy.All }

func (st *status) settle(turn model.Usage) {
	dollars, _ := st.info.Cost(turn)
	st.spent = st.spent.Plus(turn)
	st.turn = model.Usage{}
	st.dollars = st.dollars + dollars
}

// rows takes a second row where one would lose a figure.
func (st *status) rows(width int) []look.Line {
	if st.info.Model == "" {
		return nil
	}
	var tokens, cost look.Line
	if all := st.spent.Plus(st.turn); all.Input+all.Output > 0 {
		tokens = look.Faint.Of(app.Number(all.Input+all.Output) + " tokens")
		if dollars, known := st.info.Cost(st.turn); known {
			cost = look.Faint.Of(show.Dollars(st.dollars + dollars))
		}
	}
	mode := look.Join(look.Spaces(2), st.modeName())
	var jobs look.Line
	if st.jobs > 0 {
		jobs = look.Accent.Of(text.Count(st.jobs, "job"))
	}
	rest := look.Dotted(jobs, st.contextUsed(), tokens, cost)
	head := look.Dotted(mode, look.Faint.Of(st.info.Model))
	line := look.Dotted(head, rest)
	if line.Width() > width {
		return []look.Line{head, look.Join(look.Spaces(2), rest)}
	}
	if hinted := look.Dotted(line, look.Faint.Of("shift+tab changes mode")); !st.talked && hinted.Width() <= width {
		line = hinted
	}
	return []look.Line{line}
}

func (st *status) modeName() look.Line {
	if st.mode.Plan {
		return (look.Accent | look.Bold).Of("plan mode")
	}
	return approvalName(st.mode.Approve)
}

func approvalName(approval policy.Approval) look.Line {
	switch approval {
	case policy.All:
		return (look.Bad | look.Bold).Of("approves all")
	case policy.Undoable:
		return (look.Caution | look.Bold).Of("approves undoable")
	case policy.Edits:
		return (look.Caution | look.Bold).Of("approves edits")
	default:
		return look.Good.Of("asks first")
	}
}

// approvals are those that the person can choose, the strictest first.
func (st *status) approvals() []policy.Approval {
	approvals := []policy.Approval{policy.Ask, policy.Edits, policy.Undoable}
	if st.mayApproveAll {
		return append(approvals, policy.All)
	}
	return approvals
}

func (st *status) contextUsed() look.Line {
	const nearlyFull = 75
	if st.context.Window == 0 {
		return look.Faint.Of("context " + app.Number(st.context.Used))
	}
	percent := 100 * st.context.Used / st.context.Window
	style := look.Faint
	if percent >= nearlyFull {
		style = look.Caution
	}
	return style.Of(fmt.Sprintf("context %d%%", percent))
}

func (s *screen) measureContext() {
	if s.job != nil && s.job.isTurn {
		s.status.context = s.conversation().Context()
	}
}

// readMode follows an answer, which may have changed the mode.
func (s *screen) readMode() {
	if c := s.conversation(); c != nil {
		s.status.mode = c.Executor.Policy.Mode()
	}
}

// cycleMode goes through the approvals to plan, and round again.
func (s *screen) cycleMode() {
	approvals := s.status.approvals()
	s.changeMode(func(mode *policy.Mode) {
		switch next := slices.Index(approvals, mode.Approve) + 1; {
		case mode.Plan:
			mode.Plan = false
			mode.Approve = policy.Ask
		case next < len(approvals):
			mode.Approve = approvals[next]
		default:
			// Whoever leaves plan mode with /plan must not find approved what they only passed on the way.
			mode.Plan = true
			mode.Approve = policy.Ask
		}
	})
}

// changeMode and /plan are the only ways out of plan mode, and only the person's keys lead to them.
func (s *screen) changeMode(change func(*policy.Mode)) {
	if s.job != nil && !s.job.isTurn {
		s.input.hint = "The mode can be changed when this is done."
		return
	}
	mode := s.conversation().Executor.Policy.Mode()
	change(&mode)
	s.conversation().SetMode(mode)
	s.status.mode = mode
}
