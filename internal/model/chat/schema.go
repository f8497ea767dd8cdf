package chat

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"tend/internal/model"
)

type wireTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

func encodeTools(tools []model.Tool, plainSchemas bool) []byte {
	wire := make([]wireTool, len(tools))
	for i, tool := range tools {
		schema := tool.Schema
		switch {
		case !isObject(string(schema)):
			schema = json.RawMessage(`{"type":"object","properties":{}}`)
		case plainSchemas:
			schema = json.RawMessage(plainSchema(gjson.ParseBytes(schema)))
		}
		wire[i].Type = "function"
		wire[i].Function.Name, wire[i].Function.Description, wire[i].Function.Parameters = tool.Name, tool.Description, schema
	}
	return marshal(wire)
}

// plainSchema keeps the keywords that every server takes, and the order of the
// properties, which is the order in which a model writes them. No check is
// lost: calls are validated against the full schema.
func plainSchema(schema gjson.Result) string {
	if !schema.IsObject() {
		return "{}"
	}
	var members []string
	for keyword, value := range schema.ForEach {
		if plain := plainKeyword(keyword.Str, value); plain != "" {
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
