package connect

import (
	"tend/internal/model/chat"
	"tend/internal/model/wire"
)

var gemini = preset{
	name:         "gemini",
	url:          "https://generativelanguage.googleapis.com/v1beta/openai",
	keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
	remedy:       offline,
	model:        "gemini-3.8-flash",
	names:        startingWith("gemini-"),
	dialect:      chat.Dialect{SignsCalls: true},
	concessions:  wire.PlainSchemas | wire.LongerToolList,
}
