//go:build linux

// Command changes times whole tend processes that change files and run
// commands, beside the programs that a person would use instead.
//
//	go run ./bench/changes -tend ./tend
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
	runs = flag.Int("runs", 5, "how many runs each median is taken over")
)

func main() {
	flag.Parse()
	// The flood goes first, while this program is still smaller than tend.
	for _, benchmark := range []func(measure.Project){
		flood, moveAndUndo(1000), moveAndUndo(10_000), moveAndUndo(100_000),
		editLargeFile, replaceWithUnrelated, growthBesideVideo,
	} {
		measure.InProject(*tend, "", benchmark)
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
