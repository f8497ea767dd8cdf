package tool

import (
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"tend/internal/model"
)

func TestOnlyPlainSpellingsOfArgumentsAreMended(t *testing.T) {
	type input struct {
		Path  string `json:"path"`
		Edits []struct {
			Old string `json:"old_string"`
		} `json:"edits"`
	}
	schema, err := jsonschema.For[input](nil)
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		`{"filePath":"a","old_str":"x"}`:           `{"edits":[{"old_string":"x"}],"path":"a"}`,
		`{"path":"a","edits":[{"oldText":"x"}]}`:   `{"edits":[{"old_string":"x"}],"path":"a"}`,
		`{"path":"a","file_path":"b"}`:             "",
		`{"path":"a","old_string":"x","colour":1}`: "",
		`{"edits":[],"old_string":"x"}`:            "",
		`{"file_path":"a`:                          "",
		`null`:                                     "",
	} {
		if want == "" {
			want = given
		}
		if got := string(respelt(schema, []byte(given))); got != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestANamespaceBeforeAToolsNameIsDropped(t *testing.T) {
	toolset := NewToolset([]*Tool{Foreign[struct{}](Spec{Name: "order"}, "test", nil, nil)}, nil, false)
	for _, name := range []string{"functions.order", "default_api.order", "default_api:order"} {
		if got := toolset.AsMeant(model.Call{Name: name}).Name; got != "order" {
			t.Errorf("%s became %s", name, got)
		}
	}
}
