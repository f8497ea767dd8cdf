package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/screen"
)

var jobsCommand = Command{Name: "jobs", Usage: "[ID | stop ID]", Summary: "list background jobs, look at one or stop it", Anytime: true, Run: jobs}

// jobs leaves a job's output unread, so that the model still gets it.
func jobs(_ context.Context, c *Conversation, argument string) (Reply, error) {
	const shownOutput = 2000
	words := strings.Fields(argument)
	if len(words) == 0 {
		return Text(cmp.Or(strings.TrimSuffix(c.project.Runner.Jobs.String(), "\n"), "There are no jobs.")), nil
	}
	stop := slices.Contains(words, "stop")
	id, err := strconv.Atoi(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "stop" }), " "))
	if err != nil {
		return nil, fault.New(fault.Invalid, "/jobs takes a job's number, or stop and a number. Without either it lists them.")
	}
	job, err := c.project.Runner.Jobs.Find(id)
	if err != nil {
		return nil, err
	}
	output := job.Log.Recent(shownOutput)
	if display, ok := job.Screen.(*screen.Screen); ok {
		output = display.View().Text
	}
	if stop {
		_ = job.Close() // its state says how it ended
		output = ""
	}
	return Text(strings.TrimSpace(fmt.Sprintf("Job %d: %s\n%s", id, job.State(), text.Visible(output)))), nil
}
