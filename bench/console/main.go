//go:build linux

// Console measures how soon the console draws its first frame, and what it costs while idle.
//
//	go run ./bench/console path/to/tend
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"

	"tend/internal/testutil/modeltest"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: console path/to/tend")
	}
	if err := measure(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func measure(program string) error {
	const runs, settling, watching = 30, 3 * time.Second, 10 * time.Second
	home, err := os.MkdirTemp("", "tend-console-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	server := modeltest.Start()
	defer server.Close()
	var times []time.Duration
	for run := 1; run <= runs; run++ {
		command := exec.Command(program, append(server.Flags(), "--cwd", home)...)
		command.Env = []string{"TERM=xterm-256color", "HOME=" + home, "PATH=" + os.Getenv("PATH")}
		began := time.Now()
		terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 100, Rows: 30})
		if err != nil {
			return err
		}
		err = await(terminal, "Say what you want")
		times = append(times, time.Since(began))
		if run == runs && err == nil {
			go func() { _, _ = io.Copy(io.Discard, terminal) }()
			time.Sleep(settling)
			before := processorTime(command.Process.Pid)
			time.Sleep(watching)
			fmt.Printf("idle: %s of processor time in %s\n", processorTime(command.Process.Pid)-before, watching)
		}
		err = errors.Join(err, command.Process.Kill(), terminal.Close())
		_ = command.Wait()
		if err != nil {
			return err
		}
	}
	slices.Sort(times)
	fmt.Printf("first frame: median %s, slowest %s of %d\n", times[runs/2].Round(100*time.Microsecond), times[runs-1].Round(100*time.Microsecond), runs)
	return nil
}

func await(terminal io.Reader, text string) error {
	var shown strings.Builder
	for buffer := make([]byte, 4096); !strings.Contains(shown.String(), text); {
		n, err := terminal.Read(buffer)
		shown.Write(buffer[:n])
		if err != nil {
			return fmt.Errorf("the console ended after %q: %w", shown.String(), err)
		}
	}
	return nil
}

func processorTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		var running time.Duration
		stat, _ := os.ReadFile(path) // a thread that has ended runs no more
		_, _ = fmt.Sscan(string(stat), &running)
		total += running
	}
	return total
}
