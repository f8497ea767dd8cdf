package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"tend/internal/base/fault"
)

// Manifest describes a custom tool.
type Manifest struct {
	Source Source `json:"-"`
	// File is its name in the source.
	File string `json:"-"`
	// Problem says why the tool cannot be used.
	Problem error `json:"-"`

	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
	Command     CommandLine     `json:"command"`
	// Timeout is in seconds.
	Timeout float64 `json:"timeout"`
}

// CommandLine is a line of shell, or a program and its arguments.
type CommandLine struct {
	Script string
	Words  []Word
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *CommandLine) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &c.Words)
	}
	return json.Unmarshal(data, &c.Script)
}

// LoadManifests returns one manifest for each JSON or TOML file in a source's tools folder.
func LoadManifests(source Source) []Manifest {
	var manifests []Manifest
	for _, file := range source.List("tools") {
		base, extension := path.Base(file), strings.ToLower(path.Ext(file))
		if extension != ".json" && extension != ".toml" || strings.HasPrefix(base, ".") {
			continue
		}
		m := Manifest{Source: source, File: file}
		m.Problem = m.load(extension == ".toml")
		m.Name = cmp.Or(m.Name, base[:len(base)-len(extension)])
		manifests = append(manifests, m)
	}
	return manifests
}

// Flaw returns the error for something wrong in the manifest.
func (m Manifest) Flaw(format string, args ...any) error {
	return fault.New(fault.Unavailable, "%s: %s. Correct that manifest.", m.Source.Path(m.File), fmt.Sprintf(format, args...))
}

func (m *Manifest) load(isTOML bool) error {
	data, err := m.Source.File(m.File)
	if err == nil && isTOML {
		data, err = tomlAsJSON(m.Source.Path(m.File), data)
	} else if err == nil {
		data, err = strictJSON(m.Source.Path(m.File), data)
	}
	if err != nil {
		return err
	}
	file := struct {
		*Manifest
		// MCP's spelling.
		Schema json.RawMessage `json:"inputSchema"`
	}{Manifest: m}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return m.Flaw("%s; a manifest has name, description, input_schema, command and timeout", strings.TrimPrefix(strings.TrimPrefix(misfit(err), "json: "), "Manifest."))
	}
	if m.InputSchema == nil {
		m.InputSchema = file.Schema
	}
	switch words := m.Command.Words; {
	case strings.TrimSpace(m.Description) == "":
		return m.Flaw("it has no description, which a model needs to choose the tool")
	case strings.TrimSpace(m.Command.Script) == "" && (len(words) == 0 || words[0] == ""):
		return m.Flaw("it has no command")
	case slices.ContainsFunc(append(words, Word(m.Command.Script)), func(w Word) bool { return strings.ContainsRune(string(w), 0) }):
		return m.Flaw("its command has a NUL character")
	case m.Timeout < 0 || m.Timeout > 24*60*60:
		return m.Flaw("its timeout, in seconds, is negative or longer than a day")
	}
	return nil
}

func tomlAsJSON(where string, data []byte) ([]byte, error) {
	var document any // it holds a JSON Schema, which has no fixed shape
	err := toml.Unmarshal(plain(data), &document)
	if err == nil {
		data, err = json.Marshal(document)
	}
	if err != nil {
		return nil, explain(where, err)
	}
	return data, nil
}
