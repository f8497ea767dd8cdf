package headless

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/store/trust"
)

// DescribeTrust words what a project's own configuration would do. Only lists
// of plain files are shortened, so that nothing which acts can hide behind many others.
func DescribeTrust(review trust.Review) string {
	const maxFiles = 20
	var out strings.Builder
	section := func(title string, lines []string, limit int) {
		if len(lines) == 0 {
			return
		}
		if more := len(lines) - limit; limit > 0 && more > 0 {
			lines = append(slices.Clone(lines[:limit]), "and "+text.Count(more, "more file"))
		}
		out.WriteString(title + ":\n")
		for _, line := range lines {
			out.WriteString("  " + text.VisibleLine(line) + "\n")
		}
	}
	out.WriteString("This project has its own configuration, in " + text.VisibleLine(review.Folder) + ".\n")
	section("New since you trusted it", review.Added, maxFiles)
	section("Changed since you trusted it", review.Changed, maxFiles)
	section("Gone since you trusted it", review.Removed, maxFiles)
	section("Other files, which tend does not read itself", review.Others, maxFiles)
	section("Left out, as they are broken", review.Problems, 0)
	section("Left out, as tend does not understand them", review.Unused, 0)
	section("It gives the model these instructions", review.Skills, 0)
	section("It sets", review.Sets, 0)
	section("It starts", review.Starts, 0)
	section("These scripts ask again when they change", review.Scripts, 0)
	section("It grants", review.Grants, 0)
	section("It redirects", review.Redirects, 0)
	if len(review.Starts) > 0 {
		out.WriteString("Those programs can run other files of the project, whose changes do not ask again.\n")
	}
	return out.String()
}

func (p *Prompter) confirmTrust(ctx context.Context) (bool, error) {
	ctx, stop := Interruptible(ctx)
	defer stop()
	if p.Confirm(ctx, "Trust it, until it changes?") {
		return true, nil
	}
	return false, ctx.Err()
}

// RevokeTrust takes a project's trust back, and says so.
func RevokeTrust(ctx context.Context, streams Streams, c app.Candidate) error {
	if err := c.Revoke(ctx); err != nil {
		return err
	}
	reportTrust(streams, trust.Review{}, "This project's configuration is not trusted now.")
	return nil
}

// TrustOptions say how far [Trust] goes.
type TrustOptions struct{ OnlyShow, Unasked bool }

// Trust shows a project's own configuration and accepts it, after a question if a person is there.
func Trust(ctx context.Context, streams Streams, c app.Candidate, o TrustOptions) error {
	if c.Absent() {
		reportTrust(streams, trust.Review{}, "This project has no configuration of its own, so there is nothing to trust.")
		return nil
	}
	if err := c.Check(); err != nil {
		return err
	}
	review := c.Review()
	asks := !review.Trusted && !o.OnlyShow && streams.InTerminal && !o.Unasked
	if !streams.JSON {
		streams.Print(DescribeTrust(review))
	} else if asks {
		streams.Say("%s", DescribeTrust(review))
	}
	if !review.Trusted && o.OnlyShow {
		reportTrust(streams, review, "It is not trusted. `tend trust` accepts it.")
		return nil
	}
	if asks {
		agreed, err := NewPrompter(streams, &Printer{}).confirmTrust(ctx)
		if !agreed {
			return cmp.Or[error](err, fault.New(fault.Denied, "it was not trusted, and stays left out."))
		}
	}
	if !review.Trusted {
		if err := c.Accept(ctx); err != nil {
			return err
		}
		review.Trusted = true
	}
	reportTrust(streams, review, "It is trusted, until it changes. `tend trust --revoke` takes that back.")
	return nil
}

func reportTrust(streams Streams, review trust.Review, outcome string) {
	if streams.JSON {
		streams.PrintJSON(review)
	} else {
		streams.PrintLine(outcome)
	}
}
