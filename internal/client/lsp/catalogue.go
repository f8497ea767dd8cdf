package lsp

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tend/internal/config"
	"tend/internal/process/proc"
)

// Kind is a language server that tend can start.
type Kind struct {
	Name string
	config.LanguageServer
	// Install says how to get the program.
	Install string

	// manifests are the files besides sources whose changes the server must hear of.
	manifests []string
	// indexes is set for a server that answers for the whole project, whatever is open.
	indexes bool
	// loadedLog is part of the message that the server logs once it has found the project's files.
	loadedLog string
	// reportsStatus is set for a server that says when it has loaded the project.
	reportsStatus bool
	// importsByCommand is set for a server that organises imports only by making the edit itself.
	importsByCommand bool
}

// table is free-form configuration for a server.
type table = map[string]any

func builtIn(root string) []*Kind {
	return []*Kind{{
		Name: "gopls", Install: "Install it with `go install golang.org/x/tools/gopls@latest`.",
		LanguageServer: config.LanguageServer{
			Command: []string{"gopls"}, Extensions: []string{".go"},
			Options: table{"pullDiagnostics": true, "symbolScope": "workspace", "symbolMatcher": "CaseInsensitive", "linksInHover": false},
		},
		manifests: []string{"go.mod", "go.sum", "go.work"}, indexes: true,
	}, {
		Name: "pyright", Install: "Install it with `npm install -g pyright` or `pip install pyright`.",
		LanguageServer: config.LanguageServer{
			Command: []string{"pyright-langserver", "--stdio"}, Extensions: []string{".py", ".pyi"},
			Settings: pythonSettings(root),
		},
		manifests: []string{"pyproject.toml", "pyrightconfig.json"}, loadedLog: " source file", importsByCommand: true,
	}, {
		Name: "typescript", Install: "Install it with `npm install -g typescript-language-server typescript@6`, or `npm install -g typescript@7`, which has its own.",
		LanguageServer: config.LanguageServer{
			Command:    typescriptCommand(root),
			Extensions: []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"},
			// The syntax server would answer for one file alone while the project loads.
			Options: table{"disableAutomaticTypingAcquisition": true, "tsserver": table{"useSyntaxServer": "never"}},
		},
		manifests: []string{"package.json", "tsconfig.json", "jsconfig.json"},
	}, {
		Name: "rust-analyzer", Install: "Install it with `rustup component add rust-analyzer`.",
		LanguageServer: config.LanguageServer{Command: []string{"rust-analyzer"}, Extensions: []string{".rs"}},
		manifests:      []string{"Cargo.toml", "Cargo.lock"}, indexes: true, reportsStatus: true,
	}, {
		Name: "clangd", Install: "Install it with `apt install clangd` or `brew install llvm`.",
		LanguageServer: config.LanguageServer{
			// Its index would be kept in the project.
			Command:    []string{"clangd", "--log=error", "--background-index=false"},
			Extensions: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m", ".mm"},
		},
		manifests: []string{"compile_commands.json", "compile_flags.txt"},
	}}
}

// typescriptCommand chooses by release. From 7 on, the compiler is a language server
// itself, and lacks the tsserver that typescript-language-server needs.
func typescriptCommand(root string) []string {
	older := []string{"typescript-language-server", "--stdio"}
	_, missing := exec.LookPath(older[0])
	if _, err := os.Stat(filepath.Join(root, "node_modules/typescript/lib/tsserver.js")); err == nil && missing == nil {
		return older
	}
	// Without a compiler or its manifest, the release stays 0.
	compiler, _ := exec.LookPath("tsc")
	compiler, _ = filepath.EvalSymlinks(compiler)
	content, _ := os.ReadFile(filepath.Join(compiler, "../../package.json"))
	var manifest struct{ Name, Version string }
	_ = json.Unmarshal(content, &manifest)
	major, _, _ := strings.Cut(manifest.Version, ".")
	if release, _ := strconv.Atoi(major); release >= 7 && manifest.Name == "typescript" && filepath.IsAbs(compiler) {
		return []string{"tsc", "--lsp", "--stdio"}
	}
	return older
}

// pythonSettings names the project's virtual environment, without which no import of a package resolves.
func pythonSettings(root string) table {
	if python := proc.ProjectPython(root); python != "" {
		return table{"python": table{"pythonPath": python}}
	}
	return nil
}

// catalogue returns the configured servers and then the built-in ones. A
// setting with a built-in's name replaces the fields that it gives.
func catalogue(root string, configured map[string]config.LanguageServer) []*Kind {
	known := builtIn(root)
	var own []*Kind
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		given, kind := configured[name], &Kind{Name: name}
		if i := slices.IndexFunc(known, func(k *Kind) bool { return k.Name == name }); i >= 0 {
			kind, known = known[i], slices.Concat(known[:i], known[i+1:])
		}
		if given.Command != nil {
			kind.Command, kind.Install = given.Command, "Install it, or correct lsp.servers."+name+".command in the settings."
		}
		if given.Extensions != nil {
			kind.Extensions = given.Extensions
		}
		kind.Language = given.Language
		kind.Options, kind.Settings = merged(kind.Options, given.Options), merged(kind.Settings, given.Settings)
		own = append(own, kind)
	}
	return append(own, known...)
}

func merged(lower, upper table) table {
	all := table{}
	maps.Copy(all, lower)
	for key, value := range upper {
		if inner, ok := value.(table); ok {
			under, _ := lower[key].(table)
			value = merged(under, inner)
		}
		all[key] = value
	}
	return all
}

// Missing returns why the server cannot be started, and the remedy, or "".
func (k *Kind) Missing() string {
	if len(k.Command) == 0 {
		return "lsp.servers." + k.Name + " has no command. Give it one in the settings."
	}
	if _, err := exec.LookPath(k.Command[0]); err != nil {
		return k.Command[0] + " is not on PATH. " + k.Install
	}
	return ""
}

func (k *Kind) handles(path string) bool {
	extension := strings.TrimPrefix(filepath.Ext(path), ".")
	return extension != "" && slices.ContainsFunc(k.Extensions, func(known string) bool {
		return strings.EqualFold(strings.TrimLeft(known, "*."), extension)
	})
}

func (k *Kind) watches(path string) bool {
	return k.handles(path) || slices.Contains(k.manifests, filepath.Base(path))
}

// optionsFor returns the options for a project of these files. Without build
// flags, clangd takes a header for C++, and its functions for others than the C files'.
func (k *Kind) optionsFor(paths iter.Seq[string]) table {
	if k.Name != "clangd" {
		return k.Options
	}
	for path := range paths {
		if k.handles(path) && filepath.Ext(path) != ".c" && filepath.Ext(path) != ".h" {
			return k.Options
		}
	}
	return merged(table{"fallbackFlags": []string{"-xc"}}, k.Options)
}

func isHeader(path string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp", ".hxx"}, filepath.Ext(path))
}

// languageOf returns the protocol's name for a file's language.
func (k *Kind) languageOf(path string) string {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	return cmp.Or(k.Language, map[string]string{
		"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "cs": "csharp", "kt": "kotlin", "sh": "shellscript",
		"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact",
		"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact",
		"h": "cpp", "cc": "cpp", "cxx": "cpp", "hh": "cpp", "hpp": "cpp", "hxx": "cpp", "m": "objective-c", "mm": "objective-cpp",
	}[extension], extension)
}

// setting returns the part of the settings that a dotted name stands for.
func (k *Kind) setting(section string) any {
	var value any = k.Settings
	for name := range strings.FieldsFuncSeq(section, func(r rune) bool { return r == '.' }) {
		inner, _ := value.(table)
		value = inner[name]
	}
	return value
}
