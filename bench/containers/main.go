//go:build linux

// Command containers times whole tend processes that read one entry of a 1 GB
// zip file and one row of a 1 GB database, beside unzip and sqlite3. It needs
// those two, and 2 GB in the temporary folder.
//
//	go run ./bench/containers -tend ./tend
package main

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"

	"tend/bench/measure"
)

var (
	tend = flag.String("tend", "tend", "the binary to measure")
	runs = flag.Int("runs", 11, "how many runs each median is taken over")
)

func main() {
	flag.Parse()
	measure.InProject(*tend, "", func(p measure.Project) {
		report := func(label, wanted, program string, args ...string) {
			var samples measure.Samples
			for range *runs {
				samples.Add(p.Expect(wanted, "", program, args...))
			}
			fmt.Printf("%s: %v, %.0f MiB\n", label, samples, samples.Median().Memory)
		}
		p.Write("big.zip", bigZip)
		report("tend, one entry of 10,000 in a 1 GB zip", "needle", p.Tend, "tool", "read", `{"path":"big.zip:wanted.txt"}`)
		report("unzip", "needle", "unzip", "-p", "big.zip", "wanted.txt")

		p.Run("", "sqlite3", "big.db", `PRAGMA journal_mode=off; CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, body BLOB);
			INSERT INTO t SELECT value, 'row' || value, zeroblob(980) FROM generate_series(1, 1000000); PRAGMA journal_mode=wal`)
		report("tend, one row of 1,000,000 in a 1 GB database", "row765432", p.Tend, "tool", "read", `{"path":"big.db:t:765432"}`)
		report("sqlite3", "row765432", "sqlite3", "big.db", "SELECT * FROM t WHERE id = 765432")
		report("tend, the preview of deleting that row", "row765432", p.Tend, "tool", "file_delete", `{"paths":["big.db:t:765432"]}`, "--dry-run")
		report("tend, inserting a row", "create", p.Tend, "tool", "write", `{"path":"big.db:t","content":"{}"}`, "--allow-write", "--yes")
	})
}

func bigZip(file io.Writer) {
	const entries, size = 10_000, 100_000
	w, noise := zip.NewWriter(file), rand.NewChaCha8([32]byte{})
	for n := range entries - 1 {
		entry := measure.Must(w.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("takes/%d/take %d.wav", n/100, n)}))
		measure.Must(io.CopyN(entry, noise, size))
	}
	measure.Must(measure.Must(w.Create("wanted.txt")).Write(bytes.Repeat([]byte("a line with the needle in it\n"), 1000)))
	measure.Check(w.Close())
}
