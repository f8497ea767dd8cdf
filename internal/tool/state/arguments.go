package state

import (
	"encoding/json"
	"slices"
	"strings"

	"tend/internal/base/fault"
)

// argument says whether an optional argument was given.
type argument struct {
	name  string
	given bool
}

// takesOnly refuses what an action would otherwise ignore, as the caller meant something by it.
func takesOnly(action string, arguments []argument, allowed ...string) error {
	for _, a := range arguments {
		if a.given && !slices.Contains(allowed, a.name) {
			return fault.New(fault.Invalid, "%s does not take %s. It takes: %s.", action, a.name, strings.Join(allowed, ", "))
		}
	}
	return nil
}

// subjectOf words the line that announces a call, whose arguments are not checked yet.
func subjectOf[In any](word func(In) string) func(string) string {
	return func(arguments string) string {
		var in In
		_ = json.Unmarshal([]byte(arguments), &in) // what does not fit is left out
		return word(in)
	}
}
