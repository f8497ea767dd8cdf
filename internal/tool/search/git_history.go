package search

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/history"
	"tend/internal/files/workspace"
	engine "tend/internal/search"
	"tend/internal/tool"
)

type historyInput struct {
	Action string `json:"action" enum:"status,diff,log,show,blame,file,search"`
	Path   string `json:"path,omitempty" jsonschema:"a file or folder, which need not exist now"`
	Rev    string `json:"rev,omitempty" jsonschema:"default HEAD; diff, log and search take A..B too"`
	Text   string `json:"text,omitempty" jsonschema:"for search"`
	Staged bool   `json:"staged,omitempty" jsonschema:"for diff"`
	Offset int    `json:"offset,omitempty" min:"0" jsonschema:"lines of output to skip"`
	Limit  int    `json:"limit,omitempty" min:"0"`
}

type historyData struct {
	Lines      []string `json:"lines"`
	Dir        string   `json:"dir" jsonschema:"the folder that paths in the lines start from"`
	Truncated  bool     `json:"truncated"`
	NextOffset int      `json:"next_offset,omitempty"`
	Withheld   int      `json:"withheld,omitempty" jsonschema:"private files"`
}

type historyAction struct {
	run     func(*history.Repository, context.Context, history.Request, history.Sink) (history.Report, error)
	access  workspace.Access
	oneFile bool
	lines   int    // the default limit
	empty   string // what no output means
}

func historyActions() map[string]historyAction {
	return map[string]historyAction{
		"status": {(*history.Repository).Status, workspace.Look, false, 500, "no changes"},
		"diff":   {(*history.Repository).Diff, workspace.Read, false, 1000, "no changes; status lists untracked files"},
		"log":    {(*history.Repository).Log, workspace.Look, false, 30, "no commits"},
		"show":   {(*history.Repository).Show, workspace.Read, false, 1000, "no such commit"},
		"blame":  {(*history.Repository).Blame, workspace.Read, true, 500, "empty file"},
		"file":   {(*history.Repository).File, workspace.Read, true, 2000, "empty file"},
		"search": {(*history.Repository).Search, workspace.Read, false, 100, "no commit added or removed the text"},
	}
}

func gitHistoryTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "git_history",
		Description: "Read git, changing nothing. status; diff: changes since rev, uncommitted ones too; log: commits; show: one commit; " +
			"blame: who wrote each line of path; file: path as it was at rev; search: the commits that added or removed text.",
		Health: tool.NeedsProgram(history.Program, "Install it with `apt install git`, `brew install git` or `winget install Git.Git`."),
	}, gitHistory)
}

func gitHistory(ctx context.Context, env *tool.Env, in historyInput) (answer tool.Answer[historyData], err error) {
	action := historyActions()[in.Action]
	path, err := env.Files.Resolve(in.Path, action.access)
	if err == nil {
		err = in.check(action, path)
	}
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	dir, err := gitFolder(ctx, env, path)
	if err != nil {
		return answer, explainTimeout(err, history.Program)
	}
	repository, err := history.Open(ctx, env.Programs, dir, env.Files.IsPrivate)
	if err != nil {
		return answer, explainTimeout(err, history.Program)
	}
	page := historyPage{offset: in.Offset, limit: cmp.Or(in.Limit, action.lines), room: env.Budget}
	page.Lines, page.Dir = []string{}, env.Files.Name(dir)
	request := history.Request{Path: workspace.Name(dir, path.Abs), Rev: in.Rev, Staged: in.Staged, Text: in.Text}
	report, err := action.run(repository, ctx, request, page.add)
	if err != nil {
		return answer, explainTimeout(err, history.Program)
	}
	page.Withheld = report.Withheld
	return tool.Answer[historyData]{Text: page.format(action.empty), Data: page.historyData}, nil
}

// check refuses arguments that the action would silently pass over.
func (in historyInput) check(action historyAction, path workspace.Path) error {
	switch {
	case action.oneFile && path.Info != nil && path.Info.IsDir():
		return fault.New(fault.Invalid, "%s needs a file as path, and %s is a folder. Name the file.", in.Action, path.Name)
	case action.oneFile && path.Info != nil && !path.Info.Mode().IsRegular():
		return path.MustBeFile()
	case in.Text != "" && in.Action != "search":
		return fault.New(fault.Invalid, "%s takes no text. Leave it out, or use the action search.", in.Action)
	case in.Action == "status" && in.Rev != "" && in.Rev != "HEAD":
		return fault.New(fault.Invalid, "status compares only with HEAD. Leave out rev, or use the action diff.")
	case in.Staged && in.Action != "diff":
		return fault.New(fault.Invalid, "%s does not take staged. Leave it out, or use the action diff.", in.Action)
	}
	return nil
}

// gitFolder chooses where git runs: the project root if it can, since paths are
// shown from there, else the top of path's repository, but never above the roots.
func gitFolder(ctx context.Context, env *tool.Env, path workspace.Path) (string, error) {
	files := env.Files
	folder := path.Abs
	for info, err := os.Stat(folder); (err != nil || !info.IsDir()) && folder != filepath.Dir(folder); info, err = os.Stat(folder) {
		folder = filepath.Dir(folder)
	}
	top, err := history.Top(ctx, env.Programs, folder)
	switch {
	case err != nil:
		return "", err
	case workspace.Within(top, files.Root) && workspace.Within(files.Root, folder):
		return files.Root, nil
	case workspace.Within(top, folder) && files.Check(top, workspace.Look) == nil:
		return top, nil
	default:
		return folder, nil
	}
}

// historyPage takes lines until it is full, and git is then stopped: a history may be endless.
type historyPage struct {
	historyData
	offset, limit, room, seen int
}

func (p *historyPage) add(line string) bool {
	p.seen++
	if p.seen <= p.offset {
		return true
	}
	line = text.Valid(text.Clip(line, engine.MaxLineBytes))
	p.room -= len(line) + 1
	p.Truncated = p.Truncated || len(p.Lines) == p.limit || p.room < 0 && len(p.Lines) > 0
	if p.Truncated {
		p.NextOffset = p.offset + len(p.Lines)
		return false
	}
	p.Lines = append(p.Lines, line)
	return true
}

func (p *historyPage) format(empty string) string {
	var notes []string
	switch {
	case p.Truncated:
		notes = append(notes, fmt.Sprintf("more with offset %d", p.NextOffset))
	case p.seen == 0:
		notes = append(notes, empty)
	case len(p.Lines) == 0:
		notes = append(notes, fmt.Sprintf("offset %d is past the last of %s", p.offset, text.Count(p.seen, "line")))
	}
	if p.Dir != "." {
		notes = append(notes, "paths start from "+text.VisibleLine(p.Dir))
	}
	if p.Withheld > 0 {
		notes = append(notes, text.Count(p.Withheld, "private file")+" withheld")
	}
	var out strings.Builder
	for _, line := range p.Lines {
		out.WriteString(line + "\n")
	}
	return out.String() + bracketed(notes)
}
