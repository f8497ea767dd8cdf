//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
	"runtime"
)

func probe(bool) support { return support{missing: "tend has no sandbox for " + runtime.GOOS} }

func confine(*exec.Cmd, func() error, []string, bool) error { return errors.ErrUnsupported }
