package tool

import (
	"strings"
	"testing"
)

func TestForeignArgumentsAsGeneratorsDescribeThem(t *testing.T) {
	schema, err := ParseSchema([]byte(`{
		"$defs": {"Node": {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}, "next": {"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]}}}},
		"type": ["object", "null"],
		"anyOf": [{"properties": {"ids": {"type": "array"}, "key": {"type": "integer"}}}, {"properties": {"key": {"type": "string"}}}],
		"properties": {
			"node": {"$ref": "#/$defs/Node"},
			"limit": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
			"either": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
			"tags": {"type": ["array", "null"], "items": {"type": ["string", "null"]}},
			"fields": {"type": "object"},
			"id": {"type": "integer"}
		}}`))
	if err != nil {
		t.Fatal(err)
	}
	foreign := Foreign[struct{}](Spec{Name: "foreign"}, "test", func() Schema { return schema }, nil)
	for given, want := range map[string]string{
		`{"ids":"[1]","key":"5"}`:            `{"ids":[1],"key":"5"}`,
		`{"limit":"5"}`:                      `{"limit":5}`,
		`{"limit":null,"id":null}`:           `{"limit":null}`,
		`{"either":"5"}`:                     `{"either":"5"}`,
		`{"tags":"[\"1\",null]"}`:            `{"tags":["1",null]}`,
		`{"node":"{\"n\":1}"}`:               `{"node":{"n":1}}`,
		`{"node":{"n":1,"next":{"n":"2"}}}`:  `{"node":{"n":1,"next":{"n":2}}}`,
		`{"fields":{"assignee":null}}`:       `{"fields":{"assignee":null}}`,
		`{"id":"1234567890123456789"}`:       `{"id":1234567890123456789}`,
		`{"node":{"n":1,"next":{"n":"no"}}}`: `node.next.n must be of type integer`,
	} {
		clean, err := foreign.Validate(given)
		if string(clean) != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: got %s, %v; want %s", given, clean, err, want)
		}
	}
}
