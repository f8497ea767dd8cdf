package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Validate checks arguments against the input schema and returns them in clean
// form. A number, boolean, array or object in quotes is unquoted, and a null
// stands for a missing argument. Broken JSON is never repaired.
func (t *Tool) Validate(arguments string) (json.RawMessage, error) {
	raw := json.RawMessage(cmp.Or(strings.TrimSpace(arguments), "{}"))
	if !utf8.Valid(raw) {
		return nil, fault.New(fault.Invalid, "the arguments are not UTF-8, so nothing ran. Send them as UTF-8 JSON.")
	}
	if !json.Valid(raw) {
		err := json.Unmarshal(raw, new(json.RawMessage))
		return nil, fault.New(fault.Invalid, "the arguments are cut off or not valid JSON (%v), so nothing ran. Send the whole call again, in smaller parts if it was long.", err)
	}
	schema := t.InputSchema()
	if t.foreign != nil {
		schema = shapeOf(schema)
	}
	clean, err := conform(schema, raw, "")
	if err == nil && t.foreign != nil {
		err = t.foreign().check(clean)
	}
	if err != nil {
		return nil, invalidArguments(t, err.Error())
	}
	return clean, nil
}

func invalidArguments(t *Tool, problem string) error {
	return fault.New(fault.Invalid, "%s. The arguments of %s are %s (? is optional).", problem, t.Name, signature(t.InputSchema()))
}

// signature sketches a schema, such as {path, edits: [{old_string, new_string}], encoding?}.
func signature(schema *jsonschema.Schema) string {
	if schema == nil {
		return ""
	}
	if schema.Items != nil {
		return "[" + cmp.Or(signature(schema.Items), schema.Items.Type) + "]"
	}
	if schema.Properties == nil {
		return ""
	}
	var parts []string
	for _, name := range schema.PropertyOrder {
		part := name
		if !slices.Contains(schema.Required, name) {
			part += "?"
		}
		if inner := signature(schema.Properties[name]); inner != "" {
			part += ": " + inner
		}
		parts = append(parts, part)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// conform returns value as the schema wants it. where names it in errors.
func conform(schema *jsonschema.Schema, value json.RawMessage, where string) (json.RawMessage, error) {
	if value[0] == '"' && schema.Type != "string" && schema.Type != "" {
		var inner string
		if json.Unmarshal(value, &inner) == nil && json.Valid([]byte(inner)) {
			value = bytes.TrimSpace([]byte(inner))
		}
	}
	switch {
	case schema.Type == "", schema.Type == "null", value[0] == 'n' && admitsNull(schema):
		return value, nil
	case schema.Type == "object" && value[0] == '{':
		return conformObject(schema, value, where)
	case schema.Type == "array" && value[0] == '[':
		return conformArray(schema, value, where)
	case schema.Type == "string" && value[0] == '"':
		return value, checkString(schema, value, where)
	case schema.Type == "boolean" && (value[0] == 't' || value[0] == 'f'):
		return value, nil
	case schema.Type == "integer" || schema.Type == "number":
		return conformNumber(schema, value, where)
	}
	return nil, wrongType(schema, value, where)
}

func wrongType(schema *jsonschema.Schema, value json.RawMessage, where string) error {
	problem := fmt.Sprintf("%s must be of type %s, not %s", cmp.Or(where, "the arguments"), schema.Type, text.Clip(string(value), 60))
	if schema.Description != "" {
		return fmt.Errorf("%s (%s)", problem, text.Clip(schema.Description, 120))
	}
	return errors.New(problem)
}

func conformObject(schema *jsonschema.Schema, value json.RawMessage, where string) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(value, &fields); err != nil {
		return nil, err
	}
	nested := func(name string) string { return strings.TrimPrefix(where+"."+text.Clip(name, 200), ".") }
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		property := schema.Properties[name]
		if property == nil && len(schema.PatternProperties) > 0 {
			continue
		} else if property == nil && isClosed(schema) {
			return nil, fmt.Errorf("unknown argument %q%s", nested(name), placeOf(schema, name))
		}
		property = cmp.Or(property, schema.AdditionalProperties, &jsonschema.Schema{})
		// Models fill in "" for what they mean to leave out. Only free text can really be empty.
		freeText := property.Enum == nil && (property.Type == "string" || property.Type == "")
		if given := string(fields[name]); given == "null" && !admitsNull(property) || given == `""` && !freeText && !slices.Contains(schema.Required, name) {
			delete(fields, name)
			continue
		}
		var err error
		fields[name], err = conform(property, fields[name], nested(name))
		if err != nil {
			return nil, err
		}
	}
	for _, name := range schema.Required {
		if fields[name] == nil {
			return nil, fmt.Errorf("%s is missing", nested(name))
		}
	}
	return json.Marshal(fields)
}

// placeOf says where an argument belongs if a list's items have it. Models often leave out the list.
func placeOf(schema *jsonschema.Schema, name string) string {
	for _, list := range schema.PropertyOrder {
		if items := schema.Properties[list].Items; items != nil && items.Properties[name] != nil {
			return fmt.Sprintf(`: it goes inside a list, as in "%s": [{"%s": ...}]`, list, name)
		}
	}
	return ""
}

func conformArray(schema *jsonschema.Schema, value json.RawMessage, where string) (json.RawMessage, error) {
	var elements []json.RawMessage
	if err := json.Unmarshal(value, &elements); err != nil {
		return nil, err
	}
	if schema.MinItems != nil && len(elements) < *schema.MinItems {
		return nil, fmt.Errorf("%s needs at least %s", where, text.Count(*schema.MinItems, "item"))
	}
	for i := range elements {
		var err error
		elements[i], err = conform(cmp.Or(schema.Items, &jsonschema.Schema{}), elements[i], where+"["+strconv.Itoa(i)+"]")
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(elements)
}

func checkString(schema *jsonschema.Schema, value json.RawMessage, where string) error {
	if schema.MinLength != nil && *schema.MinLength > 0 && string(value) == `""` {
		return fmt.Errorf("%s must not be empty", where)
	}
	if hasHalfCharacter(value) {
		return fmt.Errorf(`%s has half of a character: a \ud800 to \udfff escape without its partner`, where)
	}
	var given string
	if schema.Enum != nil && (json.Unmarshal(value, &given) != nil || !slices.Contains(schema.Enum, any(given))) {
		return fmt.Errorf("%s must be one of %v, not %s", where, schema.Enum, text.Clip(string(value), 60))
	}
	return nil
}

// hasHalfCharacter finds a lone surrogate in a valid JSON string. The decoder
// would turn it into U+FFFD, and a file would get what nobody wrote.
func hasHalfCharacter(quoted []byte) bool {
	const escapeSize = len(`\u0000`)
	unit := func(s []byte) rune {
		if !bytes.HasPrefix(s, []byte(`\u`)) {
			return 0
		}
		n, _ := strconv.ParseUint(string(s[2:escapeSize]), 16, 16)
		return rune(n)
	}
	for {
		at := bytes.IndexByte(quoted, '\\')
		if at < 0 {
			return false
		}
		switch first := unit(quoted[at:]); {
		case !utf16.IsSurrogate(first):
			quoted = quoted[at+2:]
		case utf16.DecodeRune(first, unit(quoted[at+escapeSize:])) == utf8.RuneError:
			return true
		default:
			quoted = quoted[at+2*escapeSize:]
		}
	}
}

func conformNumber(schema *jsonschema.Schema, value json.RawMessage, where string) (json.RawMessage, error) {
	const maxExact = 1 << 53
	if wide, err := strconv.ParseInt(string(value), 10, 64); err == nil && schema.Format == wideInteger && math.Abs(float64(wide)) >= maxExact {
		return value, nil
	}
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil || schema.Type == "integer" && (number != math.Trunc(number) || math.Abs(number) >= maxExact) {
		return nil, wrongType(schema, value, where)
	}
	if schema.Minimum != nil && number < *schema.Minimum {
		return nil, fmt.Errorf("%s must be at least %v", where, *schema.Minimum)
	}
	if schema.Type == "integer" {
		return strconv.AppendInt(nil, int64(number), 10), nil
	}
	return value, nil
}
