package app

import (
	"context"
	"slices"
	"strings"

	"tend/internal/base/fault"
)

var shareCommand = Command{
	Name: "share", Usage: "[send|watch|off]", Summary: "let other terminals watch, or send messages too", Anytime: true,
	Offered: func(front FrontEnd) bool { return front.Sharing != nil },
	Run:     share,
}

// Access is what guests may do.
type Access string

// The kinds of access. AsBefore is watching, if the conversation was not shared.
const (
	AsBefore Access = ""
	Watch    Access = "watch"
	Send     Access = "send"
	Off      Access = "off"
)

func share(ctx context.Context, c *Conversation, argument string) (Reply, error) {
	access := Access(strings.ToLower(argument))
	if !slices.Contains([]Access{AsBefore, Watch, Send, Off}, access) {
		return nil, fault.New(fault.Invalid, "/share takes send, watch or off, not %q.", access)
	}
	said, err := c.project.front.Sharing.Share(ctx, c, access)
	if err != nil {
		return nil, err
	}
	return Text(said), nil
}
