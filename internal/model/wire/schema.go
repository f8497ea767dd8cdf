package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tend/internal/model"
)

func acceptableTools(tools []model.Tool, made Concession) []model.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		switch {
		case !IsObject(string(tool.Schema)):
			tools[i].Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		case made.Has(PlainSchemas):
			// Alternatives are taken for a property, but not for the arguments as a whole.
			s := simplifier{root: gjson.ParseBytes(tool.Schema)}
			tools[i].Schema = json.RawMessage(s.plainSchema(s.root, "anyOf"))
		}
	}
	return tools
}

// simplifier works on one tool's schema.
type simplifier struct {
	root gjson.Result
	// open are the references that are being written out, and followed counts all so far.
	open     []string
	followed int
}

// follow returns the schema that a reference leads to. One that contains itself ends with its type.
func (s *simplifier) follow(reference string) string {
	const mostFollowed = 100
	target := s.root
	for _, key := range strings.Split(reference, "/")[1:] {
		target = target.Get(gjson.Escape(key))
	}
	s.followed++
	if s.followed > mostFollowed || slices.Contains(s.open, reference) {
		return s.keywords(target, "properties", "required", "items", "anyOf")
	}
	s.open = append(s.open, reference)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	return s.plainSchema(target)
}

// plainSchema keeps the keywords that every server takes, and the order of the
// properties, which is the order in which a model writes them. No check is
// lost: calls are validated against the full schema.
func (s *simplifier) plainSchema(schema gjson.Result, without ...string) string {
	if reference := schema.Get("$ref").Str; strings.HasPrefix(reference, "#") && !schema.Get("type").Exists() {
		return s.follow(reference)
	}
	return s.keywords(schema, without...)
}

func (s *simplifier) keywords(schema gjson.Result, without ...string) string {
	if !schema.IsObject() {
		return "{}"
	}
	var members []string
	for keyword, value := range schema.ForEach {
		if slices.Contains(without, keyword.Str) {
			continue
		}
		if plain := s.plainKeyword(keyword.Str, value); plain != "" {
			members = append(members, keyword.Raw+":"+plain)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// plainKeyword returns the keyword's value as JSON, or nothing to leave it out.
func (s *simplifier) plainKeyword(keyword string, value gjson.Result) string {
	var members []string
	switch keyword {
	case "description", "enum", "required":
		return value.Raw
	case "items":
		return s.plainSchema(value)
	case "type":
		for _, name := range value.Array() {
			if name.Str != "null" {
				return name.Raw
			}
		}
	case "properties":
		for name, property := range value.ForEach {
			members = append(members, name.Raw+":"+s.plainSchema(property))
		}
		return "{" + strings.Join(members, ",") + "}"
	case "anyOf":
		for _, choice := range value.Array() {
			if choice.Get("type").Str != "null" {
				members = append(members, s.plainSchema(choice))
			}
		}
		return "[" + strings.Join(members, ",") + "]"
	}
	return ""
}
