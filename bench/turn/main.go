//go:build unix

// Command turn measures what tend itself adds to a turn, against a scripted
// model on loopback that answers at once, side by side with Crush.
//
//	go build -o tend ./cmd/tend
//	go run ./bench/turn -tend ./tend
//
// Crush is measured if it is on PATH or named with -crush. The huge file takes
// 400 MB in the temporary folder.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"

	"tend/bench/measure"
)

type settings struct {
	tend, crush         string
	runs, reads, hugeMB int
}

func main() {
	var s settings
	flag.StringVar(&s.tend, "tend", "tend", "the `binary` to measure")
	flag.StringVar(&s.crush, "crush", "", "Crush's `binary` (default: the one on PATH, if any)")
	flag.IntVar(&s.runs, "runs", 21, "timed runs of each turn")
	flag.IntVar(&s.reads, "reads", 50, "small reads in the long turn")
	flag.IntVar(&s.hugeMB, "huge", 400, "`MB` in the single-line file")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "turn benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) error {
	if min(s.runs, s.reads, s.hugeMB) < 1 {
		return errors.New("-runs, -reads and -huge must be at least 1")
	}
	scratch, err := os.MkdirTemp("", "tend-bench-turn")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	model := startModel()
	defer model.Close()
	agents, err := findAgents(s, scratch, model)
	if err != nil {
		return err
	}
	measured, err := alternate(ctx, s, agents)
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores. Medians of %d alternating runs, after one to warm up.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), s.runs)
	printTable(ctx, agents, measured)
	return readHuge(ctx, agents[0], s.hugeMB)
}

// figures are one agent's column of the table.
type figures struct {
	short, long  measure.Samples
	reads        int
	firstRequest int64
}

// alternate runs the agents in turn, so that a change in the machine's load meets all of them.
func alternate(ctx context.Context, s settings, agents []*agent) ([]figures, error) {
	measured := make([]figures, len(agents))
	for round := range s.runs + 1 {
		for i, a := range agents {
			short, shortErr := a.turn(ctx, 0)
			long, longErr := a.turn(ctx, s.reads)
			if err := errors.Join(shortErr, longErr); err != nil {
				return nil, err
			}
			if f := &measured[i]; round > 0 {
				*f = figures{append(f.short, short), append(f.long, long), s.reads, a.firstRequest}
			}
		}
	}
	return measured, nil
}

func printTable(ctx context.Context, agents []*agent, measured []figures) {
	heads := []string{""}
	for _, a := range agents {
		version, _ := a.command(ctx, "--version").Output() // without it, the column has only the name
		heads = append(heads, a.name+strings.TrimPrefix(strings.TrimSpace(string(version)), strings.ToLower(a.name)+" version"))
	}
	if len(agents) > 1 {
		heads = append(heads, "Ratio")
	}
	fmt.Printf("|%s |\n|---%s|\n", strings.Join(heads, " | "), strings.Repeat("|--:", len(heads)-1))
	row := func(label, format string, value func(figures) float64) {
		fmt.Printf("| %s |", label)
		for _, f := range measured {
			fmt.Printf(" "+format+" |", value(f))
		}
		if len(measured) > 1 {
			fmt.Printf(" %.2f |", value(measured[0])/value(measured[1]))
		}
		fmt.Println()
	}
	perRead := func(f figures) measure.Sample {
		long := f.long.Median()
		short := f.short.Median()
		reads := float64(f.reads)
		return measure.Sample{Wall: (long.Wall - short.Wall) / reads, CPU: (long.CPU - short.CPU) / reads}
	}
	row("First request, all tools allowed", "%.0f bytes", func(f figures) float64 { return float64(f.firstRequest) })
	row("One turn, wall time", "%.1f ms", func(f figures) float64 { return f.short.Median().Wall })
	row("One turn, CPU time", "%.1f ms", func(f figures) float64 { return f.short.Median().CPU })
	row("One turn, peak memory", "%.1f MiB", func(f figures) float64 { return f.short.Median().Memory })
	row("Each further small read, wall time", "%.2f ms", func(f figures) float64 { return perRead(f).Wall })
	row("Each further small read, CPU time", "%.2f ms", func(f figures) float64 { return perRead(f).CPU })
}

// readHuge reads the start of a file that is one line, and then asks for its
// second line, which takes a pass over all of it.
func readHuge(ctx context.Context, tend *agent, megabytes int) error {
	file, err := os.Create(filepath.Join(tend.project, "huge.txt"))
	if err != nil {
		return err
	}
	megabyte := bytes.Repeat([]byte("0123456789"), 100_000)
	for i := 0; i < megabytes && err == nil; i++ {
		_, err = file.Write(megabyte)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	fmt.Println()
	for _, c := range []struct{ label, path, want string }{
		{"its first page", "huge.txt", "1|0123456789"},
		{"a pass to its end", "huge.txt:2", "the file has 1 line"},
	} {
		got, out, err := timeOnce(tend.command(ctx, "tool", "read", fmt.Sprintf(`{"path":%q}`, c.path)))
		if err != nil {
			return err
		} else if !strings.Contains(out, c.want) {
			return fmt.Errorf("reading %s gave %.200q", c.path, out)
		}
		fmt.Printf("A single line of %d MB, %s: %.1f MiB, %.0f ms.\n", megabytes, c.label, got.Memory, got.Wall)
	}
	return nil
}
