package cli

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
	"tend/internal/ui/console"
)

func (p *project) addJobsCommand(c *console.Console) {
	c.Add(console.Command{
		Name: "jobs", Usage: "[ID | stop ID]", Summary: "list background jobs, look at one or stop it", Anytime: true,
		Run: func(_ context.Context, argument string) (console.Reply, error) {
			shown, err := p.jobs(strings.Fields(argument))
			return console.Reply{Text: shown}, err
		},
	})
}

// jobs leaves a job's output unread, so that the model still gets it.
func (p *project) jobs(words []string) (string, error) {
	const shownOutput = 2000
	if len(words) == 0 {
		return cmp.Or(strings.TrimSuffix(p.Runner.Jobs.String(), "\n"), "There are no jobs."), nil
	}
	stop := slices.Contains(words, "stop")
	id, err := strconv.Atoi(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "stop" }), " "))
	if err != nil {
		return "", fault.New(fault.Invalid, "/jobs takes a job's number, or stop and a number. Without either it lists them.")
	}
	job, err := p.Runner.Jobs.Find(id)
	if err != nil {
		return "", err
	}
	output := job.Log.Recent(shownOutput)
	if display, ok := job.Screen.(*screen.Screen); ok {
		output = display.View().Text
	}
	if stop {
		_, output = job.Close(), ""
	}
	return strings.TrimSpace(fmt.Sprintf("Job %d: %s\n%s", id, job.State(), text.Visible(output))), nil
}
