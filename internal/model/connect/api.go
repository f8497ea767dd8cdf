package connect

import (
	"cmp"
	"path"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/messages"
	"tend/internal/model/responses"
	"tend/internal/model/wire"
)

// The wire formats, as a user names them.
const (
	chatAPI      = "chat"
	messagesAPI  = "messages"
	responsesAPI = "responses"
)

func checkAPI(name string) error {
	switch name {
	case "", chatAPI, messagesAPI, responsesAPI:
		return nil
	default:
		return fault.New(fault.Invalid, "there is no API %q. Give --api as chat (chat completions), messages (Anthropic's) or responses (OpenAI's).", name)
	}
}

// speaks returns the API that the user chose, else the provider's own.
func (p preset) speaks(o Options) string { return cmp.Or(o.API, p.api, chatAPI) }

// knownConcessions leaves out those of chat completions where another API is spoken.
func (p preset) knownConcessions(api, modelID string) wire.Concession {
	if api != chatAPI {
		return p.concessions & (wire.FirstOfFormat - 1)
	}
	// Whoever serves these, they call only what the list declares. So do many of the hosts among which OpenRouter chooses.
	if startingWith("gpt-", "o3", "o4", "gemini-", "grok-")(path.Base(modelID)) || p.name == openRouter.name && !strings.Contains(modelID, "anthropic/") {
		return p.concessions | wire.LongerToolList
	}
	return p.concessions
}

func (p preset) provider(api string, config wire.Config, window int) model.Provider {
	switch api {
	case messagesAPI:
		// Anthropic's own programs take a base URL without the version, so that is how servers state it.
		address := *config.Endpoint.URL
		if !strings.HasSuffix(address.Path, "/v1") {
			address.Path += "/v1"
			config.Endpoint.URL = &address
		}
		return messages.New(config, window)
	case responsesAPI:
		return responses.New(config)
	default:
		return chat.New(config, p.dialect)
	}
}
