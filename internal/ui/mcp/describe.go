package mcp

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/tool"
)

// textField carries a result's text inside its structured content as well.
// Several hosts give their model that alone, and a read's data has no lines.
const textField = "text"

func describe(t *tool.Tool) *sdk.Tool {
	described := &sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema(), Annotations: annotate(t.Policy)}
	if data := t.OutputSchema(); data != nil && data.Type == "object" {
		described.OutputSchema = withText(data)
	}
	return described
}

func annotate(policy tool.Policy) *sdk.ToolAnnotations {
	switch policy {
	case tool.Read:
		return &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false)}
	case tool.Write:
		return &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}
	case tool.Network:
		return &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)}
	default:
		return &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
	}
}

func withText(data *jsonschema.Schema) *jsonschema.Schema {
	if data.Properties[textField] != nil {
		return data
	}
	schema := data.CloneSchemas()
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	schema.Properties[textField] = &jsonschema.Schema{Type: "string", Description: "the result as a model should get it"}
	schema.PropertyOrder = slices.Concat([]string{textField}, schema.PropertyOrder)
	return schema
}

// encode gives a failure no structured content, as clients check that against the output schema.
func encode(result tool.Result) *sdk.CallToolResult {
	encoded := &sdk.CallToolResult{IsError: !result.OK, Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}}
	for _, image := range result.Images {
		encoded.Content = append(encoded.Content, &sdk.ImageContent{Data: image.Data, MIMEType: image.MediaType})
	}
	if result.OK {
		encoded.StructuredContent = structure(result)
	}
	return encoded
}

func structure(result tool.Result) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	fields[textField], _ = json.Marshal(result.Text) // a string always encodes
	if data, err := json.Marshal(result.Data); err == nil && data[0] == '{' {
		_ = json.Unmarshal(data, &fields) // it is an object
	}
	return fields
}
