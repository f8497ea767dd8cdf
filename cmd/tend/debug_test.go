package main

import (
	"os"
	"testing"

	"tend/internal/testutil/needs"
)

func (p *trial) hasNoTemporaryBuild() {
	p.Helper()
	entries, err := os.ReadDir(p.path("../tmp"))
	p.must(err)
	for _, entry := range entries {
		p.Errorf("%s was left in the temporary folder", entry.Name())
	}
}

func TestDelveFindsAPlantedBug(t *testing.T) {
	needs.Program(t, "dlv")
	p := newTrial(t, "go.mod", "module shop\n\ngo 1.24\n", "broken/main.go", "package main\n\nfunc main() { nothing() }\n",
		"main.go", `package main

func main() {
	println("adding")
	sum := total([]*item{{"tea", 2}, {"jam", 4}, {"pie", 9}})
	println(sum / (sum - 9))
}
`, "total.go", `package main

type item struct {
	name  string
	price int
}

func total(items []*item) int {
	sum := 0
	for _, it := range items {
		sum = it.price
	}
	return sum
}
`)
	p.leavesNothing(func() {
		p.exchanges(
			exchange{`debug {"action": "launch", "program": "broken"}`, "error[failed]", "undefined: nothing"},
			exchange{
				`debug {"action": "launch", "program": "main.go", "breakpoints": [{"path": "total.go", "line": 11, "condition": "it.price == 9"}, {"path": "total.go", "line": 2}]}`,
				"stopped (breakpoint) in main.total at total.go:11", "> 11|\t\tsum = it.price\n", "sum: int = 4", "total.go:2 is NOT set",
			},
			exchange{`debug {"action": "variables", "name": "items[1]"}`, `name: string = "jam"`},
			exchange{`debug {"action": "evaluate", "expression": "items[0].price + items[1].price"}`, "= 6"},
			exchange{`debug {"action": "stack"}`, "#1 main.main at main.go:5", "#2 runtime.main (outside the project)"},
			exchange{`debug {"action": "next"}`, "total.go:10", "sum: int = 9"},
			exchange{`debug {"action": "step_out"}`, "in main.main at main.go:5"},
			exchange{`debug {"action": "continue"}`, "in main.main at main.go:6", "divide by zero", "sum: int = 9"},
			exchange{`debug {"action": "continue"}`, "exited with status 2"},
			exchange{`debug {"action": "output"}`, "adding\n"},
			exchange{`debug {"action": "next"}`, "error[invalid]: the program has ended"},
			exchange{`debug {"action": "launch", "program": ".", "breakpoints": [{"path": "main.go", "line": 5}]}`, "main.go:5"},
		)
	})
	p.hasNoTemporaryBuild()
}

func TestDebugpyFindsAPlantedBug(t *testing.T) {
	needs.Program(t, "debugpy-adapter")
	p := newTrial(t, "lib/shop.py", "def total(prices):\n    result = 0\n    for price in prices:\n        result = price\n    return result\n",
		"main.py", "import sys\nfrom lib.shop import total\nsys.stdin.read()\nprint('\\x1b[1madding é')\nprices = {'all': [2, 4, 9]}\n"+
			"got = total(prices['all'])\nopen('made.txt', 'w').close()\nassert got == 15, got\n")
	p.leavesNothing(func() {
		p.exchanges(
			exchange{`debug {"action": "launch", "program": "main.py", "timeout": 100, "breakpoints": [{"path": "main.py", "line": 6}]}`, "in <module> at main.py:6"},
			exchange{`debug {"action": "variables", "name": "prices['all'][2]"}`, "int = 9"},
			exchange{`debug {"action": "step_in"}`, "in total at lib/shop.py:2"},
			exchange{`debug {"action": "break", "breakpoints": [{"path": "lib/shop.py", "line": 4, "condition": "price == 9"}]}`, "main.py:6\n", "shop.py:4 if price == 9\n"},
			exchange{`debug {"action": "continue"}`, "> 4|        result = price", "result: int = 4"},
			exchange{`debug {"action": "evaluate", "expression": "sum(prices[:2])"}`, "int = 6"},
			exchange{`debug {"action": "evaluate", "expression": "nothing"}`, "NameError"},
			exchange{`debug {"action": "variables", "frame": 1}`, "prices: dict"},
			exchange{`debug {"action": "clear"}`, "[no breakpoints]"},
			exchange{`debug {"action": "continue"}`, "[files: create made.txt]", "stopped (exception)", "AssertionError: 9"},
			exchange{`debug {"action": "continue"}`, "exited with status 1"},
			exchange{`debug {"action": "output"}`, "adding é\n", "!\x1b", "!runpy"},
		)
		p.tend("undo")
	})
}

func TestARunningProgramIsPausedAndEnded(t *testing.T) {
	needs.Program(t, "dlv")
	// It sleeps, as a pause may catch a busy loop inside Go's preemption, where no frame is the project's.
	newTrial(t, "wait.go", "package main\n\nimport \"time\"\n\nfunc main() {\n\ttime.Sleep(time.Hour)\n}\n").exchanges(
		exchange{`debug {"action": "launch", "program": "wait.go", "breakpoints": [{"path": "wait.go", "line": 6}]}`, "wait.go:6"},
		exchange{`debug {"action": "clear", "breakpoints": [{"path": "wait.go", "line": 6}]}`, "[no breakpoints]"},
		exchange{`debug {"action": "continue", "timeout": 1}`, "still running after 1s"},
		exchange{`debug {"action": "variables"}`, "error[invalid]: the program is running"},
		exchange{`debug {"action": "pause"}`, "in main.main at wait.go:6"},
		exchange{`debug {"action": "stop"}`, "were ended"},
	)
}

func TestDebuggingPage(t *testing.T) {
	needs.Program(t, "debugpy-adapter")
	p := newTrial(t)
	p.save("../tend/config.toml", p.examples("debugging.md", "toml")[0])
	p.save("mean.py", p.examples("debugging.md", "python")[0])
	p.replay(p.examples("debugging.md", "console")[0])
}

func TestADebuggerThatDiesOrHangs(t *testing.T) {
	const launch = `debug {"action": "launch", "program": "a.toy"}`
	newTrial(t, "../tend/config.toml", "[debug.adapters.toy]\n"+peerCommand(t, "'dap', '.env'"), "a.toy", "", ".env", "KEY=sesame\n").exchanges(
		exchange{`debug {"action": "next"}`, "error[invalid]: nothing is being debugged"},
		exchange{launch, "stopped (entry) in start at .env:1", "!sesame", "the output action has what came before", "last\n"},
		exchange{`debug {"action": "variables"}`, "error[private]"},
	)
	t.Run("in an expression", func(t *testing.T) {
		newTrial(t, "../tend/config.toml", "[debug.adapters.toy]\n"+peerCommand(t, "'dap', 'a.toy'"), "a.toy", "").exchanges(
			exchange{launch, "stopped"},
			exchange{`debug {"action": "evaluate", "expression": "die"}`, "toy ended unexpectedly", "out of memory"},
			exchange{launch, "stopped"},
			exchange{`debug {"action": "evaluate", "expression": "hang", "timeout": 1}`, "error[timeout]"},
			exchange{`debug {"action": "stack"}`, "the program has ended"},
		)
	})
}

func TestCodeInTheDebuggerIsAskedAboutAndStepsAreNot(t *testing.T) {
	p := newTrial(t, "../tend/config.toml", "[debug.adapters.toy]\n"+peerCommand(t, "'dap', 'a.toy'"), "a.toy", "one\n")
	p.plans(
		exchange{`debug {"action": "launch", "program": "a.toy", "args": ["two words"], "env": {"A": "b"}}`},
		exchange{`debug {"action": "evaluate", "expression": "first()"}`},
		exchange{`debug {"action": "break", "breakpoints": [{"path": "a.toy", "line": 1, "condition": "second()"}]}`},
		exchange{`debug {"action": "continue", "timeout": 1}`},
	)
	s := p.onTerminal("run", "work", "--allow-command")
	for _, shown := range []string{"launch A=b a.toy 'two words'", "In the debugger:\nfirst()", "break at a.toy:1 if second()"} {
		s.expect(shown, "yes, once")
		s.send("y\n")
	}
	s.exits(0)
	p.results("stopped", "[no value]", "toy has no conditional breakpoints", "still running")
}

func TestNobodyIsAskedToLaunchInVain(t *testing.T) {
	p := newTrial(t, "../tend/config.toml", "[rules.deny]\ncommands = ['a.toy wipe']\n[debug.adapters.delve]\ncommand = ['no-such-dlv']\n[debug.adapters.toy]\n"+peerCommand(t, "'dap'"),
		"a.toy", "one\n", "a.go", "", "a.md", "", "../outside/a.toy", "")
	for arguments, want := range map[string]string{
		`"program": "a.go"`:                                                 "error[unavailable]: no-such-dlv is not on PATH",
		`"program": "a.md"`:                                                 "error[unsupported]: no debugger is known for a.md",
		`"program": "b.toy"`:                                                "error[not_found]",
		`"program": "../outside/a.toy"`:                                     "error[outside_root]",
		`"program": "a.toy", "adapter": "x"`:                                "error[invalid]: there is no adapter",
		`"program": "a.toy", "module": "a"`:                                 "error[invalid]",
		`"program": "a.toy", "cwd": "a.toy"`:                                "error[invalid]",
		`"program": "a.toy", "args": ["wipe"]`:                              "error[denied]",
		`"program": "a.toy", "breakpoints": [{"path": "a.toy", "line": 2}]`: "error[invalid]: a.toy has 1 line",
	} {
		p.fails("debug", `{"action": "launch", `+arguments+`}`, "--allow-command", want)
	}
}
