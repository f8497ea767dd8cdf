package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/zipdir"
)

const encryptedFlag = 1 << 0

type zipFile struct {
	file format.File
	*zip.Reader
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte(localMagic)) || bytes.HasPrefix(head, []byte(endMagic))
}

func openZip(file format.File) (archive, error) {
	r, err := zipdir.Open(file, file.Size, maxEntries)
	switch {
	case errors.Is(err, zip.ErrFormat) && !isZip(file.Head):
		return nil, mislabelled(file)
	case errors.Is(err, zip.ErrFormat):
		return nil, fault.New(fault.Failed, "%s is cut off or damaged: the list of entries at the end of a zip file is missing. Get a complete copy.", file.Name)
	case errors.Is(err, zipdir.ErrTooMany):
		return nil, tooMany(file)
	case err != nil:
		return nil, damaged(file, err)
	}
	for method, open := range map[uint16]func(io.Reader) (io.Reader, error){12: readBzip2, 93: readZstd, 95: readXz} {
		r.RegisterDecompressor(method, func(packed io.Reader) io.ReadCloser {
			content, err := open(packed)
			if err != nil {
				content = failing{err}
			}
			return io.NopCloser(content)
		})
	}
	return &zipFile{file, r}, nil
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func (z *zipFile) walk(visit func(member) bool) error {
	for index, f := range z.File {
		m := member{
			name: zipName(f), index: index, size: int64(min(f.UncompressedSize64, 1<<62)), mode: f.Mode(), modified: f.Modified,
			encrypted: f.Flags&encryptedFlag != 0, open: func() (io.Reader, error) { return z.reopen(index) },
		}
		if strings.HasSuffix(m.name, "/") {
			m.mode |= fs.ModeDir
		}
		if !visit(m) {
			break
		}
	}
	return nil
}

// zipName reads a name that is not UTF-8 in the code page that the format prescribes.
func zipName(f *zip.File) string {
	name := f.Name
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	return clean(name)
}

func (z *zipFile) reopen(index int) (io.Reader, error) {
	f := z.File[index]
	if f.Flags&encryptedFlag != 0 {
		return nil, fault.New(fault.Unsupported, "%s:%s is encrypted, and tend takes no passwords. Unpack it with the password first.", z.file.Name, zipName(f))
	}
	r, err := f.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fault.New(fault.Unsupported, "%s:%s is compressed by method %d; tend reads deflate, bzip2, xz and zstd. Unpack it with 7z.", z.file.Name, zipName(f), f.Method)
	}
	return r, err
}
