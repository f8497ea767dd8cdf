//go:build unix

// Command search times tend's grep and find against ripgrep and fd, as whole
// processes, after checking that they give the same answers.
//
//	go build -o tend ./cmd/tend
//	go run ./bench/search -tend ./tend -tree linux-source-6.1
//
// It needs rg and fd on PATH. The patterns suit the Linux source; without
// -tree it searches Go's. Debian's copy of Linux ends its .gitignore with two
// rules that hide everything, "/*" and "!/debian/": delete them first.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
)

type settings struct {
	tend, tree string
	runs       int
	hugeMiB    int64
	everyday   bool
}

func main() {
	var s settings
	flag.StringVar(&s.tend, "tend", "tend", "the `binary` to time")
	flag.StringVar(&s.tree, "tree", "", "a large source `folder` (default: Go's own source)")
	flag.IntVar(&s.runs, "runs", 11, "timed runs of each command")
	flag.Int64Var(&s.hugeMiB, "huge", 512, "the most `MiB` in the huge file")
	flag.BoolVar(&s.everyday, "everyday", false, "time a second set of patterns, and nothing else")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "search benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) error {
	if s.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	scratch, err := os.MkdirTemp("", "tend-bench-search")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b, err := newBench(ctx, s, scratch)
	if err != nil {
		return err
	}
	goRoot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("asking go for its source folder: %w", err)
	}
	goSource := filepath.Join(strings.TrimSpace(string(goRoot)), "src")
	if s.tree == "" {
		s.tree = goSource
	}
	fmt.Printf("%s/%s, %d cores; %s. Medians of %d alternating runs, warm cache.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.versions, s.runs)
	fmt.Println("| Case | Results | tend wall | Peer wall | Ratio | tend CPU | Peer CPU | Ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	cases := mainCases(s.tree)
	if s.everyday {
		cases = everydayCases(s.tree)
	}
	wall, cpu, err := b.table(ctx, cases)
	if err != nil {
		return err
	}
	if !s.everyday {
		huge := filepath.Join(scratch, "huge")
		if err := joinSources(ctx, s.tree, huge, s.hugeMiB<<20); err != nil {
			return err
		}
		if _, _, err := b.table(ctx, otherCases(s.tree, huge, filepath.Join(goSource, "net", "http"))); err != nil {
			return err
		}
	}
	fmt.Printf("\nGeometric mean of the first %d ratios: %.2f of the wall time, %.2f of the CPU time.\n", len(cases), wall, cpu)
	return nil
}

// table prints a row for each case and returns the geometric means of the ratios.
func (b *bench) table(ctx context.Context, cases []searchCase) (wall, cpu float64, err error) {
	for _, c := range cases {
		results, err := b.compare(ctx, c)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", c.name, err)
		}
		ours, peer, err := b.time(ctx, c)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Printf("| %s, `%s` | %d | %.0f ms | %.0f ms | %.2f | %.0f ms | %.0f ms | %.2f |\n", c.name, strings.ReplaceAll(c.Pattern, "|", `\|`),
			results, ours.Wall, peer.Wall, ours.Wall/peer.Wall, ours.CPU, peer.CPU, ours.CPU/peer.CPU)
		wall, cpu = wall+math.Log(ours.Wall/peer.Wall), cpu+math.Log(ours.CPU/peer.CPU)
	}
	return math.Exp(wall / float64(len(cases))), math.Exp(cpu / float64(len(cases))), nil
}
