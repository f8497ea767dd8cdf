package tool

import (
	"context"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

type sampleInput struct {
	Path  string `json:"path" min:"1" jsonschema:"a file"`
	Limit int    `json:"limit,omitempty" min:"0"`
	Deep  bool   `json:"deep,omitempty"`
	Order string `json:"order,omitempty" enum:"up,down"`
	Items []struct {
		Name string `json:"name"`
	} `json:"items,omitempty" min:"1"`
}

func sampleTool() *Tool {
	return Reader(Spec{Name: "sample"}, func(context.Context, *Env, sampleInput) (Answer[struct{}], error) {
		return Answer[struct{}]{}, nil
	})
}

func TestArgumentsAreReadAsMeant(t *testing.T) {
	for given, want := range map[string]string{
		`{"path":"12","limit":"12","deep":"true"}`:    `{"deep":true,"limit":12,"path":"12"}`,
		`{"path":"a","limit":1e2}`:                    `{"limit":100,"path":"a"}`,
		`{"path":"a","limit":null,"order":""}`:        `{"path":"a"}`,
		`{"path":"a","limit":"","items":""}`:          `{"path":"a"}`,
		`{"path":"a","items":"[{\"name\":\"[1]\"}]"}`: `{"items":[{"name":"[1]"}],"path":"a"}`,
		`"{\"path\":\"a\"}"`:                          `{"path":"a"}`,
		`{"path":"\ud83d\ude42 \\ud83d"}`:             `{"path":"\ud83d\ude42 \\ud83d"}`,
	} {
		if got, err := sampleTool().Validate(given); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestBadArgumentsNameTheirCause(t *testing.T) {
	for given, want := range map[string]string{
		``:                                  "path is missing",
		`[]`:                                "must be of type object",
		`{"path":"a`:                        "cut off",
		`{"path":"a"}{"path":"b"}`:          "not valid JSON",
		"{\"path\":\"caf\xe9\"}":            "not UTF-8",
		`{"path":"a\ud83d!"}`:               "half of a character",
		`{"path":"\ude42"}`:                 "half of a character",
		`{"path":""}`:                       "path must not be empty",
		`{"path":1}`:                        "path must be of type string, not 1 (a file)",
		`{"Path":"a"}`:                      `unknown argument "Path". The arguments of sample are {path, limit?, deep?, order?, items?: [{name}]}`,
		`{"path":"a","limit":1.5}`:          "limit must be of type integer",
		`{"path":"a","limit":1e30}`:         "limit must be of type integer",
		`{"path":"a","limit":-1}`:           "limit must be at least 0",
		`{"path":"a","deep":"yes"}`:         "deep must be of type boolean",
		`{"path":"a","order":"left"}`:       "order must be one of [up down]",
		`{"path":"a","name":"b"}`:           `unknown argument "name": it goes inside a list, as in "items": [{"name": ...}]`,
		`{"path":"a","items":[]}`:           "items needs at least 1 item",
		`{"path":"a","items":[{"nam":""}]}`: `unknown argument "items[0].nam"`,
	} {
		if _, err := sampleTool().Validate(given); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
}
