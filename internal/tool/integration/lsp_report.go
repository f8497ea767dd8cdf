package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/client/lsp"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

const (
	// maxChecked is how many of a folder's files one call checks.
	maxChecked = 200
	// maxEntries is how many entries one result lists.
	maxEntries = 200
)

type lspData struct {
	Results    []lspEntry `json:"results"`
	Text       string     `json:"text,omitempty" jsonschema:"what hover says"`
	Total      int        `json:"total" jsonschema:"all results, not only those of this page"`
	NextOffset int        `json:"next_offset,omitempty"`
	Withheld   int        `json:"withheld,omitempty" jsonschema:"results in private files or outside the roots"`
}

type lspEntry struct {
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty" jsonschema:"in characters, from 1"`
	Kind   string `json:"kind,omitempty" jsonschema:"a severity, or a kind of symbol or action"`
	Text   string `json:"text" jsonschema:"the line, message, name or title"`
	// shown is its line in the text, and rank orders the entries.
	shown string
	rank  int
}

// lspReport collects what servers found, less what tools may not read.
type lspReport struct {
	env              *tool.Env
	offset           int
	data             lspData
	notes            []string
	private, outside int
	checked          int
}

func (r *lspReport) note(note string) {
	if note != "" {
		r.notes = append(r.notes, note)
	}
}

func (r *lspReport) add(entry lspEntry, format string, args ...any) {
	entry.shown = strings.ReplaceAll(text.Visible(fmt.Sprintf(format, args...)), "\n", `\n`)
	r.data.Results = append(r.data.Results, entry)
}

func (r *lspReport) mayShow(abs string) bool {
	switch {
	case abs == "" || r.env.Files.Check(abs, workspace.Look) != nil:
		r.outside++
	case r.env.Files.Check(abs, workspace.Read) != nil:
		r.private++
	default:
		return true
	}
	return false
}

func (r *lspReport) addPlaces(places []lsp.Place) {
	var content *lsp.Text
	for i, place := range places {
		if !r.mayShow(place.Path) {
			continue
		}
		if i == 0 || place.Path != places[i-1].Path {
			content, _ = lsp.ReadText(place.Path) // the place is of use without its line
		}
		entry := lspEntry{Path: r.env.Files.Name(place.Path), Line: place.Line + 1}
		if content != nil {
			entry.Column, entry.Text = content.Column(place.Position), text.Clip(text.Valid(strings.TrimSpace(content.Line(place.Line))), 200)
		}
		r.add(entry, "%s:%d:%d: %s", entry.Path, entry.Line, entry.Column, entry.Text)
	}
}

func (r *lspReport) addDiagnostics(found []lsp.Diagnostic) {
	for _, d := range found {
		if d.Severity < lsp.Hint {
			entry := lspEntry{Path: r.env.Files.Name(d.Path), Line: d.Range.Start.Line + 1, Column: d.Column, Kind: d.Severity.String(), Text: d.Brief(), rank: int(d.Severity)}
			r.add(entry, "%s:%d:%d: %s: %s", entry.Path, entry.Line, entry.Column, entry.Kind, entry.Text)
		}
	}
}

func (r *lspReport) symbolEntry(symbol lsp.Symbol) lspEntry {
	return lspEntry{Path: r.env.Files.Name(symbol.Path), Line: symbol.Line + 1, Kind: symbol.Kind, Text: text.Clip(symbol.Name, 200)}
}

func (r *lspReport) addOutline(symbols []lsp.Symbol, filter string) {
	for _, symbol := range symbols {
		// TypeScript lists every nameless callback. Those of tests have a title in the brackets.
		if symbol.Local || strings.HasSuffix(symbol.Name, "() callback") || !strings.Contains(strings.ToLower(symbol.Container+"."+symbol.Name), strings.ToLower(filter)) {
			continue
		}
		entry, lines := r.symbolEntry(symbol), fmt.Sprint(symbol.Line+1)
		if last := symbol.Extent.End.Line + 1; last > entry.Line {
			lines += fmt.Sprintf("-%d", last)
		}
		described := strings.TrimSpace(entry.Text + " " + text.Clip(text.OneLine(symbol.Detail), 200))
		r.add(entry, "%s%s: %s %s", strings.Repeat("  ", symbol.Depth), lines, entry.Kind, described)
	}
}

func (r *lspReport) addMatches(symbols []lsp.Symbol, query, folder string) {
	for _, symbol := range symbols {
		if !workspace.Within(folder, symbol.Path) || !r.mayShow(symbol.Path) {
			continue
		}
		entry := r.symbolEntry(symbol)
		if !strings.HasSuffix("."+symbol.Name, "."+query) {
			entry.rank = 1
		}
		if symbol.Container == "" {
			r.add(entry, "%s:%d: %s %s", entry.Path, entry.Line, entry.Kind, entry.Text)
		} else {
			r.add(entry, "%s:%d: %s %s in %s", entry.Path, entry.Line, entry.Kind, entry.Text, text.Clip(symbol.Container, 200))
		}
	}
}

func (r *lspReport) addActions(actions []lsp.Action) {
	for _, action := range actions {
		r.add(lspEntry{Kind: action.Kind, Text: action.Title}, "%s: %s", cmp.Or(action.Kind, "action"), action.Title)
	}
}

func (r *lspReport) leftOut(group lsp.Sources) {
	remedy := cmp.Or(strings.TrimSuffix(group.Missing(), "."), "name one to start it")
	r.note(fmt.Sprintf("%s for %s left out: %s", text.Count(len(group.Paths), "file"), group.Name, remedy))
}

// checkable returns the files of a group that this call checks.
func (r *lspReport) checkable(group lsp.Sources) []string {
	paths := slices.DeleteFunc(slices.Clone(group.Paths[:min(len(group.Paths), maxChecked)]), func(path string) bool {
		_, err := lsp.ReadText(path)
		return err != nil
	})
	if more := len(group.Paths) - maxChecked; more > 0 {
		r.note(fmt.Sprintf("%s from %s on not checked: name a smaller folder", text.Count(more, "file"), text.VisibleLine(r.env.Files.Name(group.Paths[maxChecked]))))
	}
	if skipped := min(len(group.Paths), maxChecked) - len(paths); skipped > 0 {
		r.note(text.Count(skipped, "file") + " too large or not readable as text")
	}
	if group.Withheld > 0 {
		r.note(text.Count(group.Withheld, "private file") + " withheld")
	}
	r.checked += len(paths)
	return paths
}

// proposal returns one page of the report as a result.
func (r *lspReport) proposal(action string) (tool.Proposal, error) {
	all, data := r.data.Results, r.data
	slices.SortStableFunc(all, func(a, b lspEntry) int { return cmp.Compare(a.rank, b.rank) })
	data.Results = []lspEntry{}
	data.Total = len(all)
	data.Withheld = r.private + r.outside
	var out strings.Builder
	if data.Text != "" {
		out.WriteString(data.Text + "\n")
	}
	for _, entry := range all[min(r.offset, len(all)):] {
		if len(data.Results) == maxEntries || out.Len() > 0 && out.Len()+len(entry.shown) >= r.env.Budget {
			data.NextOffset = r.offset + len(data.Results)
			break
		}
		out.WriteString(entry.shown + "\n")
		data.Results = append(data.Results, entry)
	}
	var notes []string
	switch {
	case data.NextOffset > 0:
		notes = append(notes, fmt.Sprintf("%d of %d; more with offset %d", len(data.Results), data.Total, data.NextOffset))
	case out.Len() == 0 && data.Total > 0:
		notes = append(notes, fmt.Sprintf("offset %d is past the last of %d", r.offset, data.Total))
	case out.Len() == 0 && data.Withheld == 0:
		notes = append(notes, "no "+strings.NewReplacer("_", " ", "hover", "description").Replace(action))
	}
	if r.checked > 0 {
		notes = append(notes, text.Count(r.checked, "file")+" checked")
	}
	if r.private > 0 {
		notes = append(notes, text.Count(r.private, "result")+" in private files withheld")
	}
	if r.outside > 0 {
		notes = append(notes, text.Count(r.outside, "result")+" outside the roots withheld, such as in a library; hover describes a symbol from there")
	}
	notes = append(notes, r.notes...)
	if len(notes) > 0 {
		out.WriteString("[" + strings.Join(notes, "; ") + "]\n")
	}
	return tool.Result{OK: true, Text: out.String(), Data: data}, nil
}
