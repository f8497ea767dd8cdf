package app

import "context"

var quitCommand = Command{
	Name: "quit", Aliases: []string{"exit"}, Summary: "leave", Anytime: true, Instant: true, Offered: outsideEditors,
	Run: func(context.Context, *Conversation, string) (Reply, error) { return Quit{}, nil },
}

// Quit tells the front end to end.
type Quit struct{}

func (Quit) String() string { return "" }
