package integration

import (
	"testing"

	"tend/internal/client/dap"
)

func TestGoTypesAreShownOnceAndShort(t *testing.T) {
	for want, v := range map[string]dap.Variable{
		`f = *oven.Tray {Path: "a/b"}`: {Name: "f", Type: "*example.com/acme/oven.Tray", Value: `*oven.Tray {Path: "a/b"}`},
		`n: oven.Name = "a/b"`:         {Name: "n", Type: "example.com/acme/oven.Name", Value: `"a/b"`},
	} {
		if got := shownVariable(v, 200).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
