// Package config finds tend's folders and reads the user's settings.
package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tend/internal/base/fault"
)

// Settings is the content of config.toml.
type Settings struct {
	Choice
	ContextWindow int `toml:"context_window"`
	MaxSteps      int `toml:"max_steps"`
	Requests
	// Approve is the mode in which the console starts. A project cannot set it.
	Approve string `toml:"approve"`
	// Notify is false if the console must not ring or change the window's title.
	Notify bool `toml:"notify"`
	// Vision is false for a model that must not be sent images.
	Vision bool   `toml:"vision"`
	Prices Prices `toml:"prices"`
	// Private adds to the patterns of private files.
	Private   []string  `toml:"private"`
	WebSearch WebSearch `toml:"web_search"`
	Undo      Undo      `toml:"undo"`
	Rules     Rules     `toml:"rules"`
	Sandbox   Sandbox   `toml:"sandbox"`
	LSP       LSP       `toml:"lsp"`
	Debug     Debug     `toml:"debug"`
}

// Prices are US dollars for a million tokens of a model whose prices tend does not know.
type Prices struct {
	Input      float64 `toml:"input"`
	Output     float64 `toml:"output"`
	CacheRead  float64 `toml:"cache_read"`
	CacheWrite float64 `toml:"cache_write"`
}

// Undo says what each project's undo store keeps.
type Undo struct {
	MaxSizeMB  int `toml:"max_size_mb"`
	MaxAgeDays int `toml:"max_age_days"`
	// Watch follows commands by their system calls, where the system can. Without it, the project is scanned.
	Watch bool `toml:"watch"`
	// Skip are paths and glob patterns that need no saving from commands.
	Skip []string `toml:"skip"`
}

func defaults() Settings {
	return Settings{MaxSteps: 200, Notify: true, Vision: true, Undo: Undo{MaxSizeMB: 5120, MaxAgeDays: 30, Watch: true}, LSP: LSP{Timeout: 120, Wait: 5}}
}

// Load reads a settings file over the defaults. A missing file is no error.
func Load(path string) (Settings, error) {
	settings := defaults()
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	} else if err != nil {
		return Settings{}, fault.New(fault.Failed, "the settings cannot be read: %v. Check that path, and that TEND_HOME, if set, is a folder.", err)
	} else if !info.Mode().IsRegular() {
		return Settings{}, fault.New(fault.Unsupported, "%s is not a regular file. Replace or remove it.", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Settings{}, err
	}
	defer file.Close()
	return decode(path, file, settings)
}

// decode reads a file over the settings that are there already.
func decode(path string, file io.Reader, settings Settings) (Settings, error) {
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	if err := toml.NewDecoder(text).DisallowUnknownFields().Decode(&settings); err != nil {
		return Settings{}, explain(path, err)
	}
	for _, bound := range []struct {
		name               string
		value, least, most int
	}{
		{"context_window", settings.ContextWindow, 0, 1 << 30},
		{"max_output_tokens", settings.MaxOutputTokens, 0, 1 << 30},
		{"idle_timeout", settings.IdleTimeout, 0, 1 << 30},
		{"max_steps", settings.MaxSteps, 1, 1 << 30},
		{"undo.max_size_mb", settings.Undo.MaxSizeMB, 1, 1 << 30},
		{"undo.max_age_days", settings.Undo.MaxAgeDays, 1, 36500},
		{"lsp.timeout", settings.LSP.Timeout, 1, 3600},
		{"lsp.wait", settings.LSP.Wait, 0, 3600},
	} {
		if bound.value < bound.least || bound.value > bound.most {
			return Settings{}, fault.New(fault.Invalid, "%s: %s is %d. Set it between %d and %d.", path, bound.name, bound.value, bound.least, bound.most)
		}
	}
	if !slices.Contains([]string{"", "ask", "edits", "undoable", "all"}, settings.Approve) {
		return Settings{}, fault.New(fault.Invalid, "%s: approve is %q. Set it to ask, edits, undoable or all.", path, settings.Approve)
	}
	if err := settings.validate(path); err != nil {
		return Settings{}, err
	}
	for _, price := range []float64{settings.Prices.Input, settings.Prices.Output, settings.Prices.CacheRead, settings.Prices.CacheWrite} {
		if sane := price >= 0 && price < 1e6; !sane {
			return Settings{}, fault.New(fault.Invalid, "%s: one of the prices is %v. Give each in US dollars for a million tokens, such as 2.5.", path, price)
		}
	}
	return settings, nil
}

func explain(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fault.New(fault.Invalid, "%s, line %d: unknown setting %q. Remove it, or use one of: %s.",
			path, line, strings.Join(unknown.Errors[0].Key(), "."), strings.Join(keys(reflect.TypeFor[Settings](), ""), ", "))
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := broken.Position()
		return fault.New(fault.Invalid, "%s, line %d: %v. Correct that line; text goes in straight double quotes, and numbers in none.", path, line, broken)
	}
	return fault.New(fault.Invalid, "%s: %v. Correct or remove that file.", path, err)
}

func keys(table reflect.Type, prefix string) []string {
	var names []string
	for _, field := range reflect.VisibleFields(table) {
		if name := prefix + field.Tag.Get("toml"); !field.Anonymous && field.Type.Kind() == reflect.Struct {
			names = append(names, keys(field.Type, name+".")...)
		} else if !field.Anonymous {
			names = append(names, name)
		}
	}
	return names
}
