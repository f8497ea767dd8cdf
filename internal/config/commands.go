package config

import "slices"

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

// Plus returns both sets of rules.
func (r Rules) Plus(more Rules) Rules {
	return Rules{r.Allow.plus(more.Allow), r.Ask.plus(more.Ask), r.Deny.plus(more.Deny)}
}

func (l RuleList) plus(more RuleList) RuleList {
	return RuleList{
		slices.Concat(l.Commands, more.Commands), slices.Concat(l.Paths, more.Paths),
		slices.Concat(l.Hosts, more.Hosts), slices.Concat(l.Tools, more.Tools),
	}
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
