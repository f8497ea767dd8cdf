// Command changes times whole tend processes that change files and run
// commands, beside the programs that a person would use instead.
//
//	go run ./bench/changes -tend ./tend [-tree LARGE_GIT_CHECKOUT]
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	tend = flag.String("tend", "tend", "the binary to measure")
	tree = flag.String("tree", "", "a large git checkout, such as Linux, for the command bracket")
	runs = flag.Int("runs", 5, "how many runs each median is taken over")
)

func main() {
	flag.Parse()
	*tend = must(filepath.Abs(must(exec.LookPath(*tend))))
	for _, files := range []int{1000, 10_000, 100_000} {
		inScratch("", func(s scratch) { moveAndUndo(s, files) })
	}
	inScratch("", editLargeFile)
	inScratch("", replaceWithUnrelated)
	inScratch("", bracketSmallProject)
	inScratch("", growthBesideVideo)
	inScratch("", flood)
	if *tree != "" {
		inScratch(*tree, bracketLargeTree)
	}
}

func moveAndUndo(s scratch, files int) {
	for n := range files {
		s.put(fmt.Sprintf("in/take %d.wav", n), []byte("x"))
	}
	check(os.Mkdir(filepath.Join(s.root, "out"), 0o755))
	var move, undo, mv timings
	for range *runs {
		move.add(s.tool("file_move", `{"items":[{"glob":"in/*.wav","to":"out/"}]}`))
		undo.add(s.run("", *tend, "undo"))
		mv.add(s.run("", "sh", "-c", "find in -type f -exec mv -t out {} +"))
		s.run("", "sh", "-c", "find out -type f -exec mv -t in {} +")
	}
	fmt.Printf("move %d files: %v; undo: %v; mv: %v\n", files, move, undo, mv)
}

func numberedLines(word string, size int) []byte {
	var content bytes.Buffer
	for n := 0; content.Len() < size; n++ {
		fmt.Fprintf(&content, "%s line %d of a large file, with some words to fill it\n", word, n)
	}
	return content.Bytes()
}

func editLargeFile(s scratch) {
	s.put("big.txt", numberedLines("old", 50e6))
	var edit timings
	for n := range *runs {
		edit.add(s.tool("edit", fmt.Sprintf(`{"path":"big.txt","edits":[{"old_string":"line %d of","new_string":"edited"}]}`, 400_000+n)))
	}
	fmt.Printf("one-line edit of a 50 MB file: %v\n", edit)
}

func replaceWithUnrelated(s scratch) {
	old := numberedLines("old", 20e6)
	s.put("big.txt", old)
	arguments := fmt.Sprintf(`{"path":"big.txt#%.4x","content":%q}`, sha256.Sum256(old), numberedLines("new", 20e6))
	var diff timings
	for range *runs {
		diff.add(s.run(arguments, *tend, "tool", "write", "-", "--dry-run"))
	}
	fmt.Printf("preview of a 20 MB file replaced by an unrelated one: %v\n", diff)
}

// bracket returns the first and the warm time of a command that does nothing.
func (s scratch) bracket() (first time.Duration, warm timings) {
	first = s.tool("bash", `{"command":"true"}`)
	s.tool("bash", `{"command":"true"}`) // reads again what was too new to trust
	for range *runs {
		warm.add(s.tool("bash", `{"command":"true"}`))
	}
	return first.Round(time.Millisecond), warm
}

func bracketSmallProject(s scratch) {
	_, empty := s.bracket()
	for n := range 5000 {
		s.put(fmt.Sprintf("pkg%d/file%d.go", n%250, n), numberedLines(fmt.Sprint(n), 4000))
	}
	first, warm := s.bracket()
	fmt.Printf("a command in an empty project: %v; with 5,000 files: %v (the first: %v)\n", empty, warm, first)
}

func bracketLargeTree(s scratch) {
	first, warm := s.bracket()
	var status timings
	for range *runs {
		status.add(s.run("", "git", "status", "--porcelain"))
	}
	fmt.Printf("a command in %s: %v (the first: %v); git status: %v\n", filepath.Base(s.root), warm, first, status)
}

func growthBesideVideo(s scratch) {
	s.put("video.mov", nil)
	check(os.Truncate(filepath.Join(s.root, "video.mov"), 5e9))
	for n := range 50 {
		s.tool("bash", fmt.Sprintf(`{"command":"echo %d >> notes.txt"}`, n))
	}
	var size int64
	check(filepath.WalkDir(s.home, func(_ string, entry fs.DirEntry, err error) error {
		check(err)
		size += must(entry.Info()).Size()
		return nil
	}))
	fmt.Printf("the store after 50 commands beside a 5 GB video: %d kB\n", size/1000)
}

// flood has the command itself ask Linux for the peak memory of its parent, which is tend.
func flood(s scratch) {
	took := s.tool("bash", `{"command":"yes | head -c 500000000; awk '/VmHWM/ { print int($2 / 1024) }' /proc/$PPID/status > peak"}`)
	peak := bytes.TrimSpace(must(os.ReadFile(filepath.Join(s.root, "peak"))))
	fmt.Printf("500 MB of output: %v, and at most %s MiB of memory\n", took.Round(time.Millisecond), peak)
}

// scratch is a project and a tend home that last for one measurement.
type scratch struct{ root, home string }

func inScratch(root string, measure func(scratch)) {
	top := must(os.MkdirTemp("", "tend-bench"))
	defer os.RemoveAll(top)
	s := scratch{cmp.Or(root, filepath.Join(top, "project")), filepath.Join(top, "home")}
	check(os.MkdirAll(s.root, 0o755))
	measure(s)
}

func (s scratch) put(name string, content []byte) {
	path := filepath.Join(s.root, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, content, 0o644))
}

func (s scratch) tool(name, arguments string) time.Duration {
	return s.run(arguments, *tend, "tool", name, "-", "--allow-write", "--allow-command", "--yes")
}

func (s scratch) run(stdin, program string, args ...string) time.Duration {
	check(exec.Command("sync").Run()) // so that no run pays for the writes of another
	var output bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.root, append(os.Environ(), "TEND_HOME="+s.home)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &output, &output
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%v: %v\n%.500s", cmd.Args, err, output.String())
	}
	return time.Since(start)
}

type timings []time.Duration

func (t *timings) add(d time.Duration) { *t = append(*t, d) }

// String returns the median.
func (t timings) String() string {
	return slices.Sorted(slices.Values(t))[len(t)/2].Round(time.Millisecond).String()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
