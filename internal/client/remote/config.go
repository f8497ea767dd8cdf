package remote

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

// maxIncludeDepth is OpenSSH's own limit.
const maxIncludeDepth = 16

// settings are what ssh_config files say about one host, by keyword in lower
// case. The parser is tend's own, as the libraries give up on a whole file at a
// Match that they do not know.
type settings struct {
	alias, home, localUser string
	values                 map[string][]string
	// skipped is set if a Match was passed over because it takes more than names to decide.
	skipped bool
}

// first returns the value that counts, which is the earliest.
func (s *settings) first(keyword string) string {
	if values := s.values[keyword]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// read adds a file's settings. Relative names of included files start from folder.
func (s *settings) read(file, folder string, depth int) error {
	raw, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var doc text.Doc
	if err == nil {
		doc, err = text.Decode(raw, "")
	}
	if err != nil {
		return fault.New(fault.Failed, "%s cannot be read (%v). The user must correct that.", file, err)
	}
	applies := true
	for i, line := range text.Lines(string(doc.Body)) {
		keyword, arguments, ok := splitLine(line)
		switch {
		case !ok:
			return fault.New(fault.Invalid, "%s, line %d: %s has no value, or a quote that is not closed. The user must correct that line.", file, i+1, keyword)
		case keyword == "host":
			applies = matches(arguments, s.alias)
		case keyword == "match":
			applies = s.meets(arguments)
		case keyword == "" || !applies:
		case keyword == "include":
			if err := s.include(arguments, folder, depth+1); err != nil {
				return err
			}
		case keyword == "identityfile" || keyword == "certificatefile" || s.values[keyword] == nil:
			s.values[keyword] = append(s.values[keyword], arguments...)
		}
	}
	return nil
}

func (s *settings) include(patterns []string, folder string, depth int) error {
	if depth > maxIncludeDepth {
		return fault.New(fault.Invalid, "the SSH configuration includes %s in a circle. The user must correct that.", patterns[0])
	}
	for _, pattern := range patterns {
		pattern = workspace.ExpandHome(s.home, pattern)
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(folder, pattern)
		}
		files, _ := filepath.Glob(pattern) // a bad pattern matches nothing
		for _, file := range files {
			if info, err := os.Stat(file); err != nil || info.IsDir() {
				continue
			}
			if err := s.read(file, folder, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

// splitLine reads "Keyword a b", "Keyword=a" or `Keyword "a b" # comment`.
func splitLine(line string) (keyword string, arguments []string, ok bool) {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return "", nil, true
	}
	end := strings.IndexAny(line+" ", " \t=")
	keyword, rest := strings.ToLower(line[:end]), strings.TrimLeft(line[end:], " \t=")
	if strings.HasSuffix(keyword, "command") { // its value is shell
		return keyword, []string{rest}, true
	}
	for ; rest != "" && rest[0] != '#'; rest = strings.TrimLeft(rest, " \t") {
		var word []byte
		var quote byte
		for ; rest != "" && (quote != 0 || rest[0] != ' ' && rest[0] != '\t'); rest = rest[1:] {
			switch c := rest[0]; {
			case c == '\\' && len(rest) > 1 && strings.IndexByte(`\"' `, rest[1]) >= 0:
				rest = rest[1:]
				word = append(word, rest[0])
			case c == quote:
				quote = 0
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			default:
				word = append(word, c)
			}
		}
		arguments = append(arguments, string(word))
		if quote != 0 {
			return keyword, nil, false
		}
	}
	return keyword, arguments, len(arguments) > 0
}

// matches reports whether a pattern fits the name, and no negated one does.
func matches(patterns []string, name string) (found bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(strings.ToLower(pattern), "!")
		if fits, _ := path.Match(pattern, strings.ToLower(name)); fits && negated {
			return false
		} else if fits {
			found = true
		}
	}
	return found
}

// meets decides a Match line. It runs no program, so one with exec never applies.
func (s *settings) meets(criteria []string) bool {
	subjects := map[string]string{"host": s.hostName(), "originalhost": s.alias, "user": s.user(), "localuser": s.localUser}
	undecided := false
	for i := 0; i < len(criteria); i++ {
		criterion, negated := strings.CutPrefix(strings.ToLower(criteria[i]), "!")
		criterion, patterns, joined := strings.Cut(criterion, "=")
		holds := criterion != "canonical"
		if !slices.Contains([]string{"all", "final", "canonical"}, criterion) {
			if !joined && i+1 < len(criteria) {
				i++
				patterns = criteria[i]
			}
			subject, known := subjects[criterion]
			if !known {
				undecided = true
				continue
			}
			holds = matches(strings.Split(patterns, ","), subject)
		}
		if holds == negated {
			return false
		}
	}
	s.skipped = s.skipped || undecided
	return !undecided
}
