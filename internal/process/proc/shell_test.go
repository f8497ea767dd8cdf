package proc

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tend/internal/testutil/needs"
)

func TestEachShellKeepsFolderTextAndStatus(t *testing.T) {
	shells := map[string]Shell{"system": SystemShell(), "pwsh": {"pwsh", PowerShell}}
	if runtime.GOOS == "windows" {
		shells["powershell"] = Shell{"powershell", WindowsPowerShell}
	}
	if SystemShell().Kind == Bash {
		shells["as Git's bash"] = Shell{"bash", GitBash}
	}
	for name, s := range shells {
		t.Run(name, func(t *testing.T) {
			needs.Program(t, s.Program)
			const folder = "it's ‘$a’ [1]"
			root := t.TempDir()
			if err := os.Mkdir(filepath.Join(root, folder), 0o700); err != nil {
				t.Fatal(err)
			}
			runner := NewRunner(Options{Dir: root, Env: os.Environ()})
			defer runner.Close()
			for name, c := range map[string]struct {
				script, output string
				status         int
			}{
				"folder":         {s.InFolder("./"+folder, "pwd # where"), folder, 0},
				"missing folder": {s.InFolder("./missing", "echo a; exit 0"), "missing", 1},
				"quotes":         {`echo 'a\\b "é"'` + "\nexit 3", `a\\b "é"`, 3},
				"known word":     {s.Lookup("echo"), "echo", 0},
				"unknown word":   {s.Lookup("nonesuch"), "nonesuch", 1},
				"program":        {"go nonesuch", "unknown command", 2},
			} {
				t.Run(name, func(t *testing.T) {
					var output strings.Builder
					status, err := runner.Run(t.Context(), Spec{Argv: s.Script(c.script)}, &output)
					if err != nil || status != c.status || !strings.Contains(output.String(), c.output) {
						t.Errorf("%s: exit %d, %v\n%s", c.script, status, err, &output)
					}
				})
			}
		})
	}
}

func TestOnlyPlainPowerShellIsKnownToTheRules(t *testing.T) {
	for script, opaque := range map[string]bool{
		`git commit -m "a b"; git status`: false,
		`git status \; rm a`:              true,
		`git status '’; rm a; ‘'`:         true,
		`git status "a\"; rm a; \""`:      true,
	} {
		if got := (Shell{Kind: PowerShell}).Parse(script).Opaque; got != opaque {
			t.Errorf("%s: opaque is %v", script, got)
		}
	}
}
