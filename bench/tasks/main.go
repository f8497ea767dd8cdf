// Command tasks gives a model small file and code tasks through tend, and judges
// each by the files that result. Arguments after -- go to tend, and choose the model.
//
//	go run ./bench/tasks -tend ./tend -- --provider ollama --model qwen3:8b
//
// The model works unasked, in a temporary folder, with commands in tend's sandbox.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"text/tabwriter"
	"time"
)

func main() {
	var r runner
	flag.StringVar(&r.tend, "tend", "tend", "the `binary` to measure")
	flag.DurationVar(&r.limit, "limit", 10*time.Minute, "the most time for one task")
	flag.StringVar(&r.transcripts, "transcripts", "", "save each conversation in this `folder`")
	only := flag.String("only", "", "run the tasks whose name has this `text`")
	flag.Parse()
	r.arguments = flag.Args()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := r.runAll(ctx, *only, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (r runner) runAll(ctx context.Context, only string, out io.Writer) error {
	tasks, err := loadSuite()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name string, s score, verdict string) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s\n", name, s.steps, s.calls, s.failedCalls, s.usage.Input, s.usage.Output, verdict)
	}
	fmt.Fprintln(table, "task\tsteps\tcalls\tfailed\ttokens in\tout\tresult")
	var total score
	run, passed := 0, 0
	for _, t := range tasks {
		if !strings.Contains(t.name, only) {
			continue
		}
		log.Print(t.name)
		s, err := r.run(ctx, t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		run++
		if s.fault == "" {
			passed++
			row(t.name, s, "ok")
		} else {
			row(t.name, s, s.fault)
		}
		total = score{steps: total.steps + s.steps, calls: total.calls + s.calls, failedCalls: total.failedCalls + s.failedCalls, usage: total.usage.Plus(s.usage)}
	}
	row("all", total, fmt.Sprintf("%d of %d", passed, run))
	return table.Flush()
}
