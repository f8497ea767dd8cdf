package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/model"
	"tend/internal/tool"
)

// Mentioner returns what an @path stands for. Of an image, the text is its media type.
type Mentioner func(ctx context.Context, env *tool.Env, path string) (tool.Result, error)

// mention is what became of one path.
type mention struct {
	// note stands beside the path, and content after the message.
	note, content string
	images        []model.Image
}

// expand replaces each @path by the bare path. It returns that text, what is
// to follow it, and the images that were named.
func (a *Agent) expand(ctx context.Context, message Message) (words, content string, images []model.Image) {
	if a.Mention == nil || !strings.Contains(message.Text, "@") {
		return message.Text, "", nil
	}
	view := a.Executor.Workspace.View()
	tokens := findTokens(message.Text, message.Literal, func(path string) bool { return fileSize(view, path) >= 0 })
	viewFor := func(path string) *workspace.View { return UserView(a.Executor.Workspace, path) }
	if message.FromStdin {
		tokens = a.withinRoots(view, tokens)
		viewFor = func(string) *workspace.View { return a.Executor.Workspace.View() }
	}
	mentions := a.readMentions(ctx, viewFor, tokens)
	var out, following strings.Builder
	at := 0
	for _, t := range tokens {
		m := mentions[t.path]
		out.WriteString(message.Text[at:t.Start] + t.path + m.note)
		following.WriteString(m.content)
		at = t.End
		images = append(images, m.images...)
		mentions[t.path] = mention{note: m.note} // a second mention adds nothing
	}
	return out.String() + message.Text[at:], following.String(), images
}

// withinRoots returns the tokens that name something in the roots.
func (a *Agent) withinRoots(view *workspace.View, tokens []token) []token {
	said := map[string]bool{}
	return slices.DeleteFunc(tokens, func(t token) bool {
		name, info := fileIn(view, t.path)
		if info == nil {
			return true
		}
		_, err := view.Resolve(name, workspace.Look)
		if err == nil || fault.From(err).Code != fault.OutsideRoot {
			return false
		}
		if !said[name] {
			said[name] = true
			a.notify("@%s was not attached: a task from standard input reaches only the roots. --root adds one.", text.VisibleLine(t.path))
		}
		return true
	})
}

// fileIn returns the file that a path, which may have a selector, names. Its info is nil if there is none.
func fileIn(view *workspace.View, path string) (string, fs.FileInfo) {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], ':') {
		if found, err := view.Locate(path[:end], workspace.Itself); err == nil && found.Info != nil {
			return path[:end], found.Info
		}
	}
	return "", nil
}

// fileSize returns the size of the file that a path names, or -1.
func fileSize(view *workspace.View, path string) int64 {
	if _, info := fileIn(view, path); info != nil {
		return info.Size()
	}
	return -1
}

// readMentions shares a quarter of the window among the paths. The small ones
// go first, and leave what they do not need to the large.
func (a *Agent) readMentions(ctx context.Context, viewFor func(path string) *workspace.View, tokens []token) map[string]mention {
	const leastShare = 256
	view := a.Executor.Workspace.View()
	sizes := map[string]int64{}
	var paths []string
	for _, t := range tokens {
		if _, seen := sizes[t.path]; !seen {
			sizes[t.path], paths = fileSize(view, t.path), append(paths, t.path)
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	budget := math.MaxInt
	if a.Info.Window > 0 {
		budget = a.Info.Window / 4 * cautiousBytesPerToken
	}
	mentions := map[string]mention{}
	for i, path := range paths {
		mentions[path] = a.readMention(ctx, viewFor(path), path, max(budget/(len(paths)-i), leastShare))
		budget -= len(mentions[path].content)
	}
	return mentions
}

func (a *Agent) readMention(ctx context.Context, view *workspace.View, path string, budget int) mention {
	e := a.Executor
	result, err := a.Mention(ctx, &tool.Env{Files: view, Revisions: e.Revisions, Toolset: e.Toolset, Budget: budget, Schemes: e.Schemes, Cache: e.Cache}, path)
	switch {
	case err != nil:
		if refusal, ok := errors.AsType[*workspace.Refusal](err); ok {
			e.Policy.Refused(refusal.Path, refusal.Fault.Code == fault.Private)
		}
		why := whyNotAttached(fault.From(err))
		a.notify("@%s was not attached: %s.", text.VisibleLine(path), why)
		return mention{note: " (not attached: " + why + ")"}
	case len(result.Images) > 0:
		return mention{note: " (image: " + result.Text + ")", images: result.Images}
	default:
		return mention{content: fmt.Sprintf("\n\n<attached>\n%s\n</attached>", strings.TrimSuffix(text.Valid(result.Text), "\n"))}
	}
}

func whyNotAttached(failure *fault.Error) string {
	switch failure.Code {
	case fault.NotFound:
		return "it does not exist"
	case fault.Private:
		return "it is private, as it may hold secrets"
	default:
		return strings.TrimSuffix(failure.Message, ".")
	}
}

// UserView is the workspace for a path that the user named, which may lie
// outside the roots. What is private stays so.
func UserView(files *workspace.Workspace, path string) *workspace.View {
	found, _ := files.View().Locate(path, workspace.Look) // resolving it again reports any failure
	return files.View(filepath.VolumeName(found.Abs) + string(filepath.Separator))
}
