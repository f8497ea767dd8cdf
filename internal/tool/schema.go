package tool

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

func schemaFor(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(err) // a tool's own struct is at fault, and every test of the registry shows it
	}
	return schema
}

// inputSchema is the schema of an input struct. Besides `json` and `jsonschema`
// (the description), a field may have the tags `enum:"a,b"` and `min:"1"`, and
// `unlisted:""` for an argument that is valid but not worth a place in every request.
func inputSchema(t reflect.Type) *jsonschema.Schema {
	schema := schemaFor(t)
	refine(schema, t)
	return schema
}

func refine(schema *jsonschema.Schema, t reflect.Type) {
	// Null stands for a missing argument, and several servers reject lists of types.
	if types := slices.DeleteFunc(schema.Types, func(name string) bool { return name == "null" }); len(types) == 1 {
		schema.Type, schema.Types = types[0], nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		refine(schema, t.Elem())
	case reflect.Slice:
		if schema.Items != nil {
			refine(schema.Items, t.Elem())
		}
	case reflect.Struct:
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schema.Properties[name]; property != nil {
				refine(property, field.Type)
				applyTags(property, field.Tag)
			}
		}
	default:
	}
}

func applyTags(property *jsonschema.Schema, tag reflect.StructTag) {
	if values, ok := tag.Lookup("enum"); ok {
		for value := range strings.SplitSeq(values, ",") {
			property.Enum = append(property.Enum, value)
		}
	}
	if least, err := strconv.Atoi(tag.Get("min")); err == nil {
		switch property.Type {
		case "array":
			property.MinItems = &least
		case "string":
			property.MinLength = &least
		default:
			property.Minimum = new(float64(least))
		}
	}
}

// forModel returns the schema of an input struct without the keywords and arguments
// that cost tokens and tell a model little. They still hold.
func forModel(schema *jsonschema.Schema, input reflect.Type) json.RawMessage {
	var strip func(*jsonschema.Schema)
	strip = func(s *jsonschema.Schema) {
		s.Minimum = nil
		s.MinItems = nil
		s.MinLength = nil
		if isClosed(s) {
			s.AdditionalProperties = nil
		}
		for _, property := range s.Properties {
			strip(property)
		}
		if s.Items != nil {
			strip(s.Items)
		}
	}
	lean := schema.CloneSchemas()
	strip(lean)
	for _, name := range unlisted(input) {
		delete(lean.Properties, name)
		lean.PropertyOrder = slices.DeleteFunc(slices.Clone(lean.PropertyOrder), func(listed string) bool { return listed == name })
	}
	encoded, _ := json.Marshal(lean) // a schema always encodes
	return encoded
}

func unlisted(input reflect.Type) (names []string) {
	if input == nil || input.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(input) {
		if _, tagged := field.Tag.Lookup("unlisted"); tagged {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// isClosed reports whether an object allows only the properties that it lists.
func isClosed(s *jsonschema.Schema) bool {
	return s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil
}
