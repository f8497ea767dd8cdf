//go:build linux

// Command duplicates times find with duplicates beside jdupes, and checks that both find the same groups.
//
//	TMPDIR=/dev/shm go run ./bench/duplicates -tend ./tend
package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"

	"tend/bench/measure"
)

var (
	tend  = flag.String("tend", "tend", "the binary to measure")
	files = flag.Int("files", 100_000, "how many files to make")
	runs  = flag.Int("runs", 5, "how many runs each median is taken over")
)

func main() {
	flag.Parse()
	measure.InProject(*tend, "", func(p measure.Project) {
		groups := fill(p)
		var ours, theirs measure.Samples
		for range *runs {
			ours.Add(p.Expect(fmt.Sprintf("of %d duplicate groups", groups), "", p.Tend, "tool", "find", `{"pattern":"*","duplicates":true}`))
			if _, err := exec.LookPath("jdupes"); err == nil {
				theirs.Add(p.Expect(fmt.Sprintf("(in %d sets)", groups), "", "jdupes", "--recurse", "--quiet", "--summarize", "."))
			}
		}
		report("tend", ours)
		report("jdupes", theirs)
	})
}

// fill makes files of up to 8 kB, of which every tenth repeats the one before, and returns how many do.
func fill(p measure.Project) (groups int) {
	for n := range *files {
		original := n
		if n%10 == 9 {
			original--
			groups++
		}
		var seed [32]byte
		binary.LittleEndian.PutUint64(seed[:], uint64(original))
		random := rand.NewChaCha8(seed)
		size := 16 + int64(random.Uint64()%8000)
		p.Write(fmt.Sprintf("album %d/photo %d.jpg", n%500, n), func(w io.Writer) { measure.Must(io.CopyN(w, random, size)) })
	}
	return groups
}

func report(program string, samples measure.Samples) {
	if len(samples) == 0 {
		fmt.Printf("%s is not installed\n", program)
		return
	}
	median := samples.Median()
	fmt.Printf("%s, %d files: %.0f ms, %.0f ms of CPU, %.0f MiB\n", program, *files, median.Wall, median.CPU, median.Memory)
}
