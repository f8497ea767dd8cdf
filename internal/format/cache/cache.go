// Package cache keeps what was costly to extract from a file, by the digest of
// that file. It is readable by its owner only, bounded, and safe to lose, so a
// failure to use it is only a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tend/internal/base/ownfiles"
	"tend/internal/format"
)

const (
	// MaxEntry is the size of the largest thing that is kept.
	MaxEntry = 32 << 20
	maxTotal = 256 << 20
	maxAge   = 30 * 24 * time.Hour
	// block is what a file takes on a disk at least.
	block = 4096
)

// Entry is the place for one thing that is made from one content. The zero value keeps nothing.
type Entry struct{ path string }

// build tells this program from others, whose readers may give another text.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable() // without a path, Stat fails
	info, err := os.Stat(path)
	if err != nil {
		return time.Now().String()
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// For returns the place for a product, such as "text", of a file. A private file has none.
func For(file format.File, product string) Entry {
	if file.Cache == "" || file.Private {
		return Entry{}
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q\n", build(), product, file.Extension())
	if _, err := io.Copy(digest, file.Reader()); err != nil {
		return Entry{}
	}
	return Entry{filepath.Join(folderIn(file.Cache), hex.EncodeToString(digest.Sum(nil)))}
}

func folderIn(cache string) string { return filepath.Join(cache, "extracted") }

// Get returns what was put there, if it is still whole.
func (e Entry) Get() ([]byte, bool) {
	stored, err := os.ReadFile(e.path)
	if err != nil || len(stored) <= crc32.Size {
		return nil, false
	}
	data := stored[crc32.Size:]
	if binary.BigEndian.Uint32(stored) != crc32.ChecksumIEEE(data) {
		return nil, false
	}
	_ = os.Chtimes(e.path, time.Time{}, time.Now()) // Trim goes by the last use
	return data, true
}

// Put stores data. Call [Trim] after the last of a batch.
func (e Entry) Put(data []byte) {
	if e.path == "" || len(data) > MaxEntry {
		return
	}
	sum := binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
	_ = ownfiles.WriteUnsynced(e.path, io.MultiReader(bytes.NewReader(sum), bytes.NewReader(data)))
}

// Trim removes, from tend's cache folder, the entries that are old or were used least recently.
func Trim(cache string) { trim(cache, maxTotal) }

func trim(cache string, room int64) {
	if cache == "" {
		return
	}
	entries, _ := os.ReadDir(folderIn(cache))
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos {
		room -= max(info.Size(), block)
		if room < 0 || time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(folderIn(cache), info.Name()))
		}
	}
}
