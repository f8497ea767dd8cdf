package tool

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is an input schema that someone else wrote.
type Schema struct {
	// written is what a model gets.
	written json.RawMessage
	parsed  *jsonschema.Schema
	// resolved is nil if only the types can be checked.
	resolved *jsonschema.Resolved
}

// ParseSchema reads the schema of an object; nothing stands for no arguments. With an
// error, the schema is still usable, and checks as much as was understood.
func ParseSchema(written json.RawMessage) (Schema, error) {
	var keys map[string]json.RawMessage
	var err error
	if len(written) > 0 && json.Unmarshal(written, &keys) != nil || keys["type"] != nil && !strings.Contains(string(keys["type"]), `"object"`) {
		keys, err = nil, errors.New(`it must be an object whose type is "object"`)
	}
	// Providers refuse a schema without these, and the validator one that names an older draft.
	complete := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte("{}")}
	delete(keys, "type") // it may be a list, as with null
	maps.Copy(complete, keys)
	delete(complete, "$schema")
	s := Schema{parsed: &jsonschema.Schema{}}
	s.written, _ = json.Marshal(complete) // it has just been decoded
	if misread := json.Unmarshal(s.written, s.parsed); misread != nil {
		s.parsed = &jsonschema.Schema{Type: "object"}
		return s, misread
	}
	resolved, unresolved := s.parsed.CloneSchemas().Resolve(nil)
	if unresolved != nil {
		s.parsed = &jsonschema.Schema{Type: "object"}
		return s, unresolved
	}
	s.resolved = resolved
	order(s.parsed)
	// A misspelt argument is refused, as for any tool, unless the schema may name more elsewhere.
	if p := s.parsed; len(p.Properties) > 0 && p.AdditionalProperties == nil && p.Ref == "" && p.If == nil && len(p.AllOf)+len(p.AnyOf)+len(p.OneOf)+len(p.DependentSchemas) == 0 {
		p.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	return s, err
}

// order puts the required properties first, for the sketch of the arguments and a call's subject.
func order(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	names := slices.Sorted(maps.Keys(schema.Properties))
	optional := func(name string) bool { return !slices.Contains(schema.Required, name) }
	schema.PropertyOrder = append(slices.DeleteFunc(slices.Clone(names), optional), slices.DeleteFunc(names, func(name string) bool { return !optional(name) })...)
	for _, property := range schema.Properties {
		order(property)
	}
	order(schema.Items)
}

// check applies the keywords that [conform] does not know.
func (s Schema) check(arguments json.RawMessage) error {
	var value any
	if s.resolved == nil {
		return nil
	}
	if err := json.Unmarshal(arguments, &value); err != nil {
		return err
	}
	if err := s.resolved.Validate(value); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return nil
}

// Foreign defines a tool of the class Command that is not tend's own. schema is called when it is first needed.
func Foreign[Out any](spec Spec, source string, schema func() Schema, plan func(context.Context, *Env, json.RawMessage) (Proposal, error)) *Tool {
	t := Actor[json.RawMessage, Out](spec, plan)
	t.Family = "integration"
	t.Source = source
	t.foreign = sync.OnceValue(schema)
	t.input = func() *jsonschema.Schema { return t.foreign().parsed }
	return t
}

// modelSchema returns the input schema as a model gets it.
func (t *Tool) modelSchema() json.RawMessage {
	if t.foreign != nil {
		return t.foreign().written
	}
	return forModel(t.InputSchema(), t.inputType)
}
