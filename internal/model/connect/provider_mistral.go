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
	model:        "mistral-medium-latest",
	names:        startingWith("mistral-", "devstral-", "codestral-", "magistral-", "ministral-"),
	concessions:  wire.PlainIDs | chat.Alternating,
	describe:     describeFromList,
	afterLocal:   true,
}
