package sandbox

import "os/exec"

// Isolate calls start, which must start cmd, so that cmd has no network and
// writes only below the given folders, as far as this system can enforce that.
// It is for a program that is given files which nobody has vouched for.
func Isolate(cmd *exec.Cmd, start func() error, writable ...string) error {
	s := probe(true)
	if s.mechanism == "" {
		return start()
	}
	return confine(cmd, start, physical(writable), s.network)
}
