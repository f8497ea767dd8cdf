package config

// Rules are lasting answers to tend's questions.
type Rules struct {
	Allow RuleList `toml:"allow"`
	Ask   RuleList `toml:"ask"`
	Deny  RuleList `toml:"deny"`
}

// RuleList names what one of the answers applies to.
type RuleList struct {
	Commands []string `toml:"commands"`
	Paths    []string `toml:"paths"`
	Hosts    []string `toml:"hosts"`
	Tools    []string `toml:"tools"`
}

// Sandbox says which commands are confined, and to what.
type Sandbox struct {
	// Mode is auto, on or off. The flag overrides it.
	Mode string `toml:"mode"`
	// Offline takes the network from confined commands.
	Offline bool `toml:"offline"`
	// Writable are more folders that confined commands may write to.
	Writable []string `toml:"writable"`
}
