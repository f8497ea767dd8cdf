package headless

import (
	"fmt"
	"slices"

	"tend/internal/app"
)

// ReportChecks prints the checks and returns the exit status.
func ReportChecks(streams Streams, checks []app.Check) int {
	ok := !slices.ContainsFunc(checks, app.Check.Failed)
	if streams.JSON {
		streams.PrintJSON(struct {
			OK     bool        `json:"ok"`
			Checks []app.Check `json:"checks"`
		}{ok, checks})
	} else {
		for _, check := range checks {
			streams.Print(fmt.Sprintf("%-8s %s: %s\n", check.State, check.Name, check.Detail))
		}
	}
	if !ok {
		return ExitFailed
	}
	return ExitDone
}
