package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"text/tabwriter"
)

// load returns nil for a run that was not made.
func (r runner) load(t task, agent string) (*result, error) {
	data, err := os.ReadFile(r.path(t, agent))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var got result
	return &got, json.Unmarshal(data, &got)
}

// total sums one agent's runs.
type total struct {
	runs, solved int
	traffic
}

func (t *total) add(r result) {
	t.runs++
	if r.Solved {
		t.solved++
	}
	t.Requests += r.Requests
	t.Calls += r.Calls
	t.FailedCalls += r.FailedCalls
	t.Bytes += r.Bytes
	t.Weighted += r.Weighted
}

func (t traffic) cells() string {
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%d", t.Requests, t.Calls, t.FailedCalls, t.Bytes, t.Weighted)
}

// ratios gathers tend's figures over pi's, for their geometric means.
type ratios struct {
	pairs                     int
	requests, bytes, weighted float64
}

func (r *ratios) add(tend, pi traffic) {
	r.pairs++
	r.requests += math.Log(float64(tend.Requests) / float64(pi.Requests))
	r.bytes += math.Log(float64(tend.Bytes) / float64(pi.Bytes))
	r.weighted += math.Log(float64(tend.Weighted) / float64(pi.Weighted))
}

func (r ratios) cells() string {
	n := float64(r.pairs)
	return fmt.Sprintf("%.2f\t\t\t%.2f\t%.2f", math.Exp(r.requests/n), math.Exp(r.bytes/n), math.Exp(r.weighted/n))
}

func (r runner) report(tasks []task, out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "task\tagent\tsolved\trequests\tcalls\tfailed\tbytes\tweighted")
	agents := []string{"tend", "pi"}
	totals := make([]total, len(agents))
	means := map[string]*ratios{"tuning": {}, "held-out": {}, "all": {}}
	for _, t := range tasks {
		var recorded []traffic
		for i, agent := range agents {
			got, err := r.load(t, agent)
			if err != nil {
				return err
			}
			if got == nil {
				continue
			}
			totals[i].add(*got)
			fmt.Fprintf(table, "%s\t%s\t%t\t%s\n", t.name, agent, got.Solved, got.cells())
			if got.Requests > 0 {
				recorded = append(recorded, got.traffic)
			}
		}
		if len(recorded) == len(agents) {
			var one ratios
			for _, mean := range []*ratios{&one, means[t.group()], means["all"]} {
				mean.add(recorded[0], recorded[1])
			}
			fmt.Fprintf(table, "%s\ttend/pi\t\t%s\n", t.name, one.cells())
		}
	}
	if totals[0].runs+totals[1].runs == 0 {
		return fmt.Errorf("%s holds no results; -out names their folder", r.out)
	}
	for i, sum := range totals {
		fmt.Fprintf(table, "total\t%s\t%d of %d\t%s\n", agents[i], sum.solved, sum.runs, sum.cells())
	}
	for _, group := range []string{"tuning", "held-out", "all"} {
		if mean := means[group]; mean.pairs > 0 {
			fmt.Fprintf(table, "geometric mean, %s (%d)\ttend/pi\t\t%s\n", group, mean.pairs, mean.cells())
		}
	}
	return table.Flush()
}
