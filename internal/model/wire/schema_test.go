package wire

import (
	"testing"

	"tend/internal/model"
)

func TestPlainSchemasWriteReferencesOut(t *testing.T) {
	const (
		given = `{"type":"object","$defs":{"a.b":{"type":"object","properties":{"next":{"anyOf":[{"$ref":"#/$defs/a.b"},{"type":"null"}]}}}},"properties":{"node":{"$ref":"#/$defs/a.b"},"lost":{"$ref":"#/$defs/none"}}}`
		want  = `{"type":"object","properties":{"node":{"type":"object","properties":{"next":{"anyOf":[{"type":"object"}]}}},"lost":{}}}`
	)
	if got := acceptableTools([]model.Tool{{Schema: []byte(given)}}, PlainSchemas)[0].Schema; string(got) != want {
		t.Errorf("got %s", got)
	}
}
