package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

// exchange is a call, as "NAME JSON", and what its result must have. A text
// that starts with ! is one that it must not have.
type exchange []string

// plans gives the model these calls to make, one after another.
func (p *trial) plans(all ...exchange) {
	for _, e := range all {
		name, arguments, _ := strings.Cut(e[0], " ")
		p.model.Add(modeltest.Calls(modeltest.ToolCall{Name: name, Arguments: arguments}))
	}
	p.model.Add(modeltest.Text("done"))
}

// exchanges runs one turn of these calls with everything allowed.
func (p *trial) exchanges(all ...exchange) {
	p.Helper()
	p.plans(all...)
	command := p.command("tend", append([]string{"run", "work"}, strings.Fields(everyFlag)...)...)
	if cache, err := exec.Command("go", "env", "GOCACHE").Output(); err == nil {
		command.Env = append(command.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOFLAGS=-trimpath")
	}
	out, err := command.CombinedOutput()
	results := p.model.Last().Results()
	if len(results) != len(all) {
		p.Fatalf("%v, with %d results of %d:\n%s", err, len(results), len(all), out)
	}
	for i, e := range all {
		for _, want := range e[1:] {
			if part, negated := strings.CutPrefix(want, "!"); strings.Contains(results[i], part) == negated {
				p.Errorf("%s gave\n%s\nwant %q", e[0], results[i], want)
			}
		}
	}
}

// leavesNothing runs work, and checks that the project is as before.
func (p *trial) leavesNothing(work func()) {
	p.Helper()
	before := p.tree()
	if work(); before.Diff(p.tree()) != "" {
		p.Errorf("the project changed:\n%s", before.Diff(p.tree()))
	}
}

// fails checks the start of a single call's failure.
func (p *trial) fails(name, arguments, flags, want string) {
	p.Helper()
	command := p.command("tend", append([]string{"tool", name, arguments}, strings.Fields(flags)...)...)
	if out, err := command.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
		p.Errorf("%s %s: %v, %s\nwant %q", name, arguments, err, out, want)
	}
}

const patientServers = "[lsp]\nwait = 100\n"

const cartSource = `package cart

type Cart struct{ Items []int }

type Totaler interface{ Total() int }

// Total adds up.
func (c *Cart) Total() int { return len(c.Items) }

func New() *Cart { return &Cart{} }
`

func newGoShop(t *testing.T) *trial {
	needs.Program(t, "gopls")
	return newTrial(t, "../tend/config.toml", patientServers,
		"go.mod", "module shop\n\ngo 1.24\n\nrequire far v0.0.0\n\nreplace far => ../outside\n",
		"../outside/go.mod", "module far\n\ngo 1.24\n", "../outside/far.go", "package far\n\nfunc Away() {} // elsewhere\n",
		"cart/cart.go", cartSource,
		"marked ö.go", "\ufeffpackage main; import \"shop/cart\"; var _ = cart.New().Total()\n",
		"main.go", "package main\r\n\r\nimport (\r\n\t\"far\"\r\n\t\"shop/cart\"\r\n)\r\n\r\nfunc main() {\r\n\tprintln(\"😀é\",   cart.New().Total())\n\tfar.Away()\r\n}\r\n")
}

func TestGoplsAnswers(t *testing.T) {
	p := newGoShop(t)
	p.leavesNothing(func() {
		p.exchanges(
			exchange{`lsp {"action": "definition", "path": "main.go", "symbol": "Total"}`, "cart/cart.go:8:16: func (c *Cart) Total() int"},
			exchange{`lsp {"action": "references", "path": "cart/cart.go", "symbol": "Cart.Total"}`, "main.go:9:29: println(", "marked ö.go:1:54:"},
			exchange{`lsp {"action": "references", "path": "cart/cart.go", "symbol": "Total"}`, "error[ambiguous]", "line: 5, 8."},
			exchange{`lsp {"action": "references", "path": "cart/cart.go", "symbol": "New", "line": 3}`, "error[no_match]", "do: 10."},
			exchange{`lsp {"action": "implementations", "path": "cart/cart.go", "symbol": "Totaler"}`, "cart/cart.go:3:6: type Cart"},
			exchange{`lsp {"action": "hover", "path": "main.go", "symbol": "Total", "line": 9}`, "Total() int", "Total adds up."},
			exchange{`lsp {"action": "definition", "path": "main.go", "symbol": "far.Away"}`, "1 result outside the roots withheld", "!elsewhere", "!far.go"},
			exchange{`lsp {"action": "symbols", "path": "cart/cart.go"}`, "3: struct Cart", "\n  3: field Items []int\n"},
			exchange{`lsp {"action": "symbols", "symbol": "New"}`, "cart/cart.go:10: function New"},
			exchange{`lsp {"action": "diagnostics"}`, "[no diagnostics; 3 files checked]"},
		)
	})
}

func TestAnEditReportsTheErrorsThatItCaused(t *testing.T) {
	newGoShop(t).exchanges(
		exchange{`edit {"path": "cart/cart.go", "edits": [{"old_string": "len(c.Items)", "new_string": "old"}]}`, "!gopls"},
		exchange{`lsp {"action": "diagnostics", "path": "cart"}`, "cart/cart.go:8:37: error: undefined: old"},
		exchange{`edit {"path": "cart/cart.go", "edits": [{"old_string": "// Total", "new_string": "//\n// Total"}]}`, "[gopls reports no new errors]"},
		exchange{`edit {"path": "cart/cart.go", "edits": [{"old_string": "New()", "new_string": "New(n int)"}]}`, "2 new errors", "main.go:9:27: not enough arguments", "!undefined"},
		exchange{`bash {"command": "printf 'package cart\\nfunc New() {}\\nvar fresh int = 0.5\\n' >cart/cart.go; rm marked*"}`, "[exit 0]"},
		exchange{`lsp {"action": "diagnostics"}`, "cart/cart.go:3:17: error", "(no value) used as value", "!not enough", "!marked"},
		exchange{`write {"path": "notes.txt", "content": "x"}`, "!gopls"},
	)
}

func TestGoplsEditsKeepBytesAndAreUndone(t *testing.T) {
	p := newGoShop(t)
	p.leavesNothing(func() {
		p.exchanges(
			exchange{`lsp_edit {"action": "rename", "path": "cart/cart.go", "symbol": "Cart.Total", "new_name": "Süm"}`, "+// Süm adds up.", "no new errors"},
			exchange{`lsp_edit {"action": "rename", "path": "cart/cart.go", "symbol": "New", "new_name": "Cart"}`, "error[failed]: gopls says: cart/cart.go:10", "conflicts"},
			exchange{`lsp_edit {"action": "format", "path": "main.go", "expected_sha256": "00000000"}`, "error[stale]"},
			exchange{`lsp_edit {"action": "format", "path": "main.go"}`, "done: edit main.go (+1 -1)"},
			exchange{`lsp_edit {"action": "organize_imports", "path": "main.go"}`, "nothing to change"},
			exchange{`lsp {"action": "code_actions", "path": "cart/cart.go", "line": 8, "symbol": "len(c.Items)"}`, "refactor.extract.variable: Extract variable"},
			exchange{`lsp_edit {"action": "code_action", "path": "cart/cart.go", "line": 8, "symbol": "len(c.Items)", "title": "extract variable"}`, ":= len(c.Items)"},
			exchange{`lsp_edit {"action": "rename", "path": "cart/cart.go", "symbol": "cart", "line": 1, "new_name": "bag"}`, "move cart/cart.go to bag/cart.go"},
		)
		p.holds("marked ö.go", "\ufeffpackage main; import \"shop/bag\"; var _ = bag.New().Süm()\n")
		p.holds("main.go", "package main\r\n\r\nimport (\r\n\t\"far\"\r\n\t\"shop/bag\"\r\n)\r\n\r\nfunc main() {\r\n\tprintln(\"😀é\", bag.New().Süm())\n\tfar.Away()\r\n}\r\n")
		p.tend("undo")
	})
}

func TestPyright(t *testing.T) {
	needs.Program(t, "pyright-langserver")
	wide := func(name string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("import cart\r\nprint('😀', cart." + name + "([]))\r\n")
		return encoded
	}
	p := newTrial(t, "../tend/config.toml", "private = ['keys.py']\n"+patientServers,
		"cart.py", "def total(prices: list[int]) -> int:\n    return sum(prices)\n",
		"wide.py", wide("total"), "latin.py", "# coding: latin-1\nimport cart\nprint('\xe9\xe9', cart.total([]))\n",
		"keys.py", "KEY = 'open sesame'\nwrong: int = 'hush'\n", "door.py", "from keys import KEY\ncopy = KEY\nnumber: int = KEY\n")
	p.exchanges(
		exchange{`lsp_edit {"action": "rename", "path": "cart.py", "symbol": "total", "new_name": "amount"}`, "wide.py#", "latin.py#"},
		exchange{`edit {"path": "cart.py", "edits": [{"old_string": "[int])", "new_string": "[int], tax: int)"}]}`, "2 new errors", `wide.py:2:12: Argument missing for parameter "tax"`},
		exchange{`lsp {"action": "diagnostics"}`, "door.py:3:15: error", "1 private file withheld", "!sesame", "!hush"},
		exchange{`lsp {"action": "hover", "path": "door.py", "symbol": "copy"}`, "(variable) copy", "!sesame"},
		exchange{`lsp {"action": "hover", "path": "door.py", "symbol": "KEY"}`, "error[private]"},
		exchange{`lsp {"action": "definition", "path": "door.py", "symbol": "KEY"}`, "[1 result in private files withheld]"},
		exchange{`lsp {"action": "symbols", "path": "keys.py"}`, "error[private]"},
		exchange{`lsp_edit {"action": "rename", "path": "door.py", "symbol": "KEY", "new_name": "K"}`, "error[private]"},
		exchange{`lsp_edit {"action": "format", "path": "cart.py"}`, "error[unsupported]: pyright cannot format"},
	)
	p.holds("wide.py", wide("amount"))
	p.holds("latin.py", "# coding: latin-1\nimport cart\nprint('\xe9\xe9', cart.amount([]))\n")
}

func TestLanguageServersPage(t *testing.T) {
	needs.Program(t, "pyright-langserver")
	p := newTrial(t)
	p.save("../tend/config.toml", p.examples("language-servers.md", "toml")[0])
	p.save("shop.py", p.examples("language-servers.md", "python")[0])
	for _, transcript := range p.examples("language-servers.md", "console") {
		p.replay(transcript)
	}
}

// peerCommand is a setting that starts testdata/languages/peer.py.
func peerCommand(t *testing.T, args string) string {
	script, err := filepath.Abs(filepath.Join("testdata", "languages", "peer.py"))
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("command = ['%s', '%s', %s]\nextensions = ['toy']\n", needs.Program(t, "python3"), script, args)
}

func newToyProject(t *testing.T, settings string) *trial {
	return newTrial(t, "../tend/config.toml", settings+"[lsp.servers.toy]\n"+peerCommand(t, "'lsp'"),
		"a.toy", "old\ndie\nhang\nbad one\n", "../outside/far.toy", "old\n", ".git/near.toy", "old\n", ".env", "old\n")
}

func TestAServerCannotWrite(t *testing.T) {
	p := newToyProject(t, patientServers)
	const rename = `lsp_edit {"action": "rename", "path": "a.toy", "symbol": "old", "new_name": `
	p.leavesNothing(func() {
		p.exchanges(
			exchange{`lsp {"action": "hover", "path": "a.toy", "symbol": "old"}`, "well\n\nsee …/far.toy"},
			exchange{`lsp {"action": "code_actions", "path": "a.toy"}`, "Replace it", "!Run it"},
			exchange{rename + `"outside"}`, "error[outside_root]", "!far.toy"},
			exchange{rename + `"protected"}`, "error[protected]"},
			exchange{rename + `"private"}`, "error[private]"},
			exchange{rename + `"overlap"}`, "edits overlap"},
		)
		const fix = `{"action": "code_action", "path": "a.toy", "title": "replace"}`
		p.fails("lsp_edit", fix, "--allow-write --yes", "--allow-command")
		p.fails("lsp_edit", fix, "--allow-write --allow-command --approve edits", "error[needs_approval]")
		if out, _ := p.tend("tool", "lsp_edit", fix, "--dry-run"); !strings.HasPrefix(out, "$ ") {
			t.Errorf("a dry run without approval showed %q, not the server's command", out)
		}
		if out, _ := p.tend("tool", "lsp_edit", fix, "--dry-run", "--allow-command", "--yes"); !strings.Contains(out, "-old\n+newer\n") {
			t.Errorf("a dry run with approval showed %q, not the diff", out)
		}
	})
}

func TestAFileWithTwoNamesIsEditedOnce(t *testing.T) {
	p := newToyProject(t, "[lsp]\nwait = 0\n")
	p.must(os.Symlink("a.toy", p.path("link.toy")))
	p.exchanges(exchange{`lsp_edit {"action": "rename", "path": "a.toy", "symbol": "old", "new_name": "linked"}`, "done: edit a.toy", "!reports"})
	p.holds("a.toy", "newer\ndie\nhang\nbad one\n")
}

func TestAServerThatOnlyPublishesAndThenDies(t *testing.T) {
	newToyProject(t, patientServers).exchanges(
		exchange{`lsp {"action": "diagnostics", "path": "a.toy"}`, "a.toy:4:1: error: bad one"},
		exchange{`edit {"path": "a.toy", "edits": [{"old_string": "hang", "new_string": "bad two\nhang"}]}`, "toy reports 1 new error:\na.toy:3:1: bad two\n"},
		exchange{`lsp {"action": "references", "path": "a.toy", "symbol": "old"}`, "error[unsupported]: toy cannot find references"},
		exchange{`lsp {"action": "hover", "path": "a.toy", "symbol": "die"}`, "toy ended unexpectedly", "out of memory"},
		exchange{`lsp {"action": "hover", "path": "a.toy", "symbol": "old"}`, "well"},
	)
}

func TestASilentServerHoldsNothingUp(t *testing.T) {
	p := newToyProject(t, "[lsp]\nwait = 1\n")
	p.exchanges(
		exchange{`lsp {"action": "hover", "path": "a.toy", "symbol": "old"}`, "well"},
		exchange{`write {"path": "b.toy", "content": "mute\n"}`, "done: create b.toy", "toy has not checked this change yet"},
		exchange{`write {"path": "c.toy", "content": "mute\n"}`, "toy has not checked"},
		exchange{`write {"path": "d.toy", "content": "mute\n"}`, "checks no more changes"},
		exchange{`write {"path": "e.toy", "content": "mute\n"}`, "!toy has"},
	)
	p.save("../tend/config.toml", "[lsp]\ntimeout = 1\n[lsp.servers.toy]\n"+peerCommand(t, "'lsp'"))
	p.fails("lsp", `{"action": "hover", "path": "a.toy", "symbol": "hang"}`, everyFlag, "error[timeout]: toy gave no answer within 1s")
}

func TestNobodyIsAskedToStartAServerInVain(t *testing.T) {
	p := newToyProject(t, "[lsp.servers.gopls]\ncommand = ['no-such-gopls']\n")
	p.save("a.go", "package a\n")
	p.save("a.md", "text\n")
	p.save("large.toy", strings.Repeat("old\n", 1<<20+1))
	for arguments, want := range map[string]string{
		`{"action": "symbols", "path": "a.go"}`:                    "error[unavailable]: no-such-gopls is not on PATH. Install",
		`{"action": "symbols", "path": "a.md"}`:                    "error[unsupported]: no language server is known for a.md",
		`{"action": "symbols", "path": "large.toy"}`:               "error[too_large]",
		`{"action": "symbols", "path": "../outside/far.toy"}`:      "error[outside_root]",
		`{"action": "symbols"}`:                                    "error[invalid]",
		`{"action": "hover", "symbol": "old"}`:                     "error[invalid]",
		`{"action": "hover", "path": "a.toy"}`:                     "error[invalid]",
		`{"action": "hover", "path": "a.toy", "symbol": "ol"}`:     "error[no_match]",
		`{"action": "code_actions", "path": "a.toy", "line": 900}`: "error[invalid]: there is no line 900",
	} {
		p.fails("lsp", arguments, "--allow-command", want)
	}
	p.fails("lsp_edit", `{"action": "rename", "path": "a.toy", "symbol": "old", "new_name": "a b"}`, "--allow-write", "error[invalid]")
}
