package connect

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/model/chat"
	"tend/internal/model/wire"
)

const (
	// ownKeyVariable holds the key for an address that the user gave.
	ownKeyVariable = "TEND_API_KEY"
	// compatible is the name of a server that is known only by its address.
	compatible = "openai-compatible"
)

// preset is a provider that tend knows by name.
type preset struct {
	name, url    string
	keyVariables []string
	// api is empty for chat completions.
	api         string
	dialect     chat.Dialect
	concessions wire.Concession
	// remedy is the next step when the provider cannot be reached.
	remedy string

	// A hosted provider has a default model, and its models' names start alike.
	model    string
	prefixes []string

	// A server on this machine lists its models. Any may have more to say about the chosen one.
	list     lister
	describe describer
	// sought is set if a first run looks for the server.
	sought bool
}

// presets are in the order in which a first run prefers them.
func presets() []preset { return append(hostedPresets(), localPresets()...) }

func hostedPresets() []preset {
	const offline = "Check the network connection, or run a model on this machine with --local."
	return []preset{{
		name: "anthropic", url: "https://api.anthropic.com/v1", keyVariables: []string{"ANTHROPIC_API_KEY"}, remedy: offline,
		api: messagesAPI, describe: describeAnthropic, model: "claude-sonnet-5", prefixes: []string{"claude-"},
	}, {
		name: "openai", url: "https://api.openai.com/v1", keyVariables: []string{"OPENAI_API_KEY"}, remedy: offline,
		api: responsesAPI, model: "gpt-5.6-terra", prefixes: []string{"gpt-", "o3", "o4"},
	}, {
		name: "gemini", url: "https://generativelanguage.googleapis.com/v1beta/openai", remedy: offline,
		keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, dialect: chat.Dialect{SignsCalls: true}, concessions: wire.PlainSchemas,
		model: "gemini-3.7-flash", prefixes: []string{"gemini-"},
	}, {
		name: "openrouter", url: "https://openrouter.ai/api/v1", keyVariables: []string{"OPENROUTER_API_KEY"}, remedy: offline,
		dialect: chat.Dialect{CachesOnRequest: true}, describe: describeOpenRouter, model: "anthropic/claude-sonnet-5",
	}, {
		name: "deepseek", url: "https://api.deepseek.com/v1", keyVariables: []string{"DEEPSEEK_API_KEY"}, remedy: offline,
		model: "deepseek-v4-pro", prefixes: []string{"deepseek-"},
		dialect: chat.Dialect{AlwaysReasoning: true},
	}}
}

func localPresets() []preset {
	return []preset{{
		name: "ollama", url: "http://127.0.0.1:11434/v1", remedy: "Start it with `ollama serve`.",
		list: listOllama, describe: describeOllama, sought: true, dialect: chat.Dialect{CutsPrompts: true},
	}, {
		name: "llama.cpp", url: "http://127.0.0.1:8080/v1", keyVariables: []string{"LLAMA_API_KEY"},
		remedy: "Start `llama-server`, or let tend do it with --local.", list: listModels, describe: describeLlama, sought: true,
	}, {
		name: "lmstudio", url: "http://127.0.0.1:1234/v1", keyVariables: []string{"LM_API_TOKEN"},
		remedy: "Start it with `lms server start`.", list: listLMStudio, sought: true,
	}, {
		name: "vllm", url: "http://127.0.0.1:8000/v1", keyVariables: []string{"VLLM_API_KEY"},
		remedy: "Start it with `vllm serve MODEL`.", list: listModels,
	}, {
		name: "jan", url: "http://127.0.0.1:1337/v1", keyVariables: []string{"JAN_API_KEY"},
		remedy: "Start the Local API Server in Jan's settings.", list: listModels,
	}}
}

// KeyVariables returns every environment variable that may hold a model key.
func KeyVariables() []string {
	// tend sends none but the first of these, yet the providers' own tools read them.
	names := []string{ownKeyVariable, "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY", "HF_TOKEN"}
	for _, p := range presets() {
		names = append(names, p.keyVariables...)
	}
	return names
}

// presetNamed ignores case and punctuation: "LM Studio" and "llamacpp" are found.
func presetNamed(name string) (preset, error) {
	if name == "" {
		return preset{name: compatible, list: listModels}, nil
	}
	bare := strings.NewReplacer(".", "", "-", "", "_", "", " ", "").Replace
	var names []string
	for _, p := range presets() {
		if strings.EqualFold(bare(p.name), bare(name)) {
			return p, nil
		}
		names = append(names, p.name)
	}
	return preset{}, fault.New(fault.Invalid, "there is no provider %q. Choose one of %s, or give --base-url alone for any other compatible server.",
		name, strings.Join(names, ", "))
}

func (p preset) hosted() bool { return p.model != "" }

// keyVariable returns the first of the provider's variables that is set, else the one to set.
func (p preset) keyVariable(getenv func(string) string) string {
	if len(p.keyVariables) == 0 {
		return ownKeyVariable
	}
	at := slices.IndexFunc(p.keyVariables, func(name string) bool { return strings.TrimSpace(getenv(name)) != "" })
	return p.keyVariables[max(at, 0)]
}

// address is the provider's own base URL. Only a server on this machine can be moved.
func (p preset) address(getenv func(string) string) string {
	if p.hosted() {
		return p.url
	}
	if moved := movedServers(getenv)[p.name]; moved != "" {
		return moved
	}
	if host := strings.TrimSpace(getenv("OLLAMA_HOST")); host != "" && p.name == "ollama" {
		return ollamaAddress(host)
	}
	return p.url
}

func (p preset) isAt(address *url.URL, getenv func(string) string) bool {
	return strings.HasPrefix(p.address(getenv), address.Scheme+"://"+address.Host+"/")
}

// movedServers reads TEND_SERVERS, a list such as "ollama=http://127.0.0.1:9000/v1,jan=...".
// It is nil if the variable is not set.
func movedServers(getenv func(string) string) map[string]string {
	list := getenv("TEND_SERVERS")
	if list == "" {
		return nil
	}
	servers := map[string]string{}
	for item := range strings.SplitSeq(list, ",") {
		name, address, _ := strings.Cut(item, "=")
		servers[strings.TrimSpace(name)] = strings.TrimSpace(address)
	}
	return servers
}

// ollamaAddress completes OLLAMA_HOST, in which the scheme, the host and the port are each optional.
func ollamaAddress(host string) string {
	host = strings.TrimRight(host, "/")
	if strings.Contains(host, "://") {
		return host + "/v1"
	}
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = strings.Trim(host, "[]"), "11434"
	}
	if name == "0.0.0.0" { // where it listens, not where it is
		name = ""
	}
	return "http://" + net.JoinHostPort(cmp.Or(name, "127.0.0.1"), port) + "/v1"
}
