package clipboard

import (
	"context"
	"strings"
	"time"

	"tend/internal/process/proc"
)

// Copy puts text on the system's clipboard, if a program here can.
func Copy(ctx context.Context, environment proc.Environment, text string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, writer := range [][]string{{"pbcopy"}, {"wl-copy"}, {"xclip", "-selection", "clipboard"}} {
		command := environment.Command(ctx, writer[0], writer[1:]...)
		command.Stdin = strings.NewReader(text)
		if command.Run() == nil {
			return
		}
	}
}
