package config

// LSP holds the settings for language servers.
type LSP struct {
	// Timeout bounds a call, in seconds.
	Timeout int `toml:"timeout"`
	// Wait bounds each of the two looks, before and after, at the errors around a change.
	Wait    int                       `toml:"wait"`
	Servers map[string]LanguageServer `toml:"servers"`
}

// LanguageServer says how to start a server, and for which files.
type LanguageServer struct {
	Command    []string `toml:"command"`
	Extensions []string `toml:"extensions"`
	// Language is the protocol's name for the language, where the extension is not.
	Language string `toml:"language"`
	// Options and Settings go to the server as they are: at its start, and when it asks.
	Options  map[string]any `toml:"options"`
	Settings map[string]any `toml:"settings"`
}

// Debug holds the settings for debuggers.
type Debug struct {
	Adapters map[string]DebugAdapter `toml:"adapters"`
}

// DebugAdapter says how to start a debugger, and for which files.
type DebugAdapter struct {
	Command    []string `toml:"command"`
	Extensions []string `toml:"extensions"`
	// Launch is added to the arguments of the launch request.
	Launch map[string]any `toml:"launch"`
}
