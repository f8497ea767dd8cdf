package state

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/model"
	"tend/internal/store/session"
	"tend/internal/tool"
)

const (
	recallName = "recall"
	maxHits    = 100
	// recallPage is small, as old talk is seldom worth much of the window.
	recallPage = 12 << 10
)

type recallInput struct {
	Query   string `json:"query,omitempty" jsonschema:"words to search for"`
	Session string `json:"session,omitempty" jsonschema:"a conversation to read, in place of a search"`
	Entry   int    `json:"entry,omitempty" min:"0" jsonschema:"the # of its first message to read"`
	Offset  int    `json:"offset,omitempty" min:"0"`
}

// recalled is a message, an excerpt of one, or the title of a conversation.
type recalled struct {
	Session string     `json:"session"`
	Entry   int        `json:"entry,omitempty"`
	Time    time.Time  `json:"time"`
	Role    model.Role `json:"role,omitempty"`
	Text    string     `json:"text"`
}

func (r recalled) String() string {
	when := r.Time.Local().Format("2006-01-02 15:04")
	if r.Entry == 0 {
		return fmt.Sprintf("%s, %s: %s\n", r.Session, when, r.Text)
	}
	// The indent keeps old text from passing for another message.
	return fmt.Sprintf("%s #%d, %s, %s:\n  %s\n", r.Session, r.Entry, when, r.Role, strings.ReplaceAll(r.Text, "\n", "\n  "))
}

type archive struct{ *session.Store }

func recallTool(store *session.Store) *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: recallName, Policy: tool.State,
		Description: "Search or read this project's conversations: earlier ones, and what compaction took from this one. With no arguments, list them.",
	}, archive{store}.recall)
}

func (a archive) recall(ctx context.Context, env *tool.Env, in recallInput) (tool.Answer[page[recalled]], error) {
	var all []recalled
	var err error
	noun, none := "message", "No message has any of those words.\n"
	switch {
	case in.Query != "" && in.Session != "", in.Entry != 0 && in.Session == "":
		err = fault.New(fault.Invalid, "give either query, to search, or session and perhaps entry, to read.")
	case in.Query != "":
		all, err = a.search(ctx, in.Query)
	case in.Session != "":
		all, err = a.read(in.Session, in.Entry)
	default:
		noun, none = "conversation", "This project has no conversations.\n"
		all, err = a.titles()
	}
	if err != nil {
		return tool.Answer[page[recalled]]{}, err
	}
	found, shown, err := paged(all, in.Offset, min(env.Budget, recallPage), noun, recalled.String)
	if in.Query != "" && len(all) == maxHits && found.Next == 0 {
		shown += fmt.Sprintf("[these were the best %d; other words may find more]\n", maxHits)
	}
	return tool.Answer[page[recalled]]{Text: cmp.Or(shown, none), Data: found}, err
}

func (a archive) search(ctx context.Context, query string) ([]recalled, error) {
	// A search would otherwise find itself first, and each page would shift the next.
	hits, err := a.Search(ctx, query, maxHits, recallName)
	all := make([]recalled, len(hits))
	for i, hit := range hits {
		all[i] = recalled{hit.Session, hit.Entry, hit.Time, hit.Role, hit.Excerpt}
	}
	return all, err
}

func (a archive) titles() ([]recalled, error) {
	infos, err := a.List()
	all := make([]recalled, len(infos))
	for i, info := range infos {
		all[i] = recalled{Session: info.ID, Time: info.Updated, Text: info.Title}
	}
	return all, err
}

// read looks among this project's conversations only: another's may hold what is outside the roots.
func (a archive) read(id string, from int) ([]recalled, error) {
	infos, err := a.List()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(infos, func(info session.Info) bool { return info.ID == id })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "this project has no conversation %q. Call recall without arguments to list them.", text.Clip(id, 80))
	}
	transcript, err := infos[i].Transcript()
	var all []recalled
	for _, entry := range transcript {
		if entry.ID >= from {
			all = append(all, recalled{id, entry.ID, entry.Time, entry.Message.Role, strings.TrimSpace(entry.Message.WithCalls())})
		}
	}
	if err == nil && len(all) == 0 {
		err = fault.New(fault.NotFound, "conversation %s has no message from #%d on. Give a lower entry.", id, from)
	}
	return all, err
}
