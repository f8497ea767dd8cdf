package connect

import "tend/internal/model/wire"

var xAI = preset{
	name:         "xai",
	url:          "https://api.x.ai/v1",
	keyVariables: []string{"XAI_API_KEY"},
	remedy:       offline,
	model:        "grok-4.5",
	names:        startingWith("grok-"),
	concessions:  wire.LongerToolList,
	afterLocal:   true,
}
