package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ulikunitz/xz"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/format"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(name string, data []byte) format.File {
	return format.File{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Name: name, Head: data[:min(len(data), 8192)]}
}

// zipOf and tarOf take pairs of a name and its content.
func zipOf(lead string, pairs ...string) []byte {
	out := bytes.NewBufferString(lead)
	w := zip.NewWriter(out)
	_ = w.SetComment("whole")
	for i := 0; i < len(pairs); i += 2 {
		header := &zip.FileHeader{Name: pairs[i], Method: zip.Deflate, Comment: "own", Modified: time.Unix(1e9, 0)}
		header.SetMode(0o750)
		must(io.WriteString(must(w.CreateHeader(header)), pairs[i+1]))
	}
	_ = w.Close()
	return out.Bytes()
}

func tarOf(pairs ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		header := &tar.Header{Name: pairs[i], Size: int64(len(pairs[i+1])), Mode: 0o750, Uname: "ash", PAXRecords: map[string]string{"SCHILY.xattr.user.a": "b"}}
		if target, isLink := strings.CutPrefix(pairs[i+1], "="); isLink {
			header.Typeflag, header.Linkname, header.Size = tar.TypeLink, target, 0
		}
		_ = w.WriteHeader(header)
		_, _ = io.WriteString(w, pairs[i+1])
	}
	_ = w.Close()
	return append(out.Bytes(), make([]byte, roundUp(out.Len(), recordSize)-out.Len())...)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write(data))
	_ = w.Close()
	return out.Bytes()
}

func content(t *testing.T, file format.File, selector string) (string, error) {
	entry, err := Format{}.Open(t.Context(), file, selector)
	if entry == nil {
		return "", err
	}
	data, err := io.ReadAll(io.NewSectionReader(entry, 0, entry.Size))
	return string(data), err
}

func TestOtherEntriesKeepEveryByte(t *testing.T) {
	for name, old := range map[string][]byte{
		"a.zip":      zipOf("", "a", "1", "b", "2"),
		"script.zip": zipOf("#!/bin/sh\n", "a", "1", "b", "2"),
		"a.tar":      tarOf("a", "1", strings.Repeat("long/", 40)+"b", "2"),
	} {
		added := must(Format{}.Rewrite(t.Context(), fileOf(name, old), []format.Edit{{Name: "c/é", Content: []byte("3")}}))
		if got := must(content(t, fileOf(name, added), "c/é")); got != "3" {
			t.Errorf("%s: the new entry holds %q", name, got)
		}
		if again := must(Format{}.Rewrite(t.Context(), fileOf(name, added), []format.Edit{{Name: "c/é", Delete: true}})); !bytes.Equal(again, old) {
			t.Errorf("%s: adding and deleting an entry changed other bytes", name)
		}
	}
}

func TestAReplacedEntryKeepsItsMetadata(t *testing.T) {
	edit := []format.Edit{{Name: "a", Content: []byte(strings.Repeat("new", 400))}}
	data := must(Format{}.Rewrite(t.Context(), fileOf("a.zip", zipOf("", "a", "1", "b", "2")), edit))
	z := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	if f := z.File[0]; z.Comment != "whole" || f.Comment != "own" || f.Mode() != 0o750 || time.Since(f.Modified) > time.Hour || !bytes.Equal(must(io.ReadAll(must(f.Open()))), edit[0].Content) {
		t.Errorf("zip: %+v", f.FileHeader)
	}
	r := tar.NewReader(bytes.NewReader(must(Format{}.Rewrite(t.Context(), fileOf("a.tar", tarOf("a", "1", "b", "2")), edit))))
	if h := must(r.Next()); h.Uname != "ash" || h.Mode != 0o750 || h.PAXRecords["SCHILY.xattr.user.a"] != "b" || !bytes.Equal(must(io.ReadAll(r)), edit[0].Content) || must(r.Next()).Name != "b" {
		t.Errorf("tar: %+v", h)
	}
}

func TestNamesAsProgramsStoreThem(t *testing.T) {
	z := fileOf("a.zip", zipOf("", `dir\win.txt`, "win", "gr\x81n", "dos", "cafe\u0301", "mac", "log", "short", "log:1", "long", "twin", "old", "twin", "new"))
	for selector, want := range map[string]string{"dir/win.txt": "win", "grün": "dos", "caf\u00e9": "mac", "log:1": "long", "log:2": "short", "twin": "new"} {
		if got := must(content(t, z, selector)); got != want {
			t.Errorf("%s holds %q, want %q", selector, got, want)
		}
	}
}

func TestHardLinks(t *testing.T) {
	file := fileOf("a.tar", tarOf("./a", "shared", "./b", "=./a"))
	if got := must(content(t, file, "b")); got != "shared" {
		t.Errorf("the link holds %q", got)
	}
	if _, err := (Format{}).Rewrite(t.Context(), file, []format.Edit{{Name: "a", Delete: true}}); !fault.Is(err, fault.Unsupported) {
		t.Errorf("deleting a link's target: %v", err)
	}
}

func TestACutOffArchiveSaysSo(t *testing.T) {
	for name, whole := range map[string][]byte{"a.zip": zipOf("", "a", "1"), "a.tar.gz": gzipped(tarOf("a", "1")), "a.tar": tarOf("a", strings.Repeat("x", 2000))[:3000]} {
		for size := len(whole) - 1; size >= 4 && (name != "a.tar" || size > 1536); size -= 3 {
			if _, err := content(t, fileOf(name, whole[:size]), "a"); err == nil || !strings.Contains(err.Error(), "cut off") {
				t.Fatalf("%d bytes of %s: %v", size, name, err)
			}
		}
	}
}

func TestAnEntryPastTheLimitIsRefusedUnread(t *testing.T) {
	var zipped, tarred bytes.Buffer
	w := zip.NewWriter(&zipped)
	must(w.CreateRaw(&zip.FileHeader{Name: "a", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	_ = w.Close()
	_ = tar.NewWriter(&tarred).WriteHeader(&tar.Header{Name: "a", Size: 1 << 40})
	for _, file := range []format.File{fileOf("a.zip", zipped.Bytes()), fileOf("a.tgz", gzipped(tarred.Bytes()))} {
		if _, err := content(t, file, "a"); !fault.Is(err, fault.TooLarge) {
			t.Errorf("%s: %v", file.Name, err)
		}
	}
}

func TestALargeEntryIsStreamed(t *testing.T) {
	large := strings.Repeat("x", change.MaxEditable) + "end"
	entry := must(Format{}.Open(t.Context(), fileOf("a.tar", tarOf("first", "1", "a", large)), "a"))
	for _, offset := range []int64{entry.Size - 4, 1} {
		got := must(io.ReadAll(io.NewSectionReader(entry, offset, 8)))
		if !entry.Streamed || len(got) < 4 || !strings.HasPrefix(large[offset:], string(got)) {
			t.Errorf("at %d: %q, streamed: %v", offset, got, entry.Streamed)
		}
	}
}

func TestMoreEntriesThanAPlainZipCounts(t *testing.T) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := range 1 << 16 {
		must(w.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)}))
	}
	_ = w.Close()
	data := must(Format{}.Rewrite(t.Context(), fileOf("a.zip", out.Bytes()), []format.Edit{{Name: "new"}}))
	if count := len(must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File); count != 1<<16+1 {
		t.Errorf("%d entries", count)
	}
}

func TestAnXzDictionaryPastTheLimitIsRefused(t *testing.T) {
	var out bytes.Buffer
	w := must(xz.NewWriter(&out))
	must(w.Write(tarOf("a", "text")))
	_ = w.Close()
	data := out.Bytes()
	if got, err := content(t, fileOf("a.txz", data), "a"); got != "text" {
		t.Fatalf("got %q, %v", got, err)
	}
	header := data[12:24]
	header[4] = 36 // 1 GiB
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	if _, err := content(t, fileOf("a.txz", data), "a"); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}
