package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"tend/internal/base/text"
)

// Template is a custom command or a skill: Markdown, perhaps after front matter.
type Template struct {
	Description, ArgumentHint string
	// PersonOnly keeps it from the model's list.
	PersonOnly bool
	Body       string
}

// ParseTemplate reads each key of the front matter by itself, as that of published files is often not YAML as a whole.
func ParseTemplate(data []byte) (Template, error) {
	content := strings.ReplaceAll(text.Valid(string(plain(data))), "\r\n", "\n")
	lines := strings.Split(content, "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || !isFence(lines[start]) {
		return Template{Body: strings.TrimSpace(content)}, nil
	}
	length := slices.IndexFunc(lines[start+1:], isFence)
	if length < 0 {
		return Template{}, fmt.Errorf("line %d: its front matter has no end. Close it with a line `---`", start+1)
	}
	end := start + 1 + length
	t := Template{Body: strings.TrimSpace(strings.Join(lines[end+1:], "\n"))}
	for i := start + 1; i < end; i++ {
		key, first, _ := strings.Cut(lines[i], ":")
		value, err := frontValue(first, lines[i+1:end])
		switch key {
		case "description":
			if err != nil {
				return Template{}, fmt.Errorf("line %d: %w", i+1, err)
			}
			t.Description = text.OneLine(value)
		case "argument-hint":
			t.ArgumentHint = text.OneLine(cmp.Or(value, first))
		case "disable-model-invocation":
			t.PersonOnly = value == "true"
		}
	}
	return t, nil
}

// frontValue returns the text that starts after a key's colon and goes on in the indented lines below.
func frontValue(written string, below []string) (string, error) {
	for _, line := range below {
		if line != "" && line[0] != ' ' && line[0] != '\t' {
			break
		}
		written += "\n" + line
	}
	var entry struct{ Value string }
	if yaml.Unmarshal([]byte("value: "+written), &entry) == nil {
		return entry.Value, nil
	}
	written = strings.TrimSpace(written)
	if strings.IndexAny(written, `"'[{`) == 0 {
		return "", errors.New("its description is not text in YAML. Put all of it in quotes")
	}
	return written, nil
}

var (
	placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$ARGUMENTS(?:\[[0-8]\]|\b)|\$[1-9](?:[.,]\d|\b)`) })
	typedWords   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`) })
)

// Fill returns the body with what was typed for $ARGUMENTS, its words for $ARGUMENTS[0] on and, if
// numbered is set, for $1 to $9. Without a place for it, what was typed follows the body.
func (t Template) Fill(typed string, numbered bool) string {
	words := typedWords().FindAllStringSubmatch(typed, 9)
	placed := false
	filled := placeholders().ReplaceAllStringFunc(t.Body, func(name string) string {
		index, named := strings.CutPrefix(name, "$ARGUMENTS")
		if isPrice := len(name) > len("$1"); !named && (!numbered || isPrice) {
			return name
		}
		placed = true
		if index == "" {
			return typed
		}
		i := int(index[1] - '0')
		if !named {
			i--
		}
		if i < len(words) {
			return cmp.Or(words[i][1:]...)
		}
		return ""
	})
	if !placed && typed != "" {
		filled += "\n\n" + typed
	}
	return filled
}
