package connect

import (
	"tend/internal/model/chat"
	"tend/internal/model/wire"
)

var mistral = preset{
	name:         "mistral",
	url:          "https://api.mistral.ai/v1",
	keyVariables: []string{"MISTRAL_API_KEY"},
	remedy:       offline,
	model:        "mistral-large-latest",
	names:        startingWith("mistral-", "devstral-", "codestral-", "magistral-", "ministral-"),
	dialect:      chat.Dialect{KeysCache: true},
	concessions:  wire.PlainIDs | chat.Alternating,
	describe:     describeFromList,
	afterLocal:   true,
}
