package headless

import (
	"slices"
	"strings"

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
	section("It gives the model these instructions", review.Skills, 0)
	section("It sets", review.Sets, 0)
	section("It starts", review.Starts, 0)
	section("It grants", review.Grants, 0)
	section("It redirects", review.Redirects, 0)
	if len(review.Starts) > 0 {
		out.WriteString("Those programs can run other files of the project, whose changes do not ask again.\n")
	}
	return out.String()
}
