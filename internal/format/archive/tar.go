package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
)

const (
	blockSize  = 512
	recordSize = 20 * blockSize
)

type tarFile struct {
	ctx  context.Context
	file format.File
	// packing is nil for a plain tar.
	packing *codec
}

// isTar tells by the first header's checksum, which the oldest tars have too.
func isTar(head []byte) bool {
	const sumAt, sumEnd = 148, 156
	if len(head) < blockSize {
		return false
	}
	stated, err := strconv.ParseInt(strings.Trim(string(head[sumAt:sumEnd]), " \x00"), 8, 64)
	for i, b := range head[:blockSize] {
		if i >= sumAt && i < sumEnd {
			b = ' '
		}
		stated -= int64(b)
	}
	return err == nil && stated == 0
}

// holdsTar tells by the first block of a compressed file's content.
func holdsTar(file format.File, head []byte) bool {
	return isTar(head) || namedCompressedTar(file.Name) && isEmptyTar(head)
}

func isEmptyTar(head []byte) bool {
	return len(head) >= blockSize && len(bytes.Trim(head, "\x00")) == 0
}

func namedCompressedTar(name string) bool {
	name = strings.ToLower(name)
	for _, suffix := range []string{".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

func (t *tarFile) stream() (io.Reader, error) {
	if t.packing == nil {
		return t.file.Reader(), nil // which lets the reader seek past content
	}
	return t.packing.inflate(t.ctx, t.file)
}

// next is r.Next for a reader that never writes what it reads to disk.
func next(r *tar.Reader) (*tar.Header, error) {
	header, err := r.Next()
	if errors.Is(err, tar.ErrInsecurePath) {
		err = nil
	}
	return header, err
}

func (t *tarFile) walk(visit func(member) bool) error {
	stream, err := t.stream()
	if err != nil {
		return err
	}
	r := tar.NewReader(stream)
	for index := 0; index < maxEntries; index++ {
		header, err := next(r)
		if errors.Is(err, io.EOF) {
			// The checksum of a compressed file comes last.
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20))
			return damaged(t.file, err)
		} else if err != nil {
			return damaged(t.file, err)
		}
		m := member{
			name: clean(header.Name), index: index, size: header.Size, mode: header.FileInfo().Mode(), modified: header.ModTime,
			target: header.Linkname, open: func() (io.Reader, error) { return r, nil },
		}
		if header.Typeflag == tar.TypeLink {
			m.target = clean(m.target)
		}
		if m.mode.IsDir() && m.name != "" && !strings.HasSuffix(m.name, "/") {
			m.name += "/"
		}
		if header.Typeflag != tar.TypeXGlobalHeader && !visit(m) {
			return nil
		}
	}
	return tooMany(t.file)
}

func (t *tarFile) reopen(index int) (io.Reader, error) {
	stream, err := t.stream()
	r := tar.NewReader(stream)
	for i := 0; i <= index && err == nil; i++ {
		_, err = next(r)
	}
	return r, err
}

func (t *tarFile) rewrite(c changes) ([]byte, error) {
	stream, err := t.stream()
	if err != nil {
		return nil, err
	}
	old, err := io.ReadAll(io.LimitReader(stream, maxRewritten+1))
	if err != nil {
		return nil, damaged(t.file, err)
	}
	if len(old) > maxRewritten {
		return nil, fault.New(fault.TooLarge, "%s unpacks to more than %s, the limit for changing a tar. Use a command for it.", t.file.Name, text.Size(maxRewritten))
	}
	updated, err := spliceTar(old, c)
	if err != nil || t.packing == nil {
		return updated, damaged(t.file, err)
	}
	return t.packing.deflate(updated, t.file)
}

func spliceTar(old []byte, c changes) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, len(old)+recordSize))
	source := bytes.NewReader(old)
	r := tar.NewReader(source)
	start, last := 0, &tar.Header{}
	for index := 0; ; index++ {
		header, err := next(r)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if _, err := io.Copy(io.Discard, r); err != nil {
			return nil, err
		}
		end := min(len(old), roundUp(len(old)-source.Len(), blockSize))
		if content, ok := c.replaced[index]; ok {
			if err := writeTarEntry(out, *header, content); err != nil {
				return nil, err
			}
		} else if !c.deleted[index] {
			out.Write(old[start:end])
		}
		start, last = end, header
	}
	for _, edit := range c.added {
		// A new entry is written as its neighbour was.
		header := tar.Header{Name: edit.Name, Mode: 0o644, Uid: last.Uid, Gid: last.Gid, Uname: last.Uname, Gname: last.Gname}
		if strings.HasPrefix(last.Name, "./") {
			header.Name = "./" + header.Name
		}
		if err := writeTarEntry(out, header, edit.Content); err != nil {
			return nil, err
		}
	}
	if err := writeTarEntries(out, c.packed); err != nil {
		return nil, err
	}
	if len(bytes.Trim(old[start:], "\x00")) > 0 {
		out.Write(old[start:]) // another archive, or a signature, follows the end
	} else {
		out.Write(make([]byte, roundUp(out.Len()+2*blockSize, recordSize)-out.Len()))
	}
	return out.Bytes(), nil
}

func writeTarEntry(out io.Writer, header tar.Header, content []byte) error {
	header.Typeflag = tar.TypeReg
	header.Size = int64(len(content))
	header.ModTime = time.Now().Truncate(time.Second)
	w := tar.NewWriter(out)
	if err := w.WriteHeader(&header); err != nil {
		return err
	}
	if _, err := w.Write(content); err != nil {
		return err
	}
	return w.Flush()
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
