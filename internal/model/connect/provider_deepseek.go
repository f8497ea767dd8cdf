package connect

import "tend/internal/model/chat"

var deepSeek = preset{
	name:         "deepseek",
	url:          "https://api.deepseek.com/v1",
	keyVariables: []string{"DEEPSEEK_API_KEY"},
	remedy:       offline,
	model:        "deepseek-v4-pro",
	names:        startingWith("deepseek-"),
	dialect:      chat.Dialect{AlwaysReasoning: true},
}
