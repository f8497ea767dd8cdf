//go:build unix

// Package measure times whole processes for the benchmarks.
package measure

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Sample is one run. Times are in milliseconds and peak memory in MiB.
type Sample struct{ Wall, CPU, Memory float64 }

// Run runs a command. One that exits with an error still has its sample.
//
// On Linux a child's peak memory starts at its parent's, so a benchmark that
// reports memory must stay smaller than what it measures.
func Run(cmd *exec.Cmd) (Sample, error) {
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if cmd.ProcessState == nil {
		return Sample{}, err
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // bytes there, KiB elsewhere
		peak /= 1024
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return Sample{Wall: wall.Seconds() * 1000, CPU: cpu.Seconds() * 1000, Memory: peak}, err
}

// Samples are the runs of one command.
type Samples []Sample

// Add appends a run.
func (s *Samples) Add(sample Sample) { *s = append(*s, sample) }

// Median returns the median of each field.
func (s Samples) Median() Sample {
	of := func(field func(Sample) float64) float64 {
		sorted := slices.SortedFunc(slices.Values(s), func(a, b Sample) int { return cmp.Compare(field(a), field(b)) })
		return field(sorted[len(sorted)/2])
	}
	return Sample{
		Wall:   of(func(s Sample) float64 { return s.Wall }),
		CPU:    of(func(s Sample) float64 { return s.CPU }),
		Memory: of(func(s Sample) float64 { return s.Memory }),
	}
}

// String returns the median wall time.
func (s Samples) String() string { return fmt.Sprintf("%.0f ms", s.Median().Wall) }

// Locate returns a program's absolute path, which holds in any folder.
func Locate(program string) (string, error) {
	found, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(found)
}
