//go:build linux

// Command commands times what watching costs, each command beside bash alone.
//
//	go run ./bench/commands -tend ./tend [-tree LARGE_FOLDER] [-only NAME]
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"tend/bench/measure"
)

var (
	tend = flag.String("tend", "tend", "the binary to measure")
	tree = flag.String("tree", "", "a large folder, such as Linux")
	only = flag.String("only", "", "one of true, build, unpack and delete")
	runs = flag.Int("runs", 5, "how many runs each median is taken over")
)

func main() {
	flag.Parse()
	for _, b := range []struct {
		name, root string
		run        func(measure.Project)
	}{
		{"delete", "", deleteAndUndo(10_000)}, {"delete", "", deleteAndUndo(100_000)},
		{"true", "", doNothing}, {"true", *tree, doNothing}, {"unpack", "", unpack}, {"build", "", build},
	} {
		if *only == "" || *only == b.name {
			measure.InProject(*tend, b.root, b.run)
		}
	}
}

func watched(p measure.Project, script string) measure.Sample {
	type call struct {
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	arguments := measure.Must(json.Marshal(call{script, 600}))
	return p.Expect("[exit 0]", string(arguments), p.Tend, "tool", "bash", "-", "--allow-command", "--yes")
}

func bash(p measure.Project, script string) measure.Sample { return p.Run("", "bash", "-c", script) }

func doNothing(p measure.Project) {
	first := watched(p, "true")
	var later, start, alone measure.Samples
	for range 4 * *runs {
		later.Add(watched(p, "true"))
		start.Add(p.Tool("ls", `{"limit":1}`))
		alone.Add(bash(p, "true"))
	}
	fmt.Printf("true in %s: %v (the first: %.0f ms); a tend that runs no command: %v; bash: %v\n", filepath.Base(p.Root), later, first.Wall, start, alone)
}

// beside alternates a script under tend with the same under bash, each after prepare.
func beside(p measure.Project, prepare, script string) (with, without measure.Samples) {
	for range *runs {
		bash(p, prepare)
		with.Add(watched(p, script))
		bash(p, prepare)
		without.Add(bash(p, script))
	}
	return with, without
}

func fill(p measure.Project, folder string, files int) {
	for n := range files {
		p.Write(fmt.Sprintf("%s/%d/%d.txt", folder, n/100, n), measure.Lines(fmt.Sprint(n), 200))
	}
}

func unpack(p measure.Project) {
	// GNU tar creates a file, and sets its time. As root it sets the owner and the mode too.
	const files = 10_000
	calls := 2 * files
	if os.Geteuid() == 0 {
		calls *= 2
	}
	fill(p, "in", files)
	bash(p, "tar cf in.tar in")
	with, without := beside(p, "rm -rf in", "tar xf in.tar")
	fmt.Printf("tar of %d files: %v; bash: %v; %.0f µs more for each call\n", files, with, without, (with.Median().Wall-without.Median().Wall)*1000/float64(calls))
}

// build compiles Go's own parser from nothing, with its cache in the project, so that every write is watched.
func build(p measure.Project) {
	with, without := beside(p, "rm -rf cache", fmt.Sprintf("GOCACHE=$PWD/cache go build -p %d go/parser", runtime.NumCPU()))
	fmt.Printf("a build: %v; bash: %v; %.2f times\n", with, without, with.Median().Wall/without.Median().Wall)
}

func deleteAndUndo(files int) func(measure.Project) {
	return func(p measure.Project) {
		fill(p, "data", files)
		var remove, undo, rm, cp measure.Samples
		for range *runs {
			remove.Add(watched(p, "rm -rf data"))
			undo.Add(p.Run("", p.Tend, "undo"))
			cp.Add(bash(p, "cp -r data copy"))
			rm.Add(bash(p, "rm -rf copy"))
		}
		fmt.Printf("rm -rf of %d files: %v, %.0f MiB; bash: %v\nundoing it: %v, %.0f MiB; cp -r: %v\n", files, remove, remove.Median().Memory, rm, undo, undo.Median().Memory, cp)
	}
}
