package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/text"
)

// maxExplained is how many failed checks have their annotations fetched.
const maxExplained = 5

type check struct {
	ID                       int64
	Name, Status, Conclusion string
	URL                      string `json:"html_url"`
	Output                   struct {
		Title       string
		Annotations int `json:"annotations_count"`
	}
}

// The outcomes of a check, in the order in which they are shown.
const (
	failed = iota
	pending
	passed
)

func (c check) outcome() int {
	switch c.Conclusion {
	case "success", "neutral", "skipped":
		return passed
	case "", "pending":
		return pending
	}
	return failed
}

// Checks returns the checks of a pull request's latest commit: failures first, with what they reported.
func (c Client) Checks(ctx context.Context, place Place) (string, error) {
	p, err := get[pull](ctx, c, place.Host, place.endpoint("pulls", ""))
	if err != nil {
		return "", err
	}
	checks, err := c.checksOf(ctx, place, p.Head.SHA)
	if err != nil {
		return "", err
	}
	slices.SortStableFunc(checks, func(a, b check) int { return cmp.Or(a.outcome()-b.outcome(), strings.Compare(a.Name, b.Name)) })
	var out strings.Builder
	var counts [passed + 1]int
	for i, run := range checks {
		counts[run.outcome()]++
		line := cmp.Or(run.Conclusion, run.Status) + ": " + run.Name
		if run.outcome() == failed {
			line = text.OneLine(line + " " + run.URL + " " + run.Output.Title)
		}
		out.WriteString(text.VisibleLine(line) + "\n")
		if run.outcome() != failed || run.Output.Annotations == 0 || i >= maxExplained {
			continue
		}
		annotations, err := list[struct {
			Path, Message string
			Line          int `json:"start_line"`
		}](ctx, c, place.Host, fmt.Sprintf("repos/%s/check-runs/%d/annotations", place.Repo, run.ID))
		if err != nil {
			return "", err
		}
		for _, a := range annotations {
			out.WriteString(quoted(fmt.Sprintf("%s:%d: %s", a.Path, a.Line, a.Message)))
		}
	}
	return fmt.Sprintf("commit %.8s: %d failed, %d pending, %d passed or skipped\n%s", p.Head.SHA, counts[failed], counts[pending], counts[passed], out.String()), nil
}

// checksOf joins check runs and the older commit statuses, which many services still use.
func (c Client) checksOf(ctx context.Context, place Place, sha string) (checks []check, err error) {
	commit := "repos/" + place.Repo + "/commits/" + sha
	runs, err := pages[struct {
		Runs []check `json:"check_runs"`
	}](ctx, c, place.Host, commit+"/check-runs")
	if err != nil {
		return nil, err
	}
	for _, page := range runs {
		checks = append(checks, page.Runs...)
	}
	statuses, err := pages[struct {
		Statuses []struct {
			Context, State, Description string
			URL                         string `json:"target_url"`
		}
	}](ctx, c, place.Host, commit+"/status")
	for _, page := range statuses {
		for _, status := range page.Statuses {
			older := check{Name: status.Context, Conclusion: status.State, URL: status.URL}
			older.Output.Title = status.Description
			checks = append(checks, older)
		}
	}
	return checks, err
}
