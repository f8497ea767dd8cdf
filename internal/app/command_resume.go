package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/store/session"
)

var resumeCommand = Command{Name: "resume", Usage: "[ID]", Summary: "go on with an earlier conversation", Offered: outsideEditors, Run: resume}

// Resumed says that a stored conversation took the present one's place.
type Resumed struct{ ID, Title string }

func (r Resumed) String() string { return "Going on with " + r.ID + ": " + r.Title }

// Sessions are the conversations that /resume offers where it cannot ask.
type Sessions []session.Info

func (s Sessions) String() string {
	var out strings.Builder
	for _, info := range s {
		out.WriteString(text.VisibleLine(info.ID+"  "+info.Title) + "\n")
	}
	return out.String()
}

func resume(ctx context.Context, c *Conversation, prefix string) (Reply, error) {
	if prefix == "" {
		return chooseSession(ctx, c)
	}
	info, err := c.Store.Find(prefix)
	if err != nil {
		return nil, err
	}
	if info.ID != c.Session {
		c, err = c.project.replace(info.ID)
		if err != nil {
			return nil, err
		}
	}
	return Resumed{ID: c.Session, Title: info.Title}, nil
}

func chooseSession(ctx context.Context, c *Conversation) (Reply, error) {
	infos, err := c.Store.List()
	if err != nil {
		return nil, err
	}
	dialog := c.project.front.Dialog
	if dialog == nil {
		return Sessions(infos), nil
	}
	infos = slices.DeleteFunc(infos, func(info session.Info) bool { return info.ID == c.Session })
	if len(infos) == 0 {
		return Text("This project has no other conversation."), nil
	}
	choices := make([]Choice, len(infos))
	for i, info := range infos {
		choices[i] = Choice{info.Title, info.Updated.Local().Format(time.DateTime)}
	}
	chosen, err := dialog.Choose(ctx, "Which conversation?", choices)
	if err != nil {
		return nil, err
	}
	return resume(ctx, c, infos[chosen].ID)
}
