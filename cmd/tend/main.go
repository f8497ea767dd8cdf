// Command tend is an AI agent for the terminal that shows exactly what will
// change, changes nothing else, and can take it back.
package main

import (
	"os"

	"tend/internal/cli"
)

func main() { os.Exit(cli.Main()) }
