package headless

import (
	"fmt"
	"slices"

	"tend/internal/base/fault"
)

// Check is one finding about the installation.
type Check struct {
	Name string `json:"name"`
	// State is "ok", "limited" where tend works without it, or "failed".
	State  string `json:"state"`
	Detail string `json:"detail"`
}

const failedCheck = "failed"

// Passed is a check that found nothing wrong.
func Passed(name, format string, args ...any) Check {
	return Check{name, "ok", fmt.Sprintf(format, args...)}
}

// Limited is a check that found something optional to be missing.
func Limited(name, format string, args ...any) Check {
	return Check{name, "limited", fmt.Sprintf(format, args...)}
}

// Failed is a check that found something which tend cannot work without to be missing.
func Failed(name string, err error) Check { return Check{name, failedCheck, fault.From(err).Message} }

// ReportChecks prints the checks and returns the exit status.
func ReportChecks(streams Streams, checks []Check) int {
	ok := !slices.ContainsFunc(checks, func(check Check) bool { return check.State == failedCheck })
	if streams.JSON {
		streams.PrintJSON(struct {
			OK     bool    `json:"ok"`
			Checks []Check `json:"checks"`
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
