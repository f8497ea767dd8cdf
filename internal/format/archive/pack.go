package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"tend/internal/format"
)

// Addition is an entry to pack. Only a file's is opened.
type Addition struct {
	Entry
	Open func() (io.ReadCloser, error)
}

// CanCreate reports whether a name tells which kind of archive to make.
func CanCreate(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".zip" || extension == ".tar" || namedCompressedTar(name)
}

// Create writes a new archive, of the kind that its name tells.
func Create(w io.Writer, name string, additions []Addition) error {
	var packed io.WriteCloser
	var err error
	switch strings.ToLower(path.Ext(name)) {
	case ".zip":
		return writeZip(w, additions)
	case ".tar":
		return writeTar(w, additions)
	case ".bz2":
		packed, err = bzip2writer.NewWriter(w, nil)
	case ".xz":
		packed, err = xz.NewWriter(w)
	case ".zst":
		packed, err = zstd.NewWriter(w)
	default:
		packed = gzip.NewWriter(w)
	}
	if err != nil {
		return err
	}
	err = writeTar(packed, additions)
	return errors.Join(err, packed.Close())
}

// Extend returns an archive with more entries, which replace those of the same names.
func Extend(ctx context.Context, file format.File, additions []Addition) ([]byte, error) {
	a, err := openEntries(ctx, file)
	if err != nil {
		return nil, err
	}
	names := make(map[string]bool, len(additions))
	for _, addition := range additions {
		names[addition.Name] = true
	}
	c := changes{deleted: map[int]bool{}, packed: additions}
	var members []member
	err = a.walk(func(m member) bool {
		members = append(members, m)
		c.deleted[m.index] = names[m.name]
		return true
	})
	if err != nil {
		return nil, err
	}
	if err := c.keepLinks(file, members); err != nil {
		return nil, err
	}
	return a.rewrite(c)
}

func (a Addition) storedName() string {
	if a.Mode.IsDir() {
		return a.Name + "/"
	}
	return a.Name
}

func (a Addition) copyTo(w io.Writer) error {
	if !a.Mode.IsRegular() {
		return nil
	}
	content, err := a.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}

// compressedAlready lists the kinds of file that deflating would only slow down.
var compressedAlready = []string{".jpg", ".jpeg", ".heic", ".png", ".mp3", ".m4a", ".flac", ".mp4", ".mov", ".zip", ".gz"}

func writeZip(out io.Writer, additions []Addition) error {
	w := zip.NewWriter(out)
	compressor, _ := flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	w.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
		compressor.Reset(entry)
		return compressor, nil
	})
	for _, a := range additions {
		header := &zip.FileHeader{Name: a.storedName(), Modified: a.Modified}
		header.SetMode(a.Mode)
		if !slices.Contains(compressedAlready, strings.ToLower(path.Ext(a.Name))) {
			header.Method = zip.Deflate
		}
		entry, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if a.Mode&fs.ModeSymlink != 0 {
			_, err = io.WriteString(entry, a.Target)
		} else {
			err = a.copyTo(entry)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// zipRecords returns the additions, ready to follow the records of another zip.
func zipRecords(additions []Addition, after int) ([]*record, error) {
	var packed bytes.Buffer
	if err := writeZip(&packed, additions); err != nil {
		return nil, err
	}
	layout, err := splitZip(packed.Bytes(), len(additions), 0)
	if err != nil {
		return nil, err
	}
	for _, r := range layout.records {
		r.offset += after
	}
	return layout.records, nil
}

func writeTar(out io.Writer, additions []Addition) error {
	if err := writeTarEntries(out, additions); err != nil {
		return err
	}
	_, err := out.Write(make([]byte, 2*blockSize))
	return err
}

func writeTarEntries(out io.Writer, additions []Addition) error {
	w := tar.NewWriter(out)
	for _, a := range additions {
		header := &tar.Header{Name: a.storedName(), Mode: int64(a.Mode.Perm()), ModTime: a.Modified, Linkname: a.Target}
		switch {
		case a.Mode.IsDir():
			header.Typeflag = tar.TypeDir
		case a.Mode&fs.ModeSymlink != 0:
			header.Typeflag = tar.TypeSymlink
		default:
			header.Size = a.Size
		}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if err := a.copyTo(w); err != nil {
			return err
		}
	}
	return w.Flush()
}
