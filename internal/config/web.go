package config

// WebSearch chooses the service behind web_search. Keys come from the environment alone.
type WebSearch struct {
	Provider string `toml:"provider"`
	URL      string `toml:"url"`
}
