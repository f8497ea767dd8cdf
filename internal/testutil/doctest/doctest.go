// Package doctest makes small zips for the tests of formats, and reads documents whole.
package doctest

import (
	"archive/zip"
	"bytes"
	"testing"

	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// Zip takes names and contents in turn.
func Zip(t testing.TB, entries ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(entries); i += 2 {
		entry, err := archive.Create(entries[i])
		if err != nil {
			t.Fatal(err)
		}
		if _, err := entry.Write([]byte(entries[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// File returns bytes as a format takes them.
func File(name string, data []byte) format.File {
	return format.File{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Name: name, Head: data}
}

// Package opens a [Zip] of the entries.
func Package(t testing.TB, entries ...string) *office.Package {
	t.Helper()
	data := Zip(t, entries...)
	files, err := office.Open(t.Context(), bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Texts returns the text of each part, and closes the document.
func Texts(t testing.TB, d doc.Document) []string {
	t.Helper()
	defer d.Close()
	_, names := d.Parts()
	texts := make([]string, len(names))
	for i := range names {
		for more := true; more; {
			part, err := d.Read(i)
			if err != nil {
				t.Fatal(err)
			}
			texts[i] += part.Text
			more = part.More
		}
	}
	return texts
}
