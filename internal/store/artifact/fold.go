package artifact

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"tend/internal/base/text"
)

// routine matches a line that only says that a test passed or that work goes on.
var routine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		// go test
		`=== (?:RUN|PAUSE|CONT|NAME) `, `\s*--- PASS: `, `PASS$`, `ok  \t`, `\?   \t.*\[no test files\]$`,
		// pytest and unittest
		`\S+::.* PASSED(?: +\[ *\d+%\])?$`, `(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::`, `(?:\S+\.py )?[.sx]+ +\[ *\d+%\]$`,
		// cargo test and unittest
		`\S.* \.\.\. ok$`,
		// jest, vitest, mocha and node --test
		`\s*[✓✔√▶] `, ` ?PASS +\S+(?: \([\d.]+ m?s\))?$`,
		// TAP, but not a test that was skipped
		`\s*ok \d+(?: [^#]*)?$`, `\s*# Subtest: `, `\s+1\.\.\d+$`,
		// installers and builds
		`go: downloading `, ` +(?:Compiling|Checking|Downloaded|Downloading|Fresh) \S+ v\d`,
		`Collecting \S`, `Requirement already satisfied: `, ` *(?:Downloading|Using cached) \S+ \([\d.]+ \w+\)$`, ` +━+ `,
		`npm http (?:fetch GET 200|cache) `, `Progress: resolved \d`, `Download(?:ing|ed) from \S+: `,
		`(?:Get|Hit):\d+ `, `(?:Selecting previously unselected package|Preparing to unpack) `, `(?:Unpacking|Setting up) \S+ \(.*\.\.\.$`,
		`\[ *\d+(?:%|/\d+)\] (?:Building|Compiling|Built target) `,
	}, "|") + `)`)
})

// fold shortens runs of routine lines to their last, which may name the test
// that the next lines are about, and runs of one line to its first.
func fold(output string) string {
	const shortestRun = 4
	var out strings.Builder
	for lines := text.Lines(output); len(lines) > 0; {
		same := 1
		for same < len(lines) && lines[same] == lines[0] {
			same++
		}
		run, last := routineRun(lines)
		switch {
		case run >= shortestRun && run > same:
			fmt.Fprintf(&out, "[%d passing or progress lines]\n%s", run-1, lines[last])
		case same >= shortestRun && same*len(lines[0]) > 80:
			fmt.Fprintf(&out, "%s[the same line %d more times]\n", lines[0], same-1)
		default:
			out.WriteString(strings.Join(lines[:max(run, same)], ""))
		}
		lines = lines[max(run, same):]
	}
	return out.String()
}

// routineRun counts the routine lines at the start, and finds the last that is no mere detail.
func routineRun(lines []string) (run, last int) {
	for run < len(lines) && isRoutine(lines[run]) {
		last = run
		run++
		if strings.HasPrefix(strings.TrimSpace(lines[last]), "ok ") {
			run += tapDetails(lines[run:])
			run += tapHeading(lines[run:])
		}
	}
	return run, last
}

// tapDetails returns the length of the short YAML block that may follow a TAP result.
func tapDetails(lines []string) int {
	const longest = 6
	if len(lines) == 0 || strings.TrimSpace(lines[0]) != "---" {
		return 0
	}
	for i, line := range lines[:min(len(lines), longest)] {
		if strings.TrimSpace(line) == "..." {
			return i + 1
		}
	}
	return 0
}

// tapHeading returns 1 for the comment that names a test, if that test begins by passing.
func tapHeading(lines []string) int {
	if len(lines) < 2 || !strings.HasPrefix(lines[0], "# ") || !strings.HasPrefix(lines[1], "ok ") || !isRoutine(lines[1]) {
		return 0
	}
	return 1
}

func isRoutine(line string) bool {
	const longest = 500
	return len(line) <= longest && routine().MatchString(text.Content(line))
}
