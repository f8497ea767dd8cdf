package wire

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tend/internal/model"
)

// acceptableTools gives each schema a form that the server takes. No check is
// lost, as calls are validated against the schema as it was written.
func acceptableTools(tools []model.Tool, made Concession) []model.Tool {
	tools = slices.Clone(tools)
	for i := range tools {
		tool := &tools[i]
		if !IsObject(string(tool.Schema)) {
			tool.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
			continue
		}
		r := rewriter{root: gjson.ParseBytes(tool.Schema), plain: made.Has(PlainSchemas) || tool.Foreign && made.Has(plainForeign)}
		schema := r.arguments()
		if made.Has(plainNames) {
			schema = withoutOddNames(schema)
		}
		switch {
		case !tool.Foreign:
		case made.Has(bareSchemas):
			tool.Description += "\nIts arguments, of which a list or an object goes as JSON in a string: " + string(tool.Schema)
			schema = bare(schema)
		case !hasAllNames(gjson.Parse(schema.String()), r.root):
			tool.Description += "\nIts arguments in full: " + string(tool.Schema)
		}
		tool.Schema = json.RawMessage(schema.String())
	}
	return tools
}

// hasAllNames reports whether a schema names every property, at any depth, that the original does.
func hasAllNames(schema, original gjson.Result) bool {
	kept := propertyNames(schema, map[string]bool{})
	for name := range propertyNames(original, map[string]bool{}) {
		if !kept[name] {
			return false
		}
	}
	return true
}

func propertyNames(value gjson.Result, names map[string]bool) map[string]bool {
	if value.Type != gjson.JSON {
		return names
	}
	for key, inner := range value.ForEach {
		if key.Str == "properties" {
			for _, property := range objectOf(inner) {
				names[property.key] = true
			}
		}
		propertyNames(inner, names)
	}
	return names
}

// withoutOddNames leaves the arguments whose names Anthropic rejects undeclared, but allowed.
func withoutOddNames(schema object) object {
	isOdd := func(name string) bool {
		name = strings.ReplaceAll(name, ".", "_")
		return name != acceptableName(name)
	}
	properties := objectOf(schema.get("properties"))
	if !slices.ContainsFunc(properties, func(m member) bool { return isOdd(m.key) }) {
		return schema
	}
	schema.set("properties", slices.DeleteFunc(properties, func(m member) bool { return isOdd(m.key) }).String())
	schema.set("required", raws(slices.DeleteFunc(schema.get("required").Array(), func(name gjson.Result) bool { return isOdd(name.Str) })))
	return schema.without("additionalProperties")
}

// rewriter works on one tool's schema.
type rewriter struct {
	root gjson.Result
	// plain keeps only the keywords that every server takes.
	plain bool
	// open are the references that are being written out, and followed counts all so far.
	open     []string
	followed int
}

var combinators = []string{"allOf", "anyOf", "oneOf"}

// arguments returns the schema of the arguments as a whole, which must be one object with no alternatives.
func (r *rewriter) arguments() object {
	schema := r.merged(objectOf(r.root), combinators...).without("enum", "not")
	schema.set("type", `"object"`)
	return r.rewrite(schema)
}

// merged writes out the schema's reference, and folds the parts under the keywords into it.
func (r *rewriter) merged(schema object, keywords ...string) object {
	const mostFollowed = 100
	whole := schema.without(keywords...)
	if reference := schema.get("$ref").Str; strings.HasPrefix(reference, "#") {
		part := objectOf(r.target(reference))
		r.followed++
		if r.followed > mostFollowed || slices.Contains(r.open, reference) { // one that contains itself ends with its type
			part = part.without("properties", "required", "items", "$ref").without(combinators...)
		}
		r.open = append(r.open, reference)
		whole = absorb(whole.without("$ref"), r.merged(part, keywords...), true)
	}
	for _, keyword := range keywords {
		for _, part := range schema.get(keyword).Array() {
			depth := len(r.open)
			whole = absorb(whole, r.merged(objectOf(part), keywords...), keyword == "allOf")
			r.open = r.open[:depth]
		}
	}
	return whole
}

// target follows a JSON pointer, which is the fragment of a URL. It does not know anchors.
func (r *rewriter) target(reference string) gjson.Result {
	if unescaped, err := url.PathUnescape(reference); err == nil {
		reference = unescaped
	}
	keys := strings.Split(reference, "/")
	if keys[0] != "#" {
		return gjson.Result{}
	}
	target := r.root
	for _, key := range keys[1:] {
		target = target.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(key)))
	}
	return target
}

// absorb adds a part's properties to a schema and, if the part always holds, its other keywords too.
func absorb(whole, part object, holds bool) object {
	for _, m := range part {
		switch {
		case m.key == "properties":
			properties := objectOf(whole.get(m.key))
			for _, property := range objectOf(gjson.Parse(m.value)) {
				if known := properties.get(property.key).Raw; known != "" && known != property.value {
					keyword := "anyOf"
					if holds {
						keyword = "allOf"
					}
					property.value = object{{keyword, list([]string{known, property.value})}}.String()
				}
				properties.set(property.key, property.value)
			}
			whole.set(m.key, properties.String())
		case !holds:
		case m.key == "required":
			var names []string
			for _, name := range slices.Concat(whole.get(m.key).Array(), part.get(m.key).Array()) {
				if !slices.Contains(names, name.Raw) {
					names = append(names, name.Raw)
				}
			}
			whole.set(m.key, list(names))
		case whole.index(m.key) < 0:
			whole.set(m.key, m.value)
		}
	}
	return whole
}

// rewrite gives every array its items, at any depth.
func (r *rewriter) rewrite(schema object) object {
	if r.plain {
		defer func(depth int) { r.open = r.open[:depth] }(len(r.open))
		schema = plainKeywords(r.merged(schema, "allOf", "then", "else"))
	}
	for i, m := range schema {
		switch value := gjson.Parse(m.value); m.key {
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			named := objectOf(value)
			for j := range named {
				named[j].value = r.inner(gjson.Parse(named[j].value))
			}
			schema[i].value = named.String()
		case "items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contains":
			schema[i].value = r.inner(value)
		}
	}
	if strings.Contains(schema.get("type").Raw, `"array"`) && !schema.get("items").IsObject() {
		items := "{}"
		if tuple := schema.get("items"); tuple.IsArray() && len(tuple.Array()) > 0 {
			items = object{{"anyOf", tuple.Raw}}.String()
		}
		schema.set("items", items)
	}
	if r.plain && schema.get("items").Raw == "{}" {
		schema.set("items", `{"type":"string"}`) // Gemini takes empty items for missing ones
	}
	return schema
}

// inner rewrites a schema, or a list of them.
func (r *rewriter) inner(value gjson.Result) string {
	if value.IsArray() {
		var schemas []string
		for _, schema := range value.Array() {
			if !r.plain || schema.Get("type").Str != "null" {
				schemas = append(schemas, r.inner(schema))
			}
		}
		return list(schemas)
	}
	if !value.IsObject() && !r.plain {
		return value.Raw
	}
	return r.rewrite(objectOf(value)).String()
}

func plainKeywords(schema object) object {
	var plain object
	for _, m := range schema {
		switch value := gjson.Parse(m.value); m.key {
		case "description", "properties", "items", "anyOf":
			plain.set(m.key, m.value)
		case "oneOf":
			plain.set("anyOf", m.value)
		case "type":
			if name := firstType(value); name != "" {
				plain.set(m.key, name)
			}
		case "enum", "const":
			values := value.Array()
			if len(values) > 0 && !slices.ContainsFunc(values, func(v gjson.Result) bool { return v.Type != gjson.String }) {
				plain.set("type", `"string"`)
				plain.set("enum", raws(values))
			}
		case "required":
			properties := objectOf(schema.get("properties"))
			plain.set(m.key, raws(slices.DeleteFunc(value.Array(), func(name gjson.Result) bool { return properties.index(name.Str) < 0 })))
		}
	}
	if tuple := schema.get("prefixItems"); tuple.IsArray() && !plain.get("items").IsObject() {
		plain.set("items", tuple.Raw)
	}
	return plain
}

func raws(values []gjson.Result) string {
	elements := make([]string, len(values))
	for i, value := range values {
		elements[i] = value.Raw
	}
	return list(elements)
}

// firstType returns, as JSON, the first of a type's names that is not null.
func firstType(names gjson.Result) string {
	for _, name := range names.Array() {
		if name.Str != "null" {
			return name.Raw
		}
	}
	return ""
}

// bare keeps the arguments' names, and the types of those that hold one value.
func bare(schema object) object {
	properties := objectOf(schema.get("properties"))
	for i := range properties {
		name := firstType(gjson.Get(properties[i].value, "type"))
		if !slices.Contains([]string{`"boolean"`, `"integer"`, `"number"`}, name) {
			name = ""
		}
		properties[i].value = object{{"type", cmp.Or(name, `"string"`)}}.String()
	}
	return object{{"type", `"object"`}, {"properties", properties.String()}}
}
