package lsp

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"tend/internal/files/workspace"
)

// absolutePath finds a path of two names or more, after what can stand before one.
var absolutePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'(\[<` + "`" + `])(?:file://)?((?:/|[A-Za-z]:\\)[^\s"'()<>:,/\\` + "`" + `]+[/\\][^\s"'()<>:,` + "`" + `]+)`)
})

var quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^'\n]{4,}'|"[^"\n]{4,}"`) })

// withoutSecrets blanks the strings that a message quotes from private source
// files, as a type such as Literal['key'] does wherever the value is used.
func (s *Server) withoutSecrets(message string) string {
	if !strings.ContainsAny(message, `"'`) {
		return message
	}
	var sources []string
	for _, path := range s.private {
		if content, err := ReadText(path); err == nil {
			sources = append(sources, strings.NewReplacer("'", `"`, "`", `"`).Replace(string(content.Body)))
		}
	}
	for _, source := range sources {
		for from := 0; ; {
			span := quotation().FindStringIndex(message[from:])
			if span == nil {
				break
			}
			// One quotation may lie in another, and a long one is cut short.
			start, end := from+span[0]+1, from+span[1]-1
			if head := strings.TrimRight(message[start:end], ".…"); head != "" && strings.Contains(source, `"`+head) {
				message = message[:start] + "…" + message[end:]
			}
			from = start
		}
	}
	return message
}

// withoutPrivate prepares a server's message for a result. It quotes no private file,
// and its paths are relative in the project and cut to a name outside the roots.
func (s *Server) withoutPrivate(message string) string {
	message = s.withoutSecrets(message)
	root := s.files.Root + string(filepath.Separator)
	message = strings.NewReplacer(string(uriOf(s.files.Root))+"/", "", root, "").Replace(message)
	view := s.files.View()
	return absolutePath().ReplaceAllStringFunc(message, func(found string) string {
		parts := absolutePath().FindStringSubmatch(found)
		// What names no file, such as a route in a string, is the user's own text.
		if path, err := view.Locate(parts[2], workspace.Look); err == nil && (path.Info == nil || view.Check(path.Abs, workspace.Look) == nil) {
			return found
		}
		return parts[1] + "…/" + filepath.Base(parts[2])
	})
}

// readable reports whether tools may read a resolved path.
func (s *Server) readable(abs string) bool {
	return abs != "" && s.files.View().Check(abs, workspace.Read) == nil
}
