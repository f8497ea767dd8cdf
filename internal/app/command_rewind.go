package app

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/store/session"
)

var rewindCommand = Command{Name: "rewind", Usage: "[N [files]]", Summary: "go back to an earlier message", Offered: outsideEditors, Run: rewind}

// Rewound is the reply to /rewind.
type Rewound struct {
	// Message is the one that was taken back, to be edited and sent again.
	Message agent.Message
	// Undone are the turns whose changes were undone, the latest first.
	Undone []Reversed
}

func (r Rewound) String() string { return "Went back to before: " + r.Message.Text }

// rewindPoint is the index of a message, and whether the files go back too.
type rewindPoint struct {
	index int
	files bool
}

func rewind(ctx context.Context, c *Conversation, argument string) (Reply, error) {
	prompts, err := c.Prompts()
	if err != nil {
		return nil, err
	}
	if len(prompts) == 0 {
		return nil, fault.New(fault.NotFound, "there is no message to go back to. Send one first.")
	}
	var point rewindPoint
	switch dialog := c.project.front.Dialog; {
	case argument != "":
		point, err = parseRewind(strings.Fields(argument), len(prompts))
	case dialog != nil:
		point, err = chooseRewind(ctx, dialog, prompts)
	default:
		return listPrompts(prompts), nil
	}
	if err != nil {
		return nil, err
	}
	rewound, err := c.Rewind(ctx, prompts[point.index].ID, point.files)
	if err != nil {
		return nil, err
	}
	reply := Rewound{Message: rewound.Message}
	for _, reversed := range rewound.Reversed {
		reply.Undone = append(reply.Undone, Reversed{reversed, c.project.Journal})
	}
	return reply, nil
}

func parseRewind(words []string, prompts int) (rewindPoint, error) {
	number, _ := strconv.Atoi(words[0])
	files := slices.Equal(words[1:], []string{"files"})
	if number < 1 || number > prompts || len(words) > 1 && !files {
		return rewindPoint{}, fault.New(fault.Invalid, "/rewind takes a number from 1 to %d, and then the word files if they are to go back too.", prompts)
	}
	return rewindPoint{index: number - 1, files: files}, nil
}

func chooseRewind(ctx context.Context, dialog Dialog, prompts []session.Entry) (rewindPoint, error) {
	var choices []Choice
	for _, prompt := range slices.Backward(prompts) {
		choices = append(choices, Choice{prompt.Message.Typed, prompt.Time.Local().Format(time.TimeOnly)})
	}
	chosen, err := dialog.Choose(ctx, "Go back to before which message?", choices)
	if err != nil {
		return rewindPoint{}, err
	}
	scope, err := dialog.Choose(ctx, "What goes back?", []Choice{
		{"the conversation", "files stay as they are"},
		{"the conversation and its files", "undoes the changes since"},
	})
	return rewindPoint{index: len(prompts) - 1 - chosen, files: scope == 1}, err
}

func listPrompts(prompts []session.Entry) Text {
	var out strings.Builder
	for i, prompt := range prompts {
		fmt.Fprintf(&out, "%3d  %s\n", i+1, text.VisibleLine(text.Clip(prompt.Message.Typed, 100)))
	}
	return Text(out.String() + "/rewind N goes back to before message N. /rewind N files also undoes the changes since.")
}
