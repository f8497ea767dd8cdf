package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// documents NAME...: copies sample documents into the project.
func documentsCommand(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join("..", "..", "internal", "format", "document", "testdata", name))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o600))
	}
}
