package app

import "context"

var newCommand = Command{Name: "new", Aliases: []string{"clear"}, Summary: "start a new conversation", Offered: outsideEditors, Run: startAnew}

// Renewed says that an empty conversation took the present one's place.
type Renewed struct{}

func (Renewed) String() string { return "This is a new conversation." }

func startAnew(_ context.Context, c *Conversation, _ string) (Reply, error) {
	if _, err := c.project.replace(""); err != nil {
		return nil, err
	}
	return Renewed{}, nil
}
