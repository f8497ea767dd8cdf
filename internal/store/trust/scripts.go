package trust

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/volume"
	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

var (
	scriptEndings = strings.Fields(".sh .bash .zsh .fish .py .js .mjs .cjs .ts .mts .cts .rb .pl .php .lua .go .jar .dll .ps1 .bat .cmd .awk .jq")
	interpreters  = strings.Fields(". source python node deno bun ruby perl php lua pwsh")
)

// hook is a command that a file would run.
type hook struct{ event, matcher, command string }

// hooks returns every command that the content's files of hooks name, whether or not tend has its event.
func (c *Content) hooks() []hook {
	names := []string{config.HooksFile}
	if c.isShared() {
		names = []string{config.ClaudeSettingsFile, config.ClaudeLocalSettings}
	}
	var hooks []hook
	for _, name := range names {
		var file struct {
			Hooks map[string][]struct {
				Matcher string
				Hooks   []struct{ Command string }
			}
		}
		data, _ := config.ReadJSON(c, name) // whoever uses the file reports what is wrong with it
		_ = json.Unmarshal(data, &file)
		for _, event := range slices.Sorted(maps.Keys(file.Hooks)) {
			for _, group := range file.Hooks[event] {
				for _, entry := range group.Hooks {
					hooks = append(hooks, hook{event, group.Matcher, entry.Command})
				}
			}
		}
	}
	return slices.DeleteFunc(hooks, func(h hook) bool { return h.command == "" })
}

// readScripts notes the digest of each script of the project that a hook or a server names.
func (c *Content) readScripts() {
	for _, h := range c.hooks() {
		c.readScriptsOf(h.command, ".")
	}
	servers, _ := config.LoadServers(c.Servers()) // a broken file starts nothing
	for _, s := range servers {
		if s.Command != "" && !s.Disabled {
			s = s.Resolve(c.root, c.home, os.LookupEnv)
			c.readScriptsOf(commandLine(slices.Concat([]config.Word{config.Word(s.Command)}, s.Args)), cmp.Or(s.Cwd, "."))
		}
	}
}

func (c *Content) readScriptsOf(line, cwd string) {
	// Any folder on the line may be where a script is looked for, as after cd or --directory.
	folders := []string{c.locate(c.root, cwd)}
	for _, command := range shell.Parse(line).Commands {
		for _, word := range command.Words[1:] {
			folder := c.locate(folders[0], word.Text)
			if info, err := os.Stat(folder); err == nil && info.IsDir() {
				folders = append(folders, folder)
			}
		}
		for _, name := range scriptNames(command) {
			for _, folder := range folders {
				c.readScript(c.locate(folder, name))
			}
		}
	}
}

// scriptNames returns the words that may be code. Files of data are left out, as they change in use.
func scriptNames(command shell.Command) []string {
	names := []string{command.Words[0].Text}
	program := command.Program()
	wantsScript := shell.IsShell(program) || slices.Contains(interpreters, cmp.Or(strings.TrimRight(program, "0123456789."), program))
	for i, word := range command.Words[1:] {
		switch {
		case command.Words[i].Text == "-m":
			module := strings.ReplaceAll(word.Text, ".", "/")
			names = append(names, module+".py", module+"/__main__.py")
		case word.IsOption():
			continue
		case wantsScript, command.Words[i].Text == "run", slices.Contains(scriptEndings, filepath.Ext(word.Text)):
			names = append(names, word.Text)
		}
		wantsScript = false
	}
	return names
}

// locate takes a variable at the start of a path for the project root, which is what hooks use one for.
func (c *Content) locate(folder, name string) string {
	if rest, ok := strings.CutPrefix(name, "$/"); ok {
		return filepath.Join(c.root, rest)
	}
	name = workspace.ExpandHome(c.home, name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

func (c *Content) readScript(abs string) {
	if !workspace.Within(c.root, abs) {
		abs = workspace.Physical(abs)
	}
	info, err := os.Stat(abs)
	if err != nil || !info.Mode().IsRegular() || !workspace.Within(c.root, abs) || !c.isShared() && workspace.Within(c.dir, abs) {
		return
	}
	name := workspace.Name(c.root, abs)
	c.scripts[name] = "unreadable"
	file, err := volume.Open(workspace.Physical(abs))
	if err != nil {
		return
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(file, maxBytes)); err == nil {
		c.scripts[name] = hex.EncodeToString(hash.Sum(nil))
	}
}
