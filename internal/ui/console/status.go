package console

import (
	"fmt"

	"tend/internal/agent"
	"tend/internal/app"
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
	rest := look.Dotted(st.contextUsed(), tokens, cost)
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
	switch {
	case st.mode.Plan:
		return (look.Accent | look.Bold).Of("plan mode")
	case st.approvesAll():
		return (look.Bad | look.Bold).Of("approves all")
	case st.mode.Approve == policy.Edits:
		return (look.Caution | look.Bold).Of("approves edits")
	default:
		return look.Good.Of("asks first")
	}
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

// cycleMode goes from ask over edits to plan, and round again.
func (s *screen) cycleMode() {
	s.changeMode(func(mode *policy.Mode) {
		switch {
		case mode.Plan:
			mode.Plan = false
			mode.Approve = policy.Ask
		case mode.Approve == policy.Ask:
			mode.Approve = policy.Edits
		case mode.Approve == policy.Edits && s.status.mayApproveAll:
			mode.Approve = policy.All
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
	rules := s.conversation().Executor.Policy
	mode := rules.Mode()
	change(&mode)
	rules.SetMode(mode)
	s.status.mode = mode
}
