package connect

import "tend/internal/model/wire"

var groq = preset{
	name:         "groq",
	url:          "https://api.groq.com/openai/v1",
	keyVariables: []string{"GROQ_API_KEY"},
	remedy:       offline,
	model:        "openai/gpt-oss-120b",
	concessions:  wire.LongerToolList,
	describe:     describeFromList,
	afterLocal:   true,
}
