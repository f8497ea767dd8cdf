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
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

var (
	tend = flag.String("tend", "tend", "the binary to measure")
	runs = flag.Int("runs", 11, "how many runs each median is taken over")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func main() {
	flag.Parse()
	*tend = must(filepath.Abs(must(exec.LookPath(*tend))))
	top := must(os.MkdirTemp("", "tend-bench"))
	defer os.RemoveAll(top)
	root := filepath.Join(top, "project")
	must(0, os.Mkdir(root, 0o755))
	must(0, os.Chdir(root))
	must(0, os.Setenv("TEND_HOME", filepath.Join(top, "home")))

	makeZip("big.zip")
	measure("tend, one entry of 10,000 in a 1 GB zip", "needle", *tend, "tool", "read", `{"path":"big.zip:wanted.txt"}`)
	measure("unzip", "needle", "unzip", "-p", "big.zip", "wanted.txt")

	must(exec.Command("sqlite3", "big.db", `PRAGMA journal_mode=off; CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, body BLOB);
		INSERT INTO t SELECT value, 'row' || value, zeroblob(980) FROM generate_series(1, 1000000); PRAGMA journal_mode=wal`).Output())
	measure("tend, one row of 1,000,000 in a 1 GB database", "row765432", *tend, "tool", "read", `{"path":"big.db:t:765432"}`)
	measure("sqlite3", "row765432", "sqlite3", "big.db", "SELECT * FROM t WHERE id = 765432")
	measure("tend, the preview of deleting that row", "row765432", *tend, "tool", "file_delete", `{"paths":["big.db:t:765432"]}`, "--dry-run")
	measure("tend, inserting a row", "create", *tend, "tool", "write", `{"path":"big.db:t","content":"{}"}`, "--allow-write", "--yes")
}

func makeZip(name string) {
	const entries, size = 10_000, 100_000
	file := must(os.Create(name))
	w, noise := zip.NewWriter(file), rand.NewChaCha8([32]byte{})
	for n := range entries - 1 {
		must(io.CopyN(must(w.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("takes/%d/take %d.wav", n/100, n)})), noise, size))
	}
	must(must(w.Create("wanted.txt")).Write(bytes.Repeat([]byte("a line with the needle in it\n"), 1000)))
	must(0, w.Close())
	must(0, file.Close())
}

// measure prints a command's median time and peak memory, with a warm page cache.
func measure(label, wanted string, command ...string) {
	var times []time.Duration
	var peak int64 // in KiB
	for range *runs {
		process := exec.Command(command[0], command[1:]...)
		start := time.Now()
		out := must(process.Output())
		times, peak = append(times, time.Since(start)), max(peak, process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if !bytes.Contains(out, []byte(wanted)) {
			log.Panicf("%s printed %q", label, out)
		}
	}
	slices.Sort(times)
	fmt.Printf("%s: %v, %d MiB\n", label, times[len(times)/2].Round(100*time.Microsecond), peak>>10)
}
