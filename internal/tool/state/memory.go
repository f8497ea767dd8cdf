package state

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/store/memory"
	"tend/internal/tool"
)

type memoryInput struct {
	Action  string       `json:"action" enum:"save,search,list,delete"`
	Name    string       `json:"name,omitempty" jsonschema:"such as test-command; with list, the one note to show"`
	Text    string       `json:"text,omitempty"`
	Scope   memory.Scope `json:"scope,omitempty" enum:"project,user" jsonschema:"user notes hold in every project; save defaults to project"`
	Replace bool         `json:"replace,omitempty" jsonschema:"overwrite a note of that name"`
	Query   string       `json:"query,omitempty" jsonschema:"words to search for"`
	Offset  int          `json:"offset,omitempty" min:"0"`
}

type (
	notebook    struct{ memory.Store }
	notesAnswer = tool.Answer[page[memory.Note]]
)

func memoryTool(store memory.Store) *tool.Tool {
	return tool.Keeper(tool.Spec{
		Name:        "memory",
		Subject:     subjectOf(func(in memoryInput) string { return strings.TrimSpace(in.Action + " " + cmp.Or(in.Name, in.Query)) }),
		Description: "Keep short notes for later conversations: lasting facts about this project, or the user's preferences. Never secrets.",
	}, notebook{store}.plan)
}

func (n notebook) plan(_ context.Context, env *tool.Env, in memoryInput) (notesAnswer, *tool.Keep, error) {
	given := []argument{{"name", in.Name != ""}, {"text", in.Text != ""}, {"query", in.Query != ""}}
	takes := map[string][]string{"save": {"name", "text"}, "delete": {"name"}, "search": {"query", "name"}, "list": {"query", "name"}}
	if err := takesOnly(in.Action, given, append(takes[in.Action], "scope")...); err != nil {
		return notesAnswer{}, nil, err
	}
	switch in.Action {
	case "save":
		return n.save(in)
	case "delete":
		return n.delete(in)
	default:
		answer, err := n.search(env, in)
		return answer, nil, err
	}
}

func (n notebook) save(in memoryInput) (notesAnswer, *tool.Keep, error) {
	note := memory.Note{Scope: cmp.Or(in.Scope, memory.Project), Name: in.Name, Text: strings.TrimSpace(in.Text), Saved: time.Now()}
	return done("saved", note), &tool.Keep{
		Apply: func(ctx context.Context) error { return n.Save(ctx, note, in.Replace) },
		// A note steers later conversations, so the person sees all of it.
		Notice: fmt.Sprintf("Remembered as %s note %s: %s", note.Scope, note.Name, text.VisibleLine(note.Text)),
	}, n.Check(note, in.Replace)
}

func (n notebook) delete(in memoryInput) (notesAnswer, *tool.Keep, error) {
	note, err := n.Find(in.Scope, in.Name)
	return done("deleted", note), &tool.Keep{
		Apply:  func(context.Context) error { return n.Delete(note) },
		Notice: fmt.Sprintf("Forgot %s note %s: %s", note.Scope, note.Name, text.VisibleLine(note.Text)),
	}, err
}

func done(verb string, note memory.Note) notesAnswer {
	return notesAnswer{Text: fmt.Sprintf("%s %s note %s\n", verb, note.Scope, note.Name), Data: page[memory.Note]{Entries: []memory.Note{note}, Total: 1}}
}

func (n notebook) search(env *tool.Env, in memoryInput) (notesAnswer, error) {
	notes, err := n.Search(in.Scope, in.Query)
	if in.Name != "" {
		var note memory.Note
		note, err = n.Find(in.Scope, in.Name)
		notes = []memory.Note{note}
	}
	if err != nil {
		return notesAnswer{}, err
	}
	found, shown, err := paged(notes, in.Offset, env.Budget, "note", memory.Note.String)
	none := "There are no notes.\n"
	if strings.TrimSpace(in.Query) != "" {
		none = "No note has any of those words.\n"
	}
	return notesAnswer{Text: cmp.Or(shown, none), Data: found}, err
}
