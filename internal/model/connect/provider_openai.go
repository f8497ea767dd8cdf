package connect

import "tend/internal/model/chat"

var openAI = preset{
	name:         "openai",
	url:          "https://api.openai.com/v1",
	keyVariables: []string{"OPENAI_API_KEY"},
	remedy:       offline,
	model:        "gpt-6.1-terra",
	names:        startingWith("gpt-", "o3", "o4"),
	api:          responsesAPI,
	dialect:      chat.Dialect{KeysCache: true},
}
