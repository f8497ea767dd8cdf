// Command tasks gives an agent real tasks, judges them, and counts what it sends to the model.
//
//	tasks -list
//	tasks -check                                    prove the judges, and fill the cache
//	tasks -agent pi -url URL -model ID -out FOLDER  run, through a recording proxy
//	tasks -out FOLDER -- --provider ollama          run tend on a model of its own, unrecorded
//	tasks -report -out FOLDER                       compare tend with pi
//	tasks -replay -out FOLDER                       count the questions of each approval mode
//
// The model works unasked, and pi has no sandbox: use a machine that you can throw away.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"tend/bench/measure"
)

func main() {
	log.SetFlags(0)
	var r runner
	flag.StringVar(&r.agent, "agent", "tend", "tend or pi")
	flag.StringVar(&r.tend, "tend", "tend", "tend's `binary`")
	flag.StringVar(&r.url, "url", "", "the chat-completions `address`, keyed by TEND_API_KEY")
	flag.StringVar(&r.model, "model", "model", "the model's `id` at that address")
	flag.StringVar(&r.out, "out", "results", "the `folder` of results and transcripts")
	flag.DurationVar(&r.limit, "limit", time.Hour, "the most time for one run")
	folder := flag.String("cache", filepath.Join(measure.Must(os.UserCacheDir()), "tend-bench"), "the `folder` of packages and tools; agents work beside it")
	only := flag.String("only", "", "one task's `name`, or the group tuning or held-out")
	small := flag.Bool("small", false, "take the tasks of a few lines, which are within a small model's reach")
	list := flag.Bool("list", false, "name the tasks")
	check := flag.Bool("check", false, "prove that each judge fails the untouched project and passes a solution")
	report := flag.Bool("report", false, "print the table of the results")
	replay := flag.Bool("replay", false, "play tend's recorded calls again, and count the questions")
	flag.Parse()
	r.arguments = flag.Args()
	r.cache = cache(measure.Must(filepath.Abs(*folder)))
	suite := "suite"
	if *small {
		suite = "small"
	}
	tasks := measure.Must(loadSuite(suite, *only))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case *list:
		for _, t := range tasks {
			fmt.Printf("%-18s %-9s %s\n", t.name, t.group(), t.Package)
		}
	case *report:
		err = r.report(tasks, os.Stdout)
	case *replay:
		err = r.replayAll(ctx, tasks, os.Stdout)
	case *check:
		err = forEach(ctx, tasks, r.check)
	default:
		err = forEach(ctx, tasks, r.runAndSave)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func forEach(ctx context.Context, tasks []task, do func(context.Context, task) error) error {
	var failures []error
	for _, t := range tasks {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := do(ctx, t); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", t.name, err))
		}
	}
	return errors.Join(failures...)
}
