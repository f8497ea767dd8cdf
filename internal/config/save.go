package config

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"tend/internal/base/ownfiles"
	"tend/internal/base/text"
)

// SaveChoice makes a model the default. All other lines of the file stay as they are.
func SaveChoice(path string, choice Choice) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // people keep their settings in a repository, and link to them
	}
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	doc, err := text.Decode(raw, "")
	if err != nil {
		return err
	}
	lines, err := toml.Marshal(struct {
		Provider string `toml:"provider,omitempty"`
		Model    string `toml:"model,omitempty"`
		BaseURL  string `toml:"base_url,omitempty"`
		API      string `toml:"api,omitempty"`
	}(choice))
	if err != nil {
		return err
	}
	body, at := withoutChoice(doc.Body)
	body = slices.Insert(body, at, []byte(text.WithEnding(string(lines), cmp.Or(text.Ending(doc.Body), text.LF)))...)
	if _, err := decode(path, bytes.NewReader(body), defaults()); err != nil {
		return err
	}
	return ownfiles.Write(path, bytes.NewReader(body))
}

// withoutChoice removes the lines that name a model, and returns where the first was.
func withoutChoice(body []byte) (rest []byte, at int) {
	var parser unstable.Parser
	kept := 0
	for parser.Reset(body); parser.NextExpression() && parser.Expression().Kind == unstable.KeyValue; {
		pair := parser.Expression()
		key := pair.Key()
		key.Next()
		if !slices.Contains([]string{"provider", "model", "base_url", "api"}, strings.ToLower(string(key.Node().Data))) {
			continue
		}
		start := text.LineStart(body, int(key.Node().Raw.Offset))
		if kept == 0 {
			at = start
		}
		rest = append(rest, body[kept:start]...)
		kept = text.LineEnd(body, int(pair.Value().Raw.Offset+pair.Value().Raw.Length)-1)
	}
	return append(rest, body[kept:]...), at
}
