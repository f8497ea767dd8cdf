package state

import (
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/tool"
)

// A question must fit a screen, and one digit must pick any choice.
const maxQuestion, maxChoices, maxChoice = 2000, 9, 200

type askInput struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty" jsonschema:"likely answers; the user may write another"`
}

func askTool(hasPerson func() bool) *tool.Tool {
	return tool.Asker(tool.Spec{
		Name:        "ask_user",
		Description: "Ask the user one question and wait for the answer. It is for decisions that only they can make, not for permission to use a tool.",
		Health:      onlyWith(hasPerson, "nobody is there to answer, as tend does not run in a terminal. Go on with your best judgement, and say what you assumed."),
	}, ask)
}

func ask(in askInput) (tool.Inquiry, error) {
	inquiry := tool.Inquiry{Question: strings.TrimSpace(in.Question)}
	switch {
	case inquiry.Question == "":
		return inquiry, fault.New(fault.Invalid, "the question is empty. Say what you need to know.")
	case len(inquiry.Question) > maxQuestion || len(in.Choices) > maxChoices:
		return inquiry, fault.New(fault.TooLarge, "a question has at most %d bytes and %d choices. Ask a shorter one.", maxQuestion, maxChoices)
	}
	for i, choice := range in.Choices {
		choice = text.OneLine(choice)
		if choice == "" || slices.Contains(inquiry.Choices, choice) {
			return inquiry, fault.New(fault.Invalid, "choices[%d] is empty or repeats another. Give distinct choices.", i)
		} else if len(choice) > maxChoice {
			return inquiry, fault.New(fault.TooLarge, "choices[%d] has more than %d bytes. Shorten it.", i, maxChoice)
		}
		inquiry.Choices = append(inquiry.Choices, choice)
	}
	return inquiry, nil
}
