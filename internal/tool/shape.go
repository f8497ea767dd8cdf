package tool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// wideInteger is the format of an integer that may use all of 64 bits, as other programs' ids do.
const wideInteger = "int64"

// shaper puts a foreign schema in the form that [conform] knows. Generators hide
// most types behind a reference, or beside null among alternatives.
type shaper struct {
	root *jsonschema.Schema
	// shaped also ends the walk through a schema that refers to itself.
	shaped map[*jsonschema.Schema]*jsonschema.Schema
}

// shapeOf returns a schema that may have cycles, and both Type and Types. It is for [conform] alone.
func shapeOf(root *jsonschema.Schema) *jsonschema.Schema {
	return shaper{root, map[*jsonschema.Schema]*jsonschema.Schema{}}.shape(root)
}

func (s shaper) shape(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil || s.shaped[schema] != nil {
		return s.shaped[schema]
	}
	plain, nullable := s.unwrap(schema)
	shaped := new(*plain)
	s.shaped[schema] = shaped
	if types := slices.DeleteFunc(slices.Clone(plain.Types), func(name string) bool { return name == "null" }); len(types) == 1 {
		shaped.Type = types[0]
	}
	if nullable {
		shaped.Types = []string{"null"}
	}
	if shaped.Type == "integer" {
		shaped.Format = wideInteger
	}
	shaped.Items, shaped.AdditionalProperties = s.shape(plain.Items), s.shape(plain.AdditionalProperties)
	if len(plain.PrefixItems) > 0 {
		shaped.Items = nil // it holds only for the later ones
	}
	shaped.Properties = map[string]*jsonschema.Schema{}
	for name, property := range plain.Properties {
		shaped.Properties[name] = s.shape(property)
	}
	s.addAlternatives(shaped, plain)
	return shaped
}

// addAlternatives adds the properties that only one of a schema's parts names. Others may have several types.
func (s shaper) addAlternatives(shaped, plain *jsonschema.Schema) {
	named := map[string][]*jsonschema.Schema{}
	for _, part := range slices.Concat(plain.AllOf, plain.AnyOf, plain.OneOf) {
		if part == nil {
			continue
		}
		part, _ = s.unwrap(part)
		for name, property := range part.Properties {
			named[name] = append(named[name], property)
		}
	}
	for name, properties := range named {
		if len(properties) == 1 && shaped.Properties[name] == nil {
			shaped.Properties[name] = s.shape(properties[0])
		}
	}
}

func (s shaper) unwrap(schema *jsonschema.Schema) (plain *jsonschema.Schema, nullable bool) {
	const mostWrappers = 8
	for range mostWrappers {
		nullable = nullable || admitsNull(schema)
		inner := s.wrapped(schema)
		if inner == nil {
			break
		}
		schema = inner
	}
	return schema, nullable
}

// wrapped returns the one schema that another stands for, null apart, or nil.
func (s shaper) wrapped(schema *jsonschema.Schema) *jsonschema.Schema {
	if len(schema.Properties) > 0 {
		return nil
	}
	if schema.Ref != "" {
		return cmp.Or(s.root.Defs[strings.TrimPrefix(schema.Ref, "#/$defs/")], s.root.Definitions[strings.TrimPrefix(schema.Ref, "#/definitions/")])
	}
	choices := slices.DeleteFunc(slices.Concat(schema.AnyOf, schema.OneOf, schema.AllOf), func(choice *jsonschema.Schema) bool {
		return choice == nil || choice.Type == "null"
	})
	if len(choices) != 1 || schema.Type != "" {
		return nil
	}
	return choices[0]
}

// admitsNull reports whether null is a value of a schema's own, and so stands for no missing argument.
func admitsNull(schema *jsonschema.Schema) bool {
	if schema == nil {
		return false
	}
	choices := slices.Concat(schema.AnyOf, schema.OneOf)
	anything := schema.Type+schema.Ref == "" && len(schema.Types)+len(choices)+len(schema.AllOf)+len(schema.Enum)+len(schema.Properties) == 0 && schema.Const == nil
	return anything || schema.Type == "null" || slices.Contains(schema.Types, "null") || slices.ContainsFunc(choices, admitsNull)
}
