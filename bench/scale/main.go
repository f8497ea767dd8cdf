//go:build linux

// Command scale runs each kind of job at a large size and at ten times that, to
// show whether time and memory grow faster than the job. It needs 3 GB in the
// temporary folder.
//
//	go run ./bench/scale -tend ./tend [-only folder]
package main

import (
	"flag"
	"fmt"
	"strings"

	"tend/bench/measure"
)

// subject is something that can be large. Its work makes it at a size, and reports each job on it.
type subject struct {
	name, unit string
	size       int
	work       func(p measure.Project, size int, report reporter)
}

type reporter func(job string, sample measure.Sample)

var subjects = []subject{
	{"folder", "files", 10_000, folder},
	{"file", "MB", 6, file},
	{"batch", "files", 1000, batch},
	{"conversation", "messages", 10_000, conversation},
	{"history", "turns", 100, history},
}

func main() {
	tend := flag.String("tend", "tend", "the `binary` to measure")
	only := flag.String("only", "", "measure the subjects whose name has this `text`")
	flag.Parse()
	for _, s := range subjects {
		if !strings.Contains(s.name, *only) {
			continue
		}
		fmt.Printf("| A %s of %d %s, and of %d | Time | Growth | Peak memory | Growth |\n|---|--:|--:|--:|--:|\n", s.name, s.size, s.unit, 10*s.size)
		before := map[string]measure.Sample{}
		measure.InProject(*tend, "", func(p measure.Project) {
			s.work(p, s.size, func(job string, sample measure.Sample) { before[job] = sample })
		})
		measure.InProject(*tend, "", func(p measure.Project) {
			s.work(p, 10*s.size, func(job string, large measure.Sample) {
				small := before[job]
				fmt.Printf("| %s | %.0f, %.0f ms | %.1f | %.0f, %.0f MiB | %.1f |\n", job,
					small.Wall, large.Wall, large.Wall/small.Wall, small.Memory, large.Memory, large.Memory/small.Memory)
			})
		})
		fmt.Println()
	}
}
