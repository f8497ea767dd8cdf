package change

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"tend/internal/base/text"
)

// Action is what a row of a table does.
type Action string

// The actions.
const (
	Move       Action = "move"
	Rename     Action = "rename"
	Copy       Action = "copy"
	Delete     Action = "delete"
	Create     Action = "create"
	MakeFolder Action = "mkdir"
	Rewrite    Action = "change"
)

// The warnings that a row can carry.
const (
	Replacing        = "replaces what is there"
	ChangedExtension = "changes the extension"
	AnotherDrive     = "goes to another drive"
)

// Row is one line of a table. A folder's row covers all that it holds.
type Row struct {
	Action Action
	// From and To end in / for a folder. Either may be empty.
	From, To string
	Files    int
	Size     int64
	Detail   string
	Warnings []string
	// archive is the file that To lies in, if it does.
	archive string
	// sourceArchive is the same for From.
	sourceArchive string
}

// source is the folder that a row leads out of, or the archive for an entry at its top.
func (r Row) source() string {
	if r.sourceArchive != "" && !strings.Contains(r.From[len(r.sourceArchive):], "/") {
		return r.sourceArchive
	}
	return folderOf(r.From)
}

// destination is the folder or the archive that a row leads into.
func (r Row) destination() string { return cmp.Or(r.archive, folderOf(r.To)) }

// Table is a batch of moves, copies, deletions and new folders.
type Table struct {
	Rows []Row
	// whole has the rows that were joined, if the table is condensed.
	whole []Row
}

type tableBuilder struct {
	layout *Layout
	name   func(string) string
	rows   []*Row
	// created and removed find the row that a folder's entries count towards.
	created, removed map[string]*Row
	parents          map[string]bool
}

func newTableBuilder(items []Item, name func(string) string) *tableBuilder {
	b := &tableBuilder{layout: NewLayout(items), name: name, created: map[string]*Row{}, removed: map[string]*Row{}, parents: map[string]bool{}}
	for _, item := range items {
		if item.Arrives() {
			b.parents[name(Parent(item.To))+"/"] = true
		}
	}
	return b
}

func (b *tableBuilder) add(item Item) {
	switch {
	case b.isReplaced(cmp.Or(item.To, item.From)):
		if item.Created() {
			b.rows = append(b.rows, &Row{Action: Rewrite, To: b.name(item.To), Files: 1, Size: item.After.Size})
		}
	case item.Removed():
		b.addToTree(b.removed, item.From, item.Before, Row{Action: Delete, From: b.show(item.From, item.Before)})
	case item.Created() && item.After.Fresh && item.After.Kind == Folder:
		b.rows = append(b.rows, &Row{Action: MakeFolder, To: b.show(item.To, item.After)})
	case item.Created():
		row := Row{Action: Create, To: b.show(item.To, item.After)}
		if source := item.After.Source; source != "" {
			row.Action, row.From = Copy, b.show(source, item.After)
			row.Warnings = b.warn(item, source, b.layout.Volume(Parent(source)).ID != b.layout.Volume(b.layout.Destination(item)).ID)
		}
		b.addToTree(b.created, item.To, item.After, row)
	default:
		b.rows = append(b.rows, b.keptRow(item))
	}
}

// isReplaced reports whether a file is removed and a new one put in its place, which is a change to a person.
func (b *tableBuilder) isReplaced(path string) bool {
	old, leaves := b.layout.Leaving(path)
	fresh, arrives := b.layout.Arriving(path)
	return leaves && arrives && old.Removed() && fresh.Created() && old.Before.Kind == File && fresh.After.Kind == File && fresh.After.Source+fresh.After.Target == "" && !fresh.After.Fresh
}

func (b *tableBuilder) keptRow(item Item) *Row {
	row := &Row{Action: Rewrite, To: b.show(item.To, item.Before), Files: item.Before.Files, Size: item.Result().Size}
	if item.Before.Kind != Folder {
		row.Files = 1
	}
	if item.Moved {
		row.Action = Move
		row.From = b.show(item.From, item.Before)
		row.Warnings = b.warn(item, item.From, b.layout.Crosses(item))
		if Parent(item.From) == Parent(item.To) {
			row.Action = Rename
		}
	}
	if item.Altered() && item.Before.Mode != item.After.Mode {
		row.Detail = modeNote(item.Before.Mode, item.After.Mode)
	}
	return row
}

func (b *tableBuilder) addToTree(tops map[string]*Row, path string, state *State, own Row) {
	row := tops[Parent(path)]
	// What is copied into a copy from elsewhere gets a row of its own.
	if row == nil || !strings.HasPrefix(own.From, row.From) {
		row = &own
		b.rows = append(b.rows, row)
	}
	if state.Kind == Folder {
		tops[path] = row
	} else {
		row.Files, row.Size = row.Files+1, row.Size+state.Size
	}
}

func (b *tableBuilder) show(abs string, state *State) string {
	if state.Kind == Folder {
		return b.name(abs) + "/"
	}
	return b.name(abs)
}

func (b *tableBuilder) warn(item Item, from string, crosses bool) []string {
	var warnings []string
	if old, ok := b.layout.Leaving(item.To); ok && old.Removed() {
		warnings = append(warnings, Replacing)
	}
	if extensionChanges(item, from) {
		warnings = append(warnings, ChangedExtension)
	}
	if crosses {
		warnings = append(warnings, AnotherDrive)
	}
	return warnings
}

// finish returns the table. Beside diffs, a new file's parents need no rows.
func (b *tableBuilder) finish(besideDiffs bool) Table {
	var table Table
	for _, row := range b.rows {
		if !besideDiffs || row.Action != MakeFolder || !b.parents[row.To] {
			table.Rows = append(table.Rows, *row)
		}
	}
	return table
}

func (b *tableBuilder) warnings() []string {
	var warnings []string
	for _, warning := range []string{Replacing, ChangedExtension, AnotherDrive} {
		var names []string
		for _, row := range b.rows {
			if slices.Contains(row.Warnings, warning) {
				names = append(names, row.To)
			}
		}
		if len(names) > 0 {
			warnings = append(warnings, "this "+warning+": "+someOf(names))
		}
	}
	return warnings
}

func someOf(names []string) string { return text.SomeOf(names, 3) }

// Summary gives, for each action, the counts, the size and the folders involved.
func (t Table) Summary() string {
	if t.whole != nil {
		return Table{Rows: t.whole}.Summary()
	}
	byAction := map[Action][]*Row{}
	for i, row := range t.Rows {
		byAction[row.Action] = append(byAction[row.Action], &t.Rows[i])
	}
	var parts []string
	for _, action := range []Action{Move, Rename, Copy, Create, Rewrite, Delete, MakeFolder} {
		if rows := byAction[action]; len(rows) > 0 {
			parts = append(parts, string(action)+" "+summarise(rows))
		}
	}
	return text.VisibleLine(strings.Join(parts, ", "))
}

func summarise(rows []*Row) string {
	if len(rows) == 1 {
		return strings.TrimSpace(rows[0].paths(0) + " " + rows[0].amount())
	}
	var total Row
	from := map[string]bool{}
	to := map[string]bool{}
	folders := 0
	for _, row := range rows {
		total.Files, total.Size = total.Files+row.Files, total.Size+row.Size
		from[row.source()], to[row.destination()] = true, true
		if strings.HasSuffix(cmp.Or(row.To, row.From), "/") {
			folders++
		}
	}
	summary := fmt.Sprintf("%s (%s)", text.Count(total.Files, "file"), text.Size(total.Size))
	if total.Files == 0 {
		summary = text.Count(folders, "folder")
	} else if folders > 0 {
		summary = text.Count(folders, "folder") + " and in all " + summary
	}
	if rows[0].Action == Move || rows[0].Action == Copy {
		return summary + " from " + someOf(sortedKeys(from)) + " to " + someOf(sortedKeys(to))
	}
	delete(from, "")
	if len(from) == 0 {
		from = to
	}
	return summary + " in " + someOf(sortedKeys(from))
}

func folderOf(name string) string {
	if name == "" {
		return ""
	}
	return strings.TrimSuffix(path.Dir(strings.TrimSuffix(name, "/")), "/") + "/"
}

func sortedKeys(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }

// paths returns "old -> new", with old padded to width.
func (r Row) paths(width int) string {
	if r.From == "" || r.To == "" {
		return text.VisibleLine(r.From + r.To)
	}
	return fmt.Sprintf("%-*s -> %s", width, text.VisibleLine(r.From), text.VisibleLine(r.To))
}

func (r Row) amount() string {
	var parts []string
	if isFolder := strings.HasSuffix(cmp.Or(r.To, r.From), "/"); !isFolder && r.Detail != OfDatabase {
		parts = append(parts, text.Size(r.Size))
	} else if r.Files > 0 {
		parts = append(parts, text.Count(r.Files, "file"), text.Size(r.Size))
	}
	if r.Detail != "" {
		parts = append(parts, r.Detail)
	}
	if len(parts) == 0 {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// Lines returns one aligned line for each row.
func (t Table) Lines() []string {
	const widest = 48
	width := 0
	for _, row := range t.Rows {
		if row.To != "" {
			width = max(width, min(widest, utf8.RuneCountInString(text.VisibleLine(row.From))))
		}
	}
	lines := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		lines[i] = strings.TrimSpace(fmt.Sprintf("%-6s %s %s", row.Action, row.paths(width), row.amount()))
		if len(row.Warnings) > 0 {
			lines[i] += " ! " + strings.Join(row.Warnings, ", ")
		}
	}
	return lines
}

// String returns the rows and, if there are several, their sum.
func (t Table) String() string {
	lines := t.Lines()
	if len(lines) > 1 {
		lines = append(lines, "total: "+t.Summary())
	}
	return strings.Join(lines, "\n") + "\n"
}
