package state

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/store/artifact"
	"tend/internal/tool"
)

const artifactPrefix = artifact.Scheme + "://"

type artifactInput struct {
	Action  string `json:"action" enum:"save,list,delete"`
	Name    string `json:"name,omitempty"`
	Content string `json:"content,omitempty"`
	From    string `json:"from,omitempty" jsonschema:"an artifact to copy in place of content, such as tool-output"`
	Replace bool   `json:"replace,omitempty" jsonschema:"overwrite an artifact of that name"`
	Offset  int    `json:"offset,omitempty" min:"0"`
}

type (
	artifacts       struct{ *artifact.Store }
	artifactsAnswer = tool.Answer[page[artifact.Entry]]
)

func artifactTool(store *artifact.Store) *tool.Tool {
	return tool.Keeper(tool.Spec{
		Name:        "artifact",
		Subject:     subjectOf(func(in artifactInput) string { return strings.TrimSpace(in.Action + " " + in.Name) }),
		Description: "Save, list and delete long texts outside the project, such as findings or a draft. read pages them at artifact://NAME.",
	}, artifacts{store}.plan)
}

func (a artifacts) plan(_ context.Context, env *tool.Env, in artifactInput) (artifactsAnswer, *tool.Keep, error) {
	given := []argument{{"name", in.Name != ""}, {"content", in.Content != ""}, {"from", in.From != ""}}
	takes := map[string][]string{"save": {"name", "content", "from"}, "delete": {"name"}, "list": {"offset"}}
	if err := takesOnly(in.Action, given, takes[in.Action]...); err != nil {
		return artifactsAnswer{}, nil, err
	}
	in.Name, in.From = strings.TrimPrefix(in.Name, artifactPrefix), strings.TrimPrefix(in.From, artifactPrefix)
	switch in.Action {
	case "save":
		return a.save(in)
	case "delete":
		return a.delete(in.Name)
	default:
		answer, err := a.list(in.Offset, env.Budget)
		return answer, nil, err
	}
}

func (a artifacts) save(in artifactInput) (artifactsAnswer, *tool.Keep, error) {
	name, err := a.Place(in.Name, in.Replace)
	if err != nil {
		return artifactsAnswer{}, nil, err
	}
	size, open, err := a.source(in)
	return handled("saved", name, size), &tool.Keep{Apply: func(ctx context.Context) error {
		content, err := open()
		if err != nil {
			return err
		}
		defer content.Close()
		return a.Named().Put(ctx, name, content, in.Replace)
	}}, err
}

func (a artifacts) source(in artifactInput) (size int64, open func() (io.ReadCloser, error), err error) {
	switch {
	case (in.Content == "") == (in.From == ""):
		return 0, nil, fault.New(fault.Invalid, "save takes either content or from. Give one of them.")
	case len(in.Content) > artifact.MaxSize:
		return 0, nil, fault.New(fault.TooLarge, "an artifact holds at most %s. Save it in parts.", text.Size(artifact.MaxSize))
	case in.Content != "":
		return int64(len(in.Content)), func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(in.Content)), nil }, nil
	}
	path, err := a.Find(in.From)
	if err != nil {
		return 0, nil, err
	}
	return path.Info.Size(), func() (io.ReadCloser, error) { return path.Open() }, nil
}

func (a artifacts) delete(name string) (artifactsAnswer, *tool.Keep, error) {
	info, err := a.Named().Find(name)
	if err != nil {
		return artifactsAnswer{}, nil, err
	}
	return handled("deleted", info.Name(), info.Size()), &tool.Keep{Apply: func(context.Context) error { return a.Named().Delete(name) }}, nil
}

func handled(verb, name string, size int64) artifactsAnswer {
	entry := artifact.Entry{Address: artifactPrefix + name, Size: size}
	return artifactsAnswer{Text: verb + " " + describeArtifact(entry), Data: page[artifact.Entry]{Entries: []artifact.Entry{entry}, Total: 1}}
}

func (a artifacts) list(offset, budget int) (artifactsAnswer, error) {
	entries, err := a.List()
	if err != nil {
		return artifactsAnswer{}, err
	}
	found, shown, err := paged(entries, offset, budget, "artifact", describeArtifact)
	return artifactsAnswer{Text: cmp.Or(shown, "There are no artifacts.\n"), Data: found}, err
}

func describeArtifact(entry artifact.Entry) string {
	if entry.Output {
		return fmt.Sprintf("%s (%s, a cut result)\n", entry.Address, text.Size(entry.Size))
	}
	return fmt.Sprintf("%s (%s)\n", entry.Address, text.Size(entry.Size))
}
