package config

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// What other agents keep in a project, by its name from the root.
const (
	SharedServersFile   = ".mcp.json"
	ClaudeSettingsFile  = ".claude/settings.json"
	ClaudeLocalSettings = ".claude/settings.local.json"
	ClaudeCommands      = ".claude/commands"
	ClaudeSkills        = ".claude/skills"
	AgentsSkills        = ".agents/skills"
)

// SharedServers is a project's root as a source of servers, which are in .mcp.json there.
type SharedServers struct{ Source }

// Path implements [Source].
func (s SharedServers) Path(string) string { return s.Source.Path(SharedServersFile) }

// File implements [Source].
func (s SharedServers) File(string) ([]byte, error) { return s.Source.File(SharedServersFile) }

// ClaudeSettings is what tend takes from one of Claude Code's files of settings.
type ClaudeSettings struct {
	HookFile `json:"-"`

	Permissions     struct{ Allow, Ask, Deny []string }
	DisableAllHooks bool
	DisabledServers []string `json:"disabledMcpjsonServers"`
	// Unused are the keys that mean nothing to tend.
	Unused []string `json:"-"`
}

// LoadClaudeSettings returns those of a project's root. A value of the wrong type is a problem that spoils no other.
func LoadClaudeSettings(root Source) (all []ClaudeSettings, problems []error) {
	for _, name := range []string{ClaudeSettingsFile, ClaudeLocalSettings} {
		data, err := ReadJSON(root, name)
		if err != nil {
			problems = append(problems, err)
		}
		if data == nil {
			continue
		}
		settings := ClaudeSettings{HookFile: HookFile{Path: root.Path(name), Content: data}, Unused: unusedKeys(data)}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &settings)); ok {
			line := text.LineAt(data, max(min(int(wrong.Offset), len(data))-1, 0))
			problems = append(problems, fault.New(fault.Invalid, "%s, line %d: %s. Correct that line.", settings.Path, line, misfit(wrong)))
			if wrong.Field == "" {
				continue
			}
		}
		all = append(all, settings)
	}
	return all, problems
}

func unusedKeys(data []byte) []string {
	var top, permissions map[string]json.RawMessage
	_ = json.Unmarshal(data, &top) // the caller reports a wrong type
	_ = json.Unmarshal(top["permissions"], &permissions)
	keys := slices.Sorted(maps.Keys(top))
	for _, key := range slices.Sorted(maps.Keys(permissions)) {
		keys = append(keys, "permissions."+key)
	}
	used := []string{"$schema", "hooks", "disableAllHooks", "disabledMcpjsonServers", "permissions", "permissions.allow", "permissions.ask", "permissions.deny"}
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(used, key) })
}
