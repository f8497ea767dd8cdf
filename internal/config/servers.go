package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
)

// ServersFile lists a source's MCP servers.
const ServersFile = "mcp.json"

// The ways to reach an MCP server.
const (
	Stdio = "stdio"
	HTTP  = "http"
	SSE   = "sse"
)

// Server is an MCP server, in the form that other hosts use too. Keys that
// only they know are ignored, so theirs for approving tools grant nothing.
type Server struct {
	Name   string `json:"-"`
	Source Source `json:"-"`
	// Problem says why the entry cannot be used.
	Problem error `json:"-"`

	Type     string          `json:"type"`
	Command  string          `json:"command"`
	Args     []Word          `json:"args"`
	Env      map[string]Word `json:"env"`
	Cwd      string          `json:"cwd"`
	URL      string          `json:"url"`
	Headers  map[string]Word `json:"headers"`
	OAuth    OAuth           `json:"oauth"`
	Timeout  float64         `json:"timeout"`
	Disabled bool            `json:"disabled"`
}

// OAuth names a client that was registered by hand, for a server that registers none itself.
type OAuth struct {
	ClientID     string   `json:"clientId"`
	ClientSecret string   `json:"clientSecret"`
	CallbackPort int      `json:"callbackPort"`
	Scopes       []string `json:"scopes"`
}

// Word is a string, for which people also write a number or a boolean.
type Word string

// UnmarshalJSON implements [json.Unmarshaler].
func (w *Word) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"[{n`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(w))
	}
	*w = Word(data)
	return nil
}

// LoadServers returns a source's servers, sorted by name. A bad entry has a Problem and spoils no other.
func LoadServers(source Source) ([]Server, error) {
	where := source.Path(ServersFile)
	data, err := source.File(ServersFile)
	if err != nil || data == nil {
		return nil, err
	}
	data, err = strictJSON(where, data)
	if err != nil {
		return nil, err
	}
	var file struct{ MCPServers, Servers map[string]json.RawMessage }
	var keys map[string]json.RawMessage
	if errors.Join(json.Unmarshal(data, &file), json.Unmarshal(data, &keys)) != nil || len(keys) > 0 && file.MCPServers == nil && file.Servers == nil {
		return nil, fault.New(fault.Invalid, `%s lists no servers. Write it as {"mcpServers": {"NAME": {"command": "…"}}}.`, where)
	}
	entries := map[string]json.RawMessage{}
	maps.Copy(entries, file.Servers)
	maps.Copy(entries, file.MCPServers)
	var servers []Server
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server := Server{Name: name, Source: source}
		if problem := server.decode(entries[name]); problem != "" {
			server.Problem = fault.New(fault.Unavailable, "%s, server %q: %s. Correct that entry.", where, name, problem)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func (s *Server) decode(entry json.RawMessage) (problem string) {
	// Other hosts' names for the same things.
	var other struct {
		ServerURL, HTTPURL string
		Enabled            *bool
	}
	if err := cmp.Or(json.Unmarshal(entry, s), json.Unmarshal(entry, &other)); err != nil {
		return misfit(err)
	}
	s.URL = cmp.Or(s.URL, other.ServerURL, other.HTTPURL)
	s.Disabled = s.Disabled || other.Enabled != nil && !*other.Enabled
	s.Type = strings.ToLower(s.Type)
	if path, _, _ := strings.Cut(s.URL, "?"); s.Type == "" && strings.HasSuffix(path, "/sse") {
		s.Type = SSE
	} else if strings.HasPrefix(s.Type, "streamable") || s.Type == "" && s.URL != "" {
		s.Type = HTTP
	}
	s.Type = cmp.Or(s.Type, Stdio)
	switch {
	case strings.TrimSpace(s.Name) == "":
		return "it needs a name"
	case s.Type != Stdio && s.Type != HTTP && s.Type != SSE:
		return fmt.Sprintf("its type is %q, and must be stdio, http or sse", s.Type)
	case (s.Command == "") == (s.URL == ""):
		return "it needs either a command or a url"
	case (s.Type == Stdio) != (s.Command != ""):
		return "its type is " + s.Type + ", but stdio goes with a command, and the others with a url"
	case s.Timeout < 0 || s.Timeout > float64(24*time.Hour/time.Millisecond):
		return "its timeout is negative or longer than a day"
	}
	return ""
}

// Limit returns how long one request may take. Some hosts count in milliseconds, which shows in the size.
func (s Server) Limit() time.Duration {
	const mostSeconds = 3600
	if s.Timeout > mostSeconds {
		return time.Duration(s.Timeout * float64(time.Millisecond))
	}
	return time.Duration(cmp.Or(s.Timeout, 120) * float64(time.Second))
}

// Resolve returns the server with its variables replaced, or with a Problem.
func (s Server) Resolve(root, home string, lookup func(string) (string, bool)) Server {
	if s.Problem != nil {
		return s
	}
	var missing string
	expand := func(given string) string {
		return expandVariables(given, func(name string) string {
			name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(name, "env:"), ":-")
			value, found := map[string]string{"workspaceFolder": root, "CLAUDE_PROJECT_DIR": root, "userHome": home}[name]
			if !found {
				value, found = lookup(name)
			}
			if !found && !hasFallback {
				missing = cmp.Or(missing, name)
			}
			return cmp.Or(value, fallback)
		})
	}
	expandPath := func(given string) string {
		if rest, ok := strings.CutPrefix(given, "~/"); ok {
			return filepath.Join(home, expand(rest))
		}
		return expand(given)
	}
	s.Command = expandPath(s.Command)
	s.Cwd = expandPath(s.Cwd)
	s.URL = expand(s.URL)
	s.OAuth.ClientID, s.OAuth.ClientSecret = expand(s.OAuth.ClientID), expand(s.OAuth.ClientSecret)
	s.Args = slices.Clone(s.Args)
	s.Env = maps.Clone(s.Env)
	s.Headers = maps.Clone(s.Headers)
	for i, arg := range s.Args {
		s.Args[i] = Word(expandPath(string(arg)))
	}
	for _, table := range []map[string]Word{s.Env, s.Headers} {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			table[key] = Word(expand(string(table[key])))
		}
	}
	address, err := url.Parse(s.URL)
	if missing != "" {
		s.Problem = fault.New(fault.Unavailable, "the server %q needs the variable %s, which is not set. Set it, or change %s.", s.Name, missing, s.Source.Path(ServersFile))
	} else if s.Type != Stdio && (err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https") {
		s.Problem = fault.New(fault.Unavailable, "%s, server %q: its url must start with https:// or http:// and name a host. Correct that entry.", s.Source.Path(ServersFile), s.Name)
	}
	return s
}

// expandVariables replaces each ${NAME}. A bare $ stays, as passwords and shell snippets have them.
func expandVariables(given string, value func(name string) string) string {
	before, rest, opened := strings.Cut(given, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return given
	}
	return before + value(name) + expandVariables(after, value)
}
