package tool

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/text"
)

// Inquiry is a model's question to the person. An answer grants nothing.
type Inquiry struct {
	Question string
	// Choices are suggestions: the person may always answer in their own words.
	Choices []string
	// Agent names the child agent that asks, if one does.
	Agent string
}

// Key returns what picks the choice with this index: its number or, where a
// number could itself be the answer, a letter.
func (q Inquiry) Key(i int) string {
	if slices.ContainsFunc(q.Choices, func(choice string) bool { return choice[0] >= '0' && choice[0] <= '9' }) {
		return string(rune('a' + i))
	}
	return strconv.Itoa(i + 1)
}

// Choose returns the choice that was typed, in full or as its key, and its
// place from 1. For any other answer that is 0.
func (q Inquiry) Choose(typed string) (answer string, place int) {
	typed = strings.TrimSpace(typed)
	for _, matches := range []func(int) bool{
		func(i int) bool { return typed == q.Choices[i] },
		func(i int) bool { return strings.EqualFold(typed, q.Choices[i]) },
		func(i int) bool { return strings.EqualFold(strings.TrimRight(typed, ".)"), q.Key(i)) },
	} {
		for i, choice := range q.Choices {
			if matches(i) {
				return choice, i + 1
			}
		}
	}
	return typed, 0
}

// Inquirer shows an inquiry and waits for the answer, which is empty if the
// person passes over it, or for ctx to end.
type Inquirer func(ctx context.Context, inquiry Inquiry) (string, error)

// Reply is the data of an inquiry.
type Reply struct {
	Question string `json:"question"`
	Answer   string `json:"answer" jsonschema:"empty if the person gave none"`
	Choice   int    `json:"choice,omitempty" jsonschema:"which of the choices it is, from 1"`
}

// String returns the answer with enough of its question to stand alone.
func (r Reply) String() string {
	return fmt.Sprintf("Asked %q, the user answered: %s", text.Clip(r.Question, 200), r.Answer)
}

// Asker defines a tool that proposes an inquiry.
func Asker[In any](spec Spec, plan func(In) (Inquiry, error)) *Tool {
	spec.Policy = State
	return define[In, Reply](spec, plan, func(_ context.Context, _ *Env, in In) (Proposal, error) {
		return plan(in)
	})
}
