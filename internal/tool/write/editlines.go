package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/patch"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type editLinesInput struct {
	Path     string     `json:"path" min:"1" jsonschema:"path#TAG, as in read's header"`
	Edits    []lineEdit `json:"edits" min:"1"`
	Expected string     `json:"expected_sha256,omitempty"`
	Encoding string     `json:"encoding,omitempty"`
}

type lineEdit struct {
	Op   string  `json:"op" enum:"replace,delete,insert_before,insert_after"`
	From string  `json:"from" min:"1" jsonschema:"a line as read showed it, such as 12|  return x"`
	To   string  `json:"to,omitempty" jsonschema:"the last line of a range, in the same form"`
	Text *string `json:"text,omitempty" jsonschema:"whole lines, without numbers"`
}

func editLinesTool() *tool.Tool {
	return tool.AnyChanger(tool.Spec{
		Name:        "edit_lines",
		Description: "Replace, delete or insert whole lines, named as read showed them. All numbers refer to that revision, so one edit does not shift another. All or none.",
	}, editLines)
}

func editLines(ctx context.Context, env *tool.Env, in editLinesInput) (tool.Proposal, error) {
	return textChange{
		path: in.Path, expected: in.Expected, encoding: in.Encoding,
		access: workspace.Read | workspace.Change, need: revision.Exact,
		apply: func(p *proposal, at textTarget) error { return p.editLines(at, in) },
	}.propose(ctx, env)
}

func (p *proposal) editLines(at textTarget, in editLinesInput) error {
	file, err := p.open(at, in.Encoding)
	if err != nil {
		return err
	}
	lines := patch.Split(file.Body)
	// What follows one line comes before what precedes the next.
	var following, others []patch.Change
	for i, e := range in.Edits {
		c, err := e.change(file.Doc, lines.Lines)
		if err != nil {
			return fmt.Errorf("%s, edit %d of %d: %w", file.path.Name, i+1, len(in.Edits), err)
		}
		p.warnOfPlaceholder(file.path, file.Body, c.Text)
		if e.Op == "insert_after" {
			following = append(following, c)
		} else {
			others = append(others, c)
		}
	}
	changes := slices.Concat(following, others)
	if i := patch.Arrange(changes); i >= 0 {
		return fault.New(fault.Conflict, "%s: two edits overlap at line %d, so nothing was changed. Join them into one.", file.path.Name, changes[i].Start+1)
	}
	file.Body = lines.Replace(changes)
	return p.save(file)
}

func (e lineEdit) change(doc text.Doc, lines []string) (patch.Change, error) {
	added, err := e.added()
	if err != nil {
		return patch.Change{}, err
	}
	first, err := anchored(doc, lines, e.From, added)
	if err != nil {
		return patch.Change{}, err
	}
	last, err := anchored(doc, lines, cmp.Or(e.To, e.From), added)
	if err := cmp.Or(err, doc.Admit(added), refuseNumbered(added, first+1, lines[first])); err != nil {
		return patch.Change{}, err
	}
	switch {
	case last < first:
		return patch.Change{}, fault.New(fault.Invalid, "to (line %d) comes before from (line %d). Swap them.", last+1, first+1)
	case e.Op == "replace" || e.Op == "delete":
		return patch.Change{Start: first, End: last + 1, Text: added}, nil
	case last != first:
		return patch.Change{}, fault.New(fault.Invalid, "%s takes one line, not a range. Leave `to` out.", e.Op)
	case e.Op == "insert_after":
		first++
	}
	return patch.Change{Start: first, End: first, Text: added}, nil
}

// added returns the lines that the edit brings.
func (e lineEdit) added() (string, error) {
	empty := e.Text == nil || *e.Text == ""
	switch {
	case e.Op == "delete" && empty:
		return "", nil
	case e.Op == "delete":
		return "", fault.New(fault.Invalid, "delete takes no text. Use replace, or leave text out.")
	case e.Text == nil || empty && e.Op == "replace":
		return "", fault.New(fault.Invalid, `%s needs text. Give "\n" for a blank line, or use delete to remove lines.`, e.Op)
	}
	return cmp.Or(*e.Text, text.LF), nil
}

// anchored returns the index of the line that an anchor names by number and text.
func anchored(doc text.Doc, lines []string, anchor, added string) (int, error) {
	number, content, ok := cutNumber(text.Content(anchor))
	switch {
	case !ok || strings.Contains(content, text.LF):
		return 0, fault.New(fault.Invalid, "%q is not one line as read shows it. Give its number, a bar and its text, such as \"12|  return x\".", text.Clip(anchor, 80))
	case len(lines) == 0:
		return 0, fault.New(fault.NoMatch, "the file is empty, so it has no line to name. Use write.")
	case number <= len(lines) && lines[number-1] == content:
		return number - 1, nil
	}
	if err := doc.Admit(strings.ReplaceAll(content, "\uFFFD", "")); err != nil {
		return 0, err
	}
	at := min(number, len(lines)) - 1
	message := fmt.Sprintf("the file has only %s", text.Count(len(lines), "line"))
	if number <= len(lines) {
		message = fmt.Sprintf("line %d is not %q", number, text.Clip(content, shownWidth))
	}
	message += ", so nothing was changed."
	if cause := differenceOf(lines[at], content, func(a, b string) bool { return a == b }); cause != "" {
		message += " " + cause
	} else if other := closestIndex(lines, content, at); other >= 0 {
		message += fmt.Sprintf(" That text is line %d.", other+1)
	} else if first, _, _ := strings.Cut(text.WithEnding(added, text.LF), text.LF); first != "" && first == lines[at] {
		message += " The new text is there already."
	}
	start := max(at-shownAround, 0)
	return 0, fault.New(fault.NoMatch, "%s The nearest lines:\n%s", message, numbered(start+1, lines[start:min(at+shownAround+1, len(lines))], content))
}

// closestIndex returns the index of the equal line that is nearest to at, or -1.
func closestIndex(lines []string, line string, at int) int {
	for distance := range len(lines) {
		for _, i := range [...]int{at - distance, at + distance} {
			if i >= 0 && i < len(lines) && lines[i] == line {
				return i
			}
		}
	}
	return -1
}
