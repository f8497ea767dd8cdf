package proc

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheShellIsGitsBashOrPowerShellAndNeverWSL(t *testing.T) {
	const builtIn = `Windows\System32\WindowsPowerShell\v1.0\powershell.exe`
	for want, installed := range map[Shell][]string{
		{builtIn, WindowsPowerShell}:                 nil,
		{`Seven\pwsh.exe`, PowerShell}:               {`Seven\pwsh.exe`, `Git\cmd\git.exe`},
		{`Git\bin\bash.exe`, GitBash}:                {`Seven\pwsh.exe`, `Git\cmd\git.exe`, `Git\bin\bash.exe`},
		{`Programs\Git\bin\bash.exe`, GitBash}:       {`Programs\Git\cmd\git.exe`, `Programs\Git\bin\bash.exe`},
		{`Local\Programs\Git\bin\bash.exe`, GitBash}: {`Local\Programs\Git\cmd\git.exe`, `Local\Programs\Git\bin\bash.exe`},
	} {
		top := t.TempDir()
		for _, name := range append(installed, builtIn, `Windows\System32\bash.exe`, `WindowsApps\bash.exe`) {
			path := filepath.Join(top, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o700)); err != nil {
				t.Fatal(err)
			}
		}
		t.Setenv("PATH", top+`\Windows\System32;`+top+`\WindowsApps;`+top+`\Seven;`+top+`\Git\cmd`)
		t.Setenv("SystemRoot", top+`\Windows`)
		t.Setenv("ProgramFiles", top+`\Programs`)
		t.Setenv("LocalAppData", top+`\Local`)
		want.Program = filepath.Join(top, want.Program)
		if got := findShell(); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
