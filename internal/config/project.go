package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// SettingsName is the name of the settings in a source.
const SettingsName = "config.toml"

// NoBytecode keeps Python from saving compiled modules beside a program in a
// project's folder, which would change that folder and so end its trust.
const NoBytecode = "PYTHONDONTWRITEBYTECODE=1"

// Under returns the settings with a project's on top. Lists add up, so a project
// cannot drop a rule of the user's. The tables of s must not be used afterwards.
func (s Settings) Under(project Source) (Settings, error) {
	data, err := project.File(SettingsName)
	if err != nil {
		return Settings{}, err
	}
	merged := s
	merged.Choice = Choice{}
	eachList(reflect.ValueOf(&merged).Elem(), reflect.ValueOf(s), func(list, _ reflect.Value) { list.SetZero() })
	merged, err = decode(project.Path(SettingsName), bytes.NewReader(data), merged)
	if err != nil {
		return Settings{}, err
	}
	eachList(reflect.ValueOf(&merged).Elem(), reflect.ValueOf(s), func(list, users reflect.Value) {
		list.Set(reflect.AppendSlice(reflect.AppendSlice(reflect.Zero(list.Type()), users), list))
	})
	merged.Approve = s.Approve
	merged.Choice = merged.OverSaved(s.Choice)
	return merged, nil
}

// Alone returns what a project's settings say by themselves.
func Alone(project Source) (Settings, error) {
	data, err := project.File(SettingsName)
	if err != nil {
		return Settings{}, err
	}
	return decode(project.Path(SettingsName), bytes.NewReader(data), defaults())
}

// eachList visits each list of a table, with the same one of another.
func eachList(table, other reflect.Value, visit func(list, other reflect.Value)) {
	for i := range table.NumField() {
		if field := table.Field(i); field.Kind() == reflect.Struct {
			eachList(field, other.Field(i), visit)
		} else if field.Kind() == reflect.Slice && field.CanSet() {
			visit(field, other.Field(i))
		}
	}
}

// Assignment is one setting, with its full key.
type Assignment struct{ Key, Value string }

// Assignments returns all that a source's settings set, sorted. It goes by the
// file, so that no setting can be left out.
func Assignments(source Source) ([]Assignment, error) {
	data, err := source.File(SettingsName)
	if err != nil {
		return nil, err
	}
	var document any
	if err := toml.Unmarshal(plain(data), &document); err != nil {
		return nil, explain(source.Path(SettingsName), err)
	}
	return flatten("", document), nil
}

func flatten(key string, value any) []Assignment {
	table, isTable := value.(map[string]any)
	if !isTable && value != nil {
		var shown strings.Builder
		encoder := json.NewEncoder(&shown)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // only nan and inf fail, and no setting takes them
		return []Assignment{{key, strings.TrimSpace(shown.String())}}
	}
	var all []Assignment
	for _, name := range slices.Sorted(maps.Keys(table)) {
		// The decoder takes keys in any letter case.
		all = append(all, flatten(strings.TrimPrefix(key+"."+strings.ToLower(name), "."), table[name])...)
	}
	return all
}
