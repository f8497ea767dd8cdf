package connect

import (
	"strings"

	"tend/internal/model/chat"
)

var openRouter = preset{
	name:                "openrouter",
	url:                 "https://openrouter.ai/api/v1",
	keyVariables:        []string{"OPENROUTER_API_KEY"},
	remedy:              offline,
	model:               "anthropic/claude-sonnet-5.5",
	names:               func(name string) bool { return strings.Contains(name, "/") },
	dialect:             chat.Dialect{CachesOnRequest: true},
	describe:            describeFromList,
	pricesLongestAnswer: true,
}
