//go:build linux

// Command changes times whole tend processes that change files and run
// commands, beside the programs that a person would use instead.
//
//	go run ./bench/changes -tend ./tend [-tree LARGE_GIT_CHECKOUT]
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tend/bench/measure"
)

var (
	tend = flag.String("tend", "tend", "the binary to measure")
	tree = flag.String("tree", "", "a large git checkout, such as Linux, for the command bracket")
	runs = flag.Int("runs", 5, "how many runs each median is taken over")
)

func main() {
	flag.Parse()
	// The flood goes first, while this program is still smaller than tend.
	for _, benchmark := range []func(measure.Project){
		flood, moveAndUndo(1000), moveAndUndo(10_000), moveAndUndo(100_000),
		editLargeFile, replaceWithUnrelated, bracketSmallProject, growthBesideVideo,
	} {
		measure.InProject(*tend, "", benchmark)
	}
	if *tree != "" {
		measure.InProject(*tend, *tree, bracketLargeTree)
	}
}

func flood(p measure.Project) {
	got := p.Tool("bash", `{"command":"yes | head -c 500000000"}`)
	fmt.Printf("500 MB of output: %.0f ms, %.0f MiB\n", got.Wall, got.Memory)
}

func moveAndUndo(files int) func(measure.Project) {
	return func(p measure.Project) {
		for n := range files {
			p.Write(fmt.Sprintf("in/take %d.wav", n), measure.Lines("a", 1))
		}
		measure.Check(os.Mkdir(filepath.Join(p.Root, "out"), 0o755))
		var move, undo, mv measure.Samples
		for range *runs {
			move.Add(p.Tool("file_move", `{"items":[{"glob":"in/*.wav","to":"out/"}]}`))
			undo.Add(p.Run("", p.Tend, "undo"))
			mv.Add(p.Run("", "sh", "-c", "find in -type f -exec mv -t out {} +"))
			p.Run("", "sh", "-c", "find out -type f -exec mv -t in {} +")
		}
		fmt.Printf("move %d files: %v; undo: %v; mv: %v\n", files, move, undo, mv)
	}
}

func editLargeFile(p measure.Project) {
	p.Write("big.txt", measure.Lines("old", 50e6))
	var edit measure.Samples
	for n := range *runs {
		edit.Add(p.Tool("edit", fmt.Sprintf(`{"path":"big.txt","edits":[{"old_string":"line %d of","new_string":"edited"}]}`, 400_000+n)))
	}
	fmt.Printf("one-line edit of a 50 MB file: %v\n", edit)
}

func replaceWithUnrelated(p measure.Project) {
	p.Write("big.txt", measure.Lines("old", 20e6))
	digest := sha256.Sum256(measure.Must(os.ReadFile(filepath.Join(p.Root, "big.txt"))))
	var content bytes.Buffer
	measure.Lines("new", 20e6)(&content)
	arguments := fmt.Sprintf(`{"path":"big.txt#%.4x","content":%q}`, digest, content.Bytes())
	var diff measure.Samples
	for range *runs {
		diff.Add(p.Run(arguments, p.Tend, "tool", "write", "-", "--dry-run"))
	}
	fmt.Printf("preview of a 20 MB file replaced by an unrelated one: %v\n", diff)
}

// bracket returns the first and the warm time of a command that does nothing.
func bracket(p measure.Project) (first, warm measure.Samples) {
	first.Add(p.Tool("bash", `{"command":"true"}`))
	p.Tool("bash", `{"command":"true"}`) // reads again what was too new to trust
	for range *runs {
		warm.Add(p.Tool("bash", `{"command":"true"}`))
	}
	return first, warm
}

func bracketSmallProject(p measure.Project) {
	_, empty := bracket(p)
	for n := range 5000 {
		p.Write(fmt.Sprintf("pkg%d/file%d.go", n%250, n), measure.Lines(fmt.Sprint(n), 4000))
	}
	first, warm := bracket(p)
	fmt.Printf("a command in an empty project: %v; with 5,000 files: %v (the first: %v)\n", empty, warm, first)
}

func bracketLargeTree(p measure.Project) {
	first, warm := bracket(p)
	var status measure.Samples
	for range *runs {
		status.Add(p.Run("", "git", "status", "--porcelain"))
	}
	fmt.Printf("a command in %s: %v (the first: %v); git status: %v\n", filepath.Base(p.Root), warm, first, status)
}

func growthBesideVideo(p measure.Project) {
	p.Write("video.mov", measure.Lines("", 0))
	measure.Check(os.Truncate(filepath.Join(p.Root, "video.mov"), 5e9))
	for n := range 50 {
		p.Tool("bash", fmt.Sprintf(`{"command":"echo %d >> notes.txt"}`, n))
	}
	var size int64
	measure.Check(filepath.WalkDir(p.Home, func(_ string, entry fs.DirEntry, err error) error {
		measure.Check(err)
		size += measure.Must(entry.Info()).Size()
		return nil
	}))
	fmt.Printf("the store after 50 commands beside a 5 GB video: %d kB\n", size/1000)
}
