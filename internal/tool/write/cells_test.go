package write_test

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tend/internal/files/change"
	"tend/internal/testutil/needs"
)

// writeOut plans a write in a folder whose file has been read, and carries it out.
func writeOut(t *testing.T, root, path, content string) change.Plan {
	name, _, _ := strings.Cut(path, ":")
	files := tree{}
	if old, err := os.ReadFile(filepath.Join(root, name)); err == nil {
		files[name] = string(old)
	}
	p := newProject(t, root, files)
	plan, err := p.plan(t, "write", `{"path":`+quoted(path)+`,"content":`+quoted(content)+`}`)
	must(t, err)
	p.after(files, plan).writeTo(t, root)
	return plan
}

func TestThePreviewOfCellsHasOldAndNew(t *testing.T) {
	root := t.TempDir()
	writeOut(t, root, "b.xlsx", "a,b\n007,$2.50\n")
	part := writeOut(t, root, "b.xlsx:A2:B2", "=1+1,3").Parts[0]
	if got, want := string(part.Before)+string(part.After), "A2: 007\nB2: 2.5 (shown as $2.50)\nA2: =1+1\nB2: 3 (shown as $3.00)\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOtherProgramsOpenWhatIsWritten(t *testing.T) {
	const python = "/usr/bin/python3"
	soffice, root := needs.Program(t, "soffice"), t.TempDir()
	if exec.Command(python, "-c", "import docx, openpyxl").Run() != nil {
		needs.Missing(t, "python-docx or openpyxl")
	}
	judge, err := filepath.Abs("testdata/judge.py")
	must(t, err)
	run := func(program string, arguments ...string) {
		command := exec.CommandContext(t.Context(), program, arguments...)
		command.Dir, command.Env = root, append(os.Environ(), "HOME="+root)
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	run(python, judge, "make")
	writeOut(t, root, "changed.xlsx:sheet=Q1:B2:C2", "10,2024-02-29")
	writeOut(t, root, "changed.xlsx:sheet=Q1:append", "tar,5")
	writeOut(t, root, "new.xlsx", "code,note,price,due,card\n007,=1+1,2.50,2024-02-29,12345678901234567890\n")
	writeOut(t, root, "letter.docx", "# Minutes\n\nTo **Oak & Elm**, \\*see\\* [this](https://example.com/?a&b).\n\n3. first\n   - inner\n\n| a | b |\n|---|--:|\n| 1 | x\\|y |\n\n> said\n\n```\na < b\n```\n")
	run(python, judge, "check")
	run(soffice, "-env:UserInstallation=file://"+filepath.ToSlash(root)+"/profile", "--headless", "--convert-to", "html", "changed.xlsx", "new.xlsx", "letter.docx")
	for name, want := range map[string]string{
		"changed.html": "item price due 18 ",
		"new.html":     "007 =1+1 2.50 2024-02-29 12345678901234567890",
		"letter.html":  "Minutes To Oak & Elm , *see* this . first inner a b 1 x|y said a < b",
	} {
		page, err := os.ReadFile(filepath.Join(root, name))
		must(t, err)
		got := strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(page), " "))), " ")
		if !strings.Contains(got, want) {
			t.Errorf("LibreOffice shows %q, without %q", got, want)
		}
	}
}
