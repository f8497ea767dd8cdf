package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"tend/internal/base/text"
)

// SearchLimit is how many results of a search GitHub gives out.
const SearchLimit = 1000

type account struct{ Login string }

func (a account) String() string { return cmp.Or(a.Login, "ghost") }

type issue struct {
	Number, Comments   int
	Title, State, Body string
	Draft              bool
	User               account
	Assignees          []account
	Labels             []struct{ Name string }
	URL                string `json:"html_url"`
	Repository         string `json:"repository_url"`
	Created            string `json:"created_at"`
	Updated            string `json:"updated_at"`
	Pull               *struct {
		Merged string `json:"merged_at"`
	} `json:"pull_request"`
}

func (i issue) standing() string {
	switch {
	case i.Pull == nil:
		return i.State + " issue"
	case i.Pull.Merged != "":
		return "merged pull request"
	case i.Draft && i.State == "open":
		return "draft pull request"
	}
	return i.State + " pull request"
}

func (i issue) labels() (labels string) {
	for _, label := range i.Labels {
		labels += " [" + label.Name + "]"
	}
	return labels
}

func day(timestamp string) string {
	date, _, _ := strings.Cut(timestamp, "T")
	return date
}

// Search returns a line for each result from offset to the end of GitHub's page, and how many there are in all.
func (c Client) Search(ctx context.Context, place Place, query string, offset int) (lines []string, total int, err error) {
	const perPage = 60
	values := url.Values{"q": {query}, "per_page": {strconv.Itoa(perPage)}, "page": {strconv.Itoa(offset/perPage + 1)}}
	found, err := get[struct {
		Total int `json:"total_count"`
		Items []issue
	}](ctx, c, place.Host, "search/issues?"+values.Encode())
	for _, i := range found.Items[min(offset%perPage, len(found.Items)):] {
		_, repo, _ := strings.Cut(i.Repository, "/repos/")
		lines = append(lines, text.VisibleLine(fmt.Sprintf("%s#%d %s%s (%s by %s, %s, updated %s)",
			repo, i.Number, i.Title, i.labels(), i.standing(), i.User, text.Count(i.Comments, "comment"), day(i.Updated))))
	}
	return lines, found.Total, err
}

type pull struct {
	Head, Base           struct{ Label, SHA string }
	Additions, Deletions int
	Files                int    `json:"changed_files"`
	Mergeable            string `json:"mergeable_state"`
}

// remark is a comment, a review, or a comment on a line.
type remark struct {
	User              account
	Body, State, Path string
	Line              int
	OriginalLine      int    `json:"original_line"`
	Created           string `json:"created_at"`
	Submitted         string `json:"submitted_at"`
}

func (r remark) when() string { return cmp.Or(r.Submitted, r.Created) }

func (r remark) act() string {
	switch {
	case r.State != "":
		return "reviewed (" + strings.ToLower(strings.ReplaceAll(r.State, "_", " ")) + ")"
	case r.Line > 0:
		return fmt.Sprintf("on %s:%d", r.Path, r.Line)
	case r.OriginalLine > 0:
		return fmt.Sprintf("on %s:%d (outdated)", r.Path, r.OriginalLine)
	case r.Path != "":
		return "on " + r.Path
	}
	return "commented"
}

// View returns an issue or a pull request with its whole discussion, in order of time.
func (c Client) View(ctx context.Context, place Place) (string, error) {
	i, err := get[issue](ctx, c, place.Host, place.endpoint("issues", ""))
	if err != nil {
		return "", err
	}
	var p pull
	var lists [3][]remark
	group, ctx := errgroup.WithContext(ctx)
	fetch := func(into *[]remark, kind, rest string) {
		group.Go(func() (err error) {
			*into, err = list[remark](ctx, c, place.Host, place.endpoint(kind, rest))
			return err
		})
	}
	if i.Comments > 0 {
		fetch(&lists[0], "issues", "/comments")
	}
	if i.Pull != nil {
		fetch(&lists[1], "pulls", "/reviews")
		fetch(&lists[2], "pulls", "/comments")
		group.Go(func() (err error) {
			p, err = get[pull](ctx, c, place.Host, place.endpoint("pulls", ""))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# %s%s\n%s, %s by %s, %s\n", i.Title, i.labels(), i.URL, i.standing(), i.User, day(i.Created))
	for _, assignee := range i.Assignees {
		fmt.Fprintf(&out, "assigned to %s\n", assignee)
	}
	if i.Pull != nil {
		fmt.Fprintf(&out, "%s into %s: %s, +%d -%d\n", p.Head.Label, p.Base.Label, text.Count(p.Files, "file"), p.Additions, p.Deletions)
		if p.Mergeable == "dirty" {
			out.WriteString("it has merge conflicts\n")
		}
	}
	out.WriteString("\n" + quoted(i.Body))
	remarks := slices.Concat(lists[:]...)
	slices.SortStableFunc(remarks, func(a, b remark) int { return strings.Compare(a.when(), b.when()) })
	for _, r := range remarks {
		// Each comment on a line comes with an empty review.
		if r.State != "COMMENTED" || r.Body != "" {
			fmt.Fprintf(&out, "\n## %s %s, %s\n%s", r.User, r.act(), cmp.Or(day(r.when()), "unsent"), quoted(r.Body))
		}
	}
	return out.String(), nil
}

// quoted marks each line, so that nobody's text can pass for another person's comment.
func quoted(body string) string {
	var out strings.Builder
	for _, line := range text.Lines(strings.TrimSpace(body)) {
		out.WriteString(strings.TrimSuffix("> "+text.Content(line), " ") + "\n")
	}
	return out.String()
}

// Diff returns the changes of a pull request to the files that keep accepts.
func (c Client) Diff(ctx context.Context, place Place, keep func(path string) bool) (string, error) {
	const mostListed = 3000
	files, err := list[struct {
		Filename, Status, Patch string
		Previous                string `json:"previous_filename"`
		Changes                 int
	}](ctx, c, place.Host, place.endpoint("pulls", "/files"))
	var out strings.Builder
	for _, file := range files {
		from, to := "a/"+cmp.Or(file.Previous, file.Filename), "b/"+file.Filename
		switch file.Status {
		case "added":
			from = "/dev/null"
		case "removed":
			to = "/dev/null"
		}
		if file.Patch == "" && file.Changes > 0 {
			file.Patch = "[" + text.Count(file.Changes, "changed line") + ", too many for GitHub to show]"
		}
		if keep(file.Filename) {
			fmt.Fprintf(&out, "--- %s\n+++ %s\n%s\n", text.VisibleLine(from), text.VisibleLine(to), cmp.Or(file.Patch, "[binary, or no changed lines]"))
		}
	}
	if len(files) >= mostListed {
		fmt.Fprintf(&out, "[GitHub lists only the first %d files]\n", mostListed)
	}
	return out.String(), err
}
