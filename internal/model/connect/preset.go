package connect

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

const (
	// ownKeyVariable holds the key for an address that the user gave.
	ownKeyVariable = "TEND_API_KEY"
	// compatible is the name of a server that is known only by its address.
	compatible = "openai-compatible"
)

// presets are in the order in which a first run prefers them. Each has a file of its own.
var presets = []preset{
	anthropic,
	openAI,
	gemini,
	openRouter,
	deepSeek,
	mistral,
	groq,
	xAI,
	azure,
	ollama,
	llamaCpp,
	lmStudio,
	vLLM,
	jan,
}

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

	// model is the default of a hosted provider, and empty for a server on this machine.
	model string
	// names, if set, recognises the provider's models, so that --model alone can choose it.
	names func(string) bool
	// afterLocal is set if a first run prefers a server on this machine to the provider's key.
	afterLocal bool
	// pricesLongestAnswer is set if the provider wants credit for the longest answer that a request allows.
	pricesLongestAnswer bool

	// A server on this machine lists its models. Any provider may have more to say about the
	// chosen one, through its own API, as the compatible one tells neither window nor abilities.
	// Where that fails, as with an older version, they stay unknown.
	list     lister
	describe describer
	// movedTo, if set, returns the base URL that the server's own variable gives, or "".
	movedTo func(getenv func(string) string) string
	// sought is set if a first run looks for the server.
	sought bool
}

func hostedPresets() []preset {
	return slices.DeleteFunc(slices.Clone(presets), func(p preset) bool { return !p.hosted() })
}

func localPresets() []preset { return slices.DeleteFunc(slices.Clone(presets), preset.hosted) }

// KeyVariables returns every environment variable that may hold a model key.
func KeyVariables() []string {
	// tend sends none but the first of these, yet the providers' own tools read them.
	names := []string{ownKeyVariable, "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY", "HF_TOKEN"}
	for _, p := range presets {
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
	for _, p := range presets {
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

// address is the provider's own base URL. TEND_SERVERS moves only a server on this machine.
func (p preset) address(getenv func(string) string) string {
	if moved := movedServers(getenv)[p.name]; moved != "" && !p.hosted() {
		return moved
	}
	if p.movedTo != nil {
		return cmp.Or(p.movedTo(getenv), p.url)
	}
	return p.url
}

func (p preset) isAt(address *url.URL, getenv func(string) string) bool {
	return strings.HasPrefix(p.address(getenv), address.Scheme+"://"+address.Host+"/") || p.name == azure.name && isAzure(address)
}

// baseURL returns the address that the options lead to.
func (p preset) baseURL(o Options) (*url.URL, error) {
	address := cmp.Or(o.BaseURL, p.address(o.Getenv))
	if p.name != azure.name {
		return endpoint.ParseURL(address)
	}
	if address == "" {
		return nil, fault.New(fault.Invalid, "azure needs your resource's address, such as https://NAME.openai.azure.com. Set AZURE_OPENAI_ENDPOINT, or give --base-url.")
	}
	return endpoint.ParseURL(azureAddress(address))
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
