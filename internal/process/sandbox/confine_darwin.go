package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func probe(bool) support {
	// Inside another sandbox the program is there and fails.
	if err := exec.Command(sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").Run(); err != nil {
		return support{missing: fmt.Sprintf("%s does not work (%v)", sandboxExec, err)}
	}
	return support{mechanism: "sandbox-exec", network: true, gaps: []string{"this has never been verified on a Mac"}}
}

// confine puts sandbox-exec before the command. Paths travel as parameters, so that no name can alter the profile.
func confine(cmd *exec.Cmd, start func() error, writable []string, offline bool) error {
	var profile strings.Builder
	profile.WriteString(`(version 1)(allow default)(deny file-write*)` +
		`(allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|dtracehelper|fd/[0-9]+)$"))`)
	var parameters []string
	for i, path := range writable {
		if _, err := os.Stat(path); err == nil {
			fmt.Fprintf(&profile, `(allow file-write* (subpath (param "W%d")))`, i)
			parameters = append(parameters, "-D", fmt.Sprintf("W%d=%s", i, path))
		}
	}
	if offline {
		profile.WriteString(`(deny network-outbound (remote ip))(deny network-bind (local ip))`)
	}
	cmd.Args = slices.Concat([]string{sandboxExec, "-p", profile.String()}, parameters, []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = sandboxExec
	return start()
}
