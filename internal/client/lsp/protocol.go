package lsp

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"

	"tend/internal/files/workspace"
)

// Position counts lines and UTF-16 code units, both from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Character, other.Character))
}

// Range is the text from Start up to End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// uri names a file to a server.
type uri string

func uriOf(abs string) uri {
	return uri(workspace.FileURL(abs).String())
}

// path returns the file with its links resolved, or "" for what is no local file.
func (u uri) path() string {
	parsed, err := url.Parse(string(u))
	if err != nil {
		return ""
	}
	path := workspace.PathOfURL(parsed)
	if !filepath.IsAbs(path) {
		return ""
	}
	return workspace.Physical(filepath.Clean(path))
}

type document struct {
	URI        uri    `json:"uri"`
	Version    int    `json:"version,omitempty"`
	LanguageID string `json:"languageId,omitempty"`
	// Text is a pointer because an empty file's must be sent.
	Text *string `json:"text,omitempty"`
}

type documentParams struct {
	Document document `json:"textDocument"`
}

func about(path string) documentParams { return documentParams{document{URI: uriOf(path)}} }

type positionParams struct {
	documentParams
	Position Position `json:"position"`
}

// location is a Location or a LocationLink.
type location struct {
	URI         uri   `json:"uri"`
	Range       Range `json:"range"`
	TargetURI   uri   `json:"targetUri"`
	TargetRange Range `json:"targetSelectionRange"`
}

// oneOrMany is a list that a server may give as its only element.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.Unmarshal(data, &(*list)[0])
}

// markup is text that a server may give bare or as an object's value.
type markup string

func (m *markup) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(m))
	}
	var wrapped struct{ Value string }
	err := json.Unmarshal(data, &wrapped)
	*m = markup(wrapped.Value)
	return err
}

// clientCapabilities leaves out workspace/applyEdit: a server proposes edits and never makes them.
const clientCapabilities = `{
	"general": {"positionEncodings": ["utf-16"]},
	"window": {"workDoneProgress": true},
	"experimental": {"serverStatusNotification": true},
	"workspace": {
		"configuration": true,
		"workspaceFolders": true,
		"didChangeWatchedFiles": {"dynamicRegistration": true},
		"symbol": {"symbolKind": ` + everySymbolKind + `},
		"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename", "delete"], "failureHandling": "transactional"}
	},
	"textDocument": {
		"synchronization": {"didSave": true},
		"publishDiagnostics": {"versionSupport": true, "dataSupport": true},
		"diagnostic": {"dynamicRegistration": true},
		"hover": {"contentFormat": ["plaintext", "markdown"]},
		"definition": {"linkSupport": true},
		"implementation": {"linkSupport": true},
		"references": {},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": ` + everySymbolKind + `},
		"rename": {},
		"formatting": {},
		"codeAction": {
			"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor", "source"]}},
			"dataSupport": true,
			"resolveSupport": {"properties": ["edit"]}
		}
	}
}`

const everySymbolKind = `{"valueSet": [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26]}`
