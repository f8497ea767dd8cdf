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
			tools[i].Schema = json.RawMessage(plainSchema(gjson.ParseBytes(tool.Schema), "anyOf"))
		}
	}
	return tools
}

// plainSchema keeps the keywords that every server takes, and the order of the
// properties, which is the order in which a model writes them. No check is
// lost: calls are validated against the full schema.
func plainSchema(schema gjson.Result, without ...string) string {
	if !schema.IsObject() {
		return "{}"
	}
	var members []string
	for keyword, value := range schema.ForEach {
		if plain := plainKeyword(keyword.Str, value); plain != "" && !slices.Contains(without, keyword.Str) {
			members = append(members, keyword.Raw+":"+plain)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// plainKeyword returns the keyword's value as JSON, or nothing to leave it out.
func plainKeyword(keyword string, value gjson.Result) string {
	var members []string
	switch keyword {
	case "description", "enum", "required":
		return value.Raw
	case "items":
		return plainSchema(value)
	case "type":
		for _, name := range value.Array() {
			if name.Str != "null" {
				return name.Raw
			}
		}
	case "properties":
		for name, property := range value.ForEach {
			members = append(members, name.Raw+":"+plainSchema(property))
		}
		return "{" + strings.Join(members, ",") + "}"
	case "anyOf":
		for _, choice := range value.Array() {
			members = append(members, plainSchema(choice))
		}
		return "[" + strings.Join(members, ",") + "]"
	}
	return ""
}
