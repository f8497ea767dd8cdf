package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Source is a folder of configuration: the user's, or a project's that is trusted. Names have slashes.
type Source interface {
	Path(name string) string
	// List returns the files directly in a folder.
	List(folder string) []string
	// Tree returns the files in a folder and in those below it.
	Tree(folder string) []string
	// File returns nil for a file that does not exist.
	File(name string) ([]byte, error)
	// Unchanged returns an error if nothing that the source names may be started any more.
	Unchanged() error
}

// Own is the user's own folder.
type Own string

// Path implements [Source].
func (o Own) Path(name string) string { return filepath.Join(string(o), filepath.FromSlash(name)) }

// List implements [Source].
func (o Own) List(folder string) []string {
	entries, _ := os.ReadDir(o.Path(folder)) // most people have no such folder
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names
}

// Tree implements [Source]. Links are followed, to a depth that ends a loop.
func (o Own) Tree(folder string) []string {
	const maxDepth = 5
	entries, _ := os.ReadDir(o.Path(folder)) // most people have no such folder
	var names []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if info, err := os.Stat(o.Path(name)); err != nil || !info.IsDir() {
			names = append(names, name)
		} else if strings.Count(name, "/") < maxDepth && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, o.Tree(name)...)
		}
	}
	return names
}

// File implements [Source].
func (o Own) File(name string) ([]byte, error) {
	const limit = 1 << 20
	if info, err := os.Stat(o.Path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return nil, fault.New(fault.Unsupported, "%s is not a regular file of at most 1 MiB. Correct or remove it.", o.Path(name))
	}
	return os.ReadFile(o.Path(name))
}

// Unchanged implements [Source].
func (Own) Unchanged() error { return nil }

// plain returns a file's text as UTF-8 without a mark.
func plain(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what is not text fails to parse next
	return decoded
}

// Each pattern matches strings too, so that nothing inside one is taken for its target.
var (
	comments       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|//.*|/\*(?s:.*?)\*/`) })
	trailingCommas = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|,\s*[\]}]`) })
)

// strictJSON returns JSON as editors let people write it, with comments and
// trailing commas, as strict JSON with the same lines.
func strictJSON(where string, data []byte) ([]byte, error) {
	data = plain(data)
	if json.Valid(data) {
		return data, nil
	}
	data = comments().ReplaceAllFunc(data, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return append([]byte(" "), bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n")))...)
	})
	data = trailingCommas().ReplaceAllFunc(data, func(match []byte) []byte { return bytes.TrimPrefix(match, []byte(",")) })
	if len(bytes.TrimSpace(data)) == 0 {
		return []byte("{}"), nil
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		line := text.LineAt(data, max(min(int(broken.Offset), len(data))-1, 0))
		return nil, fault.New(fault.Invalid, `%s, line %d: %v. Correct that line; names and text go in straight double quotes, and a backslash is written \\.`, where, line, broken)
	}
	return data, nil
}

// misfit words a value of the wrong type.
func misfit(err error) string {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err.Error()
	case wrong.Field == "":
		return "it must be an object, and is of type " + wrong.Value
	}
	return wrong.Field + " cannot be of type " + wrong.Value
}
