package tool

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"tend/internal/model"
)

// What other agents call tend's tools and arguments, in the form that [folded] gives.
var (
	otherToolNames = map[string]string{
		"readfile": "read", "viewfile": "read", "cat": "read",
		"createfile": "write", "writetofile": "write",
		"editfile": "edit", "multiedit": "edit", "strreplace": "edit",
		"listdir": "ls", "listdirectory": "ls", "listfiles": "ls",
		"glob": "find", "findfiles": "find", "grepsearch": "grep", "searchfilecontent": "grep",
		"shell": "bash", "runcommand": "bash", "runshellcommand": "bash", "executecommand": "bash", "executebash": "bash",
	}
	otherArgumentNames = map[string]string{
		"filepath": "path", "file": "path", "filename": "path", "absolutepath": "path", "targetfile": "path",
		"dir": "path", "directory": "path", "dirpath": "path",
		"cmd": "command", "workdir": "cwd", "workingdirectory": "cwd",
		"contents": "content", "filetext": "content", "text": "content",
		"oldstr": "old_string", "oldtext": "old_string", "newstr": "new_string", "newtext": "new_string",
		"regex": "pattern", "query": "pattern", "include": "glob", "caseinsensitive": "ignore_case",
	}
)

// folded drops what tells fileName from file_name and File-Name.
func folded(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

// AsMeant returns a model's call with its tool's and arguments' own names, where it plainly
// has other spellings of them. Whatever is in doubt stays, for the executor to refuse.
func (s *Toolset) AsMeant(call model.Call) model.Call {
	t, found := s.lookUp(call.Name)
	if !found {
		t = s.spelt(call.Name)
		if t == nil {
			return call
		}
		call.Name = t.Name
	}
	if t.foreign == nil {
		call.Arguments = string(respelt(t.InputSchema(), json.RawMessage(call.Arguments)))
	}
	return call
}

// spelt returns the one tool that a name can stand for, or nil.
func (s *Toolset) spelt(name string) *Tool {
	name, _, _ = strings.Cut(name, "<|") // a control token that leaked
	for _, namespace := range []string{"functions.", "tools.", "default_api.", "default_api:"} {
		name = strings.TrimPrefix(name, namespace)
	}
	name = folded(name)
	matches := slices.DeleteFunc(s.All(), func(t *Tool) bool {
		return folded(t.Name) != name && t.Name != otherToolNames[name] &&
			!slices.ContainsFunc(t.Aliases, func(alias string) bool { return folded(alias) == name })
	})
	if len(matches) != 1 {
		return nil
	}
	return matches[0]
}

// respelt returns the value itself unless a name in it had to change.
func respelt(schema *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	var elements []json.RawMessage
	if schema.Items != nil && json.Unmarshal(value, &elements) == nil {
		given := slices.Clone(elements)
		for i := range elements {
			elements[i] = respelt(schema.Items, elements[i])
		}
		if slices.EqualFunc(given, elements, sameJSON) {
			return value
		}
		return encoded(elements)
	}
	var given map[string]json.RawMessage
	if schema.Properties == nil || json.Unmarshal(value, &given) != nil {
		return value
	}
	fields := maps.Clone(given)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if own := ownName(schema, name); own != "" && fields[own] == nil {
			fields[own] = fields[name]
			delete(fields, name)
		}
	}
	wrapInList(schema, fields)
	for name, field := range fields {
		if property := schema.Properties[name]; property != nil {
			fields[name] = respelt(property, field)
		}
	}
	if maps.EqualFunc(given, fields, sameJSON) {
		return value
	}
	return encoded(fields)
}

// ownName returns the property that a name stands for, or nothing.
func ownName(schema *jsonschema.Schema, name string) string {
	if schema.Properties[name] != nil {
		return name
	}
	name = folded(name)
	for _, own := range schema.PropertyOrder {
		if folded(own) == name || own == otherArgumentNames[name] {
			return own
		}
	}
	return ""
}

// wrapInList makes the unknown fields the only item of a required list that is missing, if its items have them all.
func wrapInList(schema *jsonschema.Schema, fields map[string]json.RawMessage) {
	unknown := maps.Clone(fields)
	maps.DeleteFunc(unknown, func(name string, _ json.RawMessage) bool { return schema.Properties[name] != nil })
	for _, list := range schema.Required {
		property := schema.Properties[list]
		if property == nil || property.Items == nil || fields[list] != nil || len(unknown) == 0 ||
			slices.ContainsFunc(slices.Collect(maps.Keys(unknown)), func(name string) bool { return ownName(property.Items, name) == "" }) {
			continue
		}
		maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return unknown[name] != nil })
		fields[list] = encoded([]map[string]json.RawMessage{unknown})
		return
	}
}

func sameJSON(a, b json.RawMessage) bool { return string(a) == string(b) }

func encoded(parts any) json.RawMessage {
	whole, _ := json.Marshal(parts) // they were decoded from JSON
	return whole
}
