package scripts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tend/internal/files/workspace"
)

// readOne takes the names and contents of files in turn.
func readOne(t *testing.T, folder string, files ...string) File {
	t.Helper()
	project, err := workspace.Open(workspace.Options{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(project.Root, file[0])
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found, err := Read(project.View(), filepath.Join(project.Root, folder), "")
	if err != nil || len(found) != 1 {
		t.Fatalf("%d files, %v", len(found), err)
	}
	return found[0]
}

const makefile = `# a: comment
URL ?= http://example.com:80
SRC := a.c \
  b: c
define HELP
usage: make
endef
include more.mk
.PHONY: all
%.o: %.c
	cc $<
all lint: build ## help: here
ifdef X
	@echo $$HOME \
	  $(URL)
endif
build: CFLAGS = -g
build:: ; -$(MAKE) extra
`

const justfile = `set shell := ["bash", "-c"]
text := '''
not: a recipe
'''
alias a := all
import 'more.just'

# a: comment
[group('x')]
@all url="http://example.com" *rest: (build "x:y")
    echo {{text}}

    just extra
[private]
build what:
    -cc
_hidden:
`

func TestScriptsAreFoundHoweverTheFileWasSaved(t *testing.T) {
	utf16, crlf := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(), strings.NewReplacer("\n", "\r\n")
	for _, c := range []struct{ file, content, names, commands string }{
		{"Makefile", makefile, "extra all lint build", "echo $HOME \\\n\t  $(URL)|make extra|rm x"},
		{"justfile", justfile, "extra all", "echo {{text}}|just extra|cc|rm x"},
		{"package.json", `{"scripts": {"//": "a note", "n": [1], "all": "yarn extra", "extra": "rm x", "postall": "ls"}}`, "all extra postall", "yarn extra|rm x|ls"},
	} {
		wide, _ := utf16.String(c.content)
		for _, content := range []string{c.content, "\uFEFF" + crlf.Replace(c.content), wide} {
			file := readOne(t, ".", c.file, content, "more.mk", "extra:\n\trm x\ninclude Makefile", "more.just", "extra:\n  rm x")
			_, commands := file.Expand("all", nil)
			if names, commands := strings.Join(file.Names(), " "), strings.Join(commands, "|"); names != c.names || commands != c.commands {
				t.Errorf("%s as %.20q has %q, and all runs %q", c.file, content, names, commands)
			}
		}
	}
}

func TestTheProjectsOwnPackageManagerIsUsed(t *testing.T) {
	for want, files := range map[string][]string{
		"npm run a -- 'b c'": {"yarn.lock", "", "web/package-lock.json", ""},
		"yarn run a 'b c'":   {"yarn.lock", ""},
		"pnpm run a 'b c'":   {"yarn.lock", "", "package.json", `{"packageManager": "pnpm@9.1.0"}`},
		"bun run a 'b c'":    {"web/bun.lock", ""},
	} {
		if got := readOne(t, "web", append(files, "web/package.json", `{"scripts": {"a": "true"}}`)...).Command("a", []string{"b c"}); got != want {
			t.Errorf("with %q: %s, want %s", files, got, want)
		}
	}
}

func TestScriptsCalledByAPatternAreShown(t *testing.T) {
	for _, body := range []string{"npm-run-all b:*", "run-p 'b:** -- -v'", "concurrently npm:b:*"} {
		file := readOne(t, ".", "package.json", `{"scripts": {"all": "`+body+`", "b:x": "rm x", "b:y": "rm y", "c": "rm z"}}`)
		if _, commands := file.Expand("all", nil); !slices.Equal(commands, []string{body, "rm x", "rm y"}) {
			t.Errorf("%s runs %q", body, commands)
		}
	}
}
