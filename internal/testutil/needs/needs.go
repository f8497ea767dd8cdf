// Package needs lets a test say which outside programs it drives. Without
// them it is skipped, unless TEND_TEST_PROGRAMS is "required", as in .ci/run.
package needs

import (
	"os"
	"os/exec"
)

// Test is the part of testing.TB that this package uses.
type Test interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Program returns the path of a program on PATH, or ends the test.
func Program(t Test, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing ends a test that cannot run without something.
func Missing(t Test, what string) {
	if os.Getenv("TEND_TEST_PROGRAMS") == "required" {
		t.Fatal(what + " is not installed; .ci/programs should install it")
	}
	t.Skip(what + " is not installed; `. .ci/programs` installs it")
}
