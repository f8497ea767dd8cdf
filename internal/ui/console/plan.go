package console

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"tend/internal/agent"
	"tend/internal/executor/policy"
	"tend/internal/ui/console/look"
)

// planSigns are the word itself, or two items of a list or two headings.
var planSigns = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ims)\bplan\b|(^[ \t*]*(\d+[.)、]|[-*+•#]+ |step \d).*){2}`)
})

// offerPlan asks whether to carry out the plan with which a turn ended. The answer changes no gate.
func (s *screen) offerPlan(outcome agent.Outcome) {
	mode := s.status.mode
	canAct := mode.AllowWrite || mode.AllowCommand
	if !mode.Plan || !canAct || outcome.Err != nil || !planSigns().MatchString(outcome.Text) {
		return
	}
	approvals := s.status.approvals()
	q := &question{ask: look.Bold.Of("Carry out this plan?")}
	for i, approval := range approvals {
		q.choices = append(q.choices, policy.Choice{Key: policy.Key(strconv.Itoa(i + 1)), Label: "yes: " + approvalName(approval).String()})
	}
	q.choices = append(q.choices, policy.Choice{Key: "esc", Label: "keep planning, or just type what to change"})
	s.offer = &openDialog{dialog: q, unbidden: true, done: make(chan struct{}), then: func() {
		if number, err := strconv.Atoi(string(q.answer.Key)); err == nil {
			s.carryOut(approvals[number-1])
		}
	}}
	s.dialogs = append(s.dialogs, s.offer)
}

func (s *screen) carryOut(approval policy.Approval) {
	s.changeMode(func(mode *policy.Mode) {
		mode.Plan = false
		mode.Approve = approval
	})
	s.send(outgoing{draft: literal("Carry out the plan.")})
}

// withdrawOffer takes the offer away once anything else is going on, as nothing waits for its answer.
func (s *screen) withdrawOffer() {
	if s.offer != nil && (s.job != nil || s.leaving || s.input.Text() != "" || !s.status.mode.Plan || len(s.dialogs) > 1) {
		s.dialogs = slices.DeleteFunc(s.dialogs, func(d *openDialog) bool { return d == s.offer })
		s.offer = nil
	}
}
