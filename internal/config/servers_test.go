package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func serversIn(t *testing.T, content string) ([]Server, error) {
	t.Helper()
	folder := Own(t.TempDir())
	if err := os.WriteFile(folder.Path(ServersFile), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadServers(folder)
}

func TestServersAsPeopleWriteThem(t *testing.T) {
	const clean = `{"mcpServers": {"a": {"url": "https://h/x//y", "headers": {"K": "1", "L": "/* , ] \" */"}}}}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean": clean, "a mark": "\uFEFF" + clean, "UTF-16": wide,
		"comments and commas": "// it's \"mine\r\n" + strings.Replace(clean, "}}}}", "}, /* a\n */ }, // b\r\n},}", 1),
		"a number":            strings.Replace(clean, `"1"`, "1", 1),
		"servers":             strings.Replace(clean, `"mcpServers"`, `"inputs": [], "servers"`, 1),
		"serverUrl":           strings.Replace(clean, `"url"`, `"serverUrl"`, 1),
		"a type":              strings.Replace(clean, `"url"`, `"type": "streamableHttp", "alwaysAllow": ["x"], "url"`, 1),
	} {
		servers, err := serversIn(t, content)
		if err != nil || len(servers) != 1 {
			t.Fatalf("%s: %v, %v", name, servers, err)
		}
		want := Server{Name: "a", Source: servers[0].Source, Type: HTTP, URL: "https://h/x//y", Headers: map[string]Word{"K": "1", "L": `/* , ] " */`}}
		if !reflect.DeepEqual(servers[0], want) {
			t.Errorf("%s: got %+v", name, servers[0])
		}
	}
}

func TestBadServersNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"{\n/* a\n*/ “mcpServers”: {}}": "line 3",
		`{"a": {"command": "x"}}`:       "lists no servers",
		`[]`:                            "lists no servers",
		`{"mcpServers": {"a": "x"}}`:    "must be an object",
		`{"mcpServers": {"a": {}}}`:     "either a command or a url",
		`{"mcpServers": {"a": {"type": "ws", "url": "ws://h"}}}`: "must be stdio, http or sse",
		`{"mcpServers": {"a": {"url": "h/mcp"}}}`:                "must start with https://",
		`{"mcpServers": {"a": {"url": "https://${HOST}"}}}`:      "needs the variable HOST",
	} {
		servers, err := serversIn(t, content)
		if err == nil {
			err = servers[0].Resolve("", "", func(string) (string, bool) { return "", false }).Problem
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestServerVariables(t *testing.T) {
	given := Server{Type: Stdio, Command: "~/bin/x", Timeout: 5000, Args: []Word{"${A}${env:A}", "${B:-b}", "${workspaceFolder}/x", "$A ${"}}
	got := given.Resolve("/root", "/home", func(name string) (string, bool) { return map[string]string{"A": "${B}"}[name], name == "A" })
	if want := []Word{"${B}${B}", "b", "/root/x", "$A ${"}; got.Problem != nil || got.Command != filepath.Join("/home", "bin", "x") || !reflect.DeepEqual(got.Args, want) || got.Limit() != 5*time.Second {
		t.Errorf("got %+v", got)
	}
}

func TestTheOlderTransportIsKnownByItsAddress(t *testing.T) {
	servers, err := serversIn(t, `{"mcpServers": {"a": {"url": "https://h/sse?k=1"}, "b": {"url": "https://h/sse", "type": "http"}}}`)
	if err != nil || servers[0].Type != SSE || servers[1].Type != HTTP {
		t.Errorf("got %+v, %v", servers, err)
	}
}

func TestTimeoutsInEitherUnit(t *testing.T) {
	for given, want := range map[float64]string{0: "2m0s", 60: "1m0s", 1800: "30m0s", 3600: "1h0m0s", 5000: "5s", 600000: "10m0s"} {
		if got := (Server{Timeout: given}).Limit().String(); got != want {
			t.Errorf("%v: got %s, want %s", given, got, want)
		}
	}
}
