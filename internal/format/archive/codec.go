package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

// codec is a kind of compression.
type codec struct {
	reader func(io.Reader) (io.Reader, error)
	// writer compresses as the old file was, as far as that tells.
	writer func(w io.Writer, old format.File) (io.WriteCloser, error)
}

func codecOf(head []byte) *codec {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b\x08"):
		return &codec{func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }, writeGzip}
	case starts("BZh") && len(head) >= 10 && (string(head[4:10]) == "1AY&SY" || string(head[4:10]) == "\x17rE8P\x90"):
		return &codec{readBzip2, func(w io.Writer, old format.File) (io.WriteCloser, error) {
			return bzip2writer.NewWriter(w, &bzip2writer.WriterConfig{Level: int(old.Head[3] - '0')})
		}}
	case starts("\xfd7zXZ\x00"):
		return &codec{readXz, func(w io.Writer, _ format.File) (io.WriteCloser, error) { return xz.NewWriter(w) }}
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"):
		return &codec{readZstd, func(w io.Writer, _ format.File) (io.WriteCloser, error) { return zstd.NewWriter(w) }}
	}
	return nil
}

func readBzip2(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }

// readZstd starts no goroutine, so its reader needs no closing.
func readZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
}

func writeGzip(w io.Writer, old format.File) (io.WriteCloser, error) {
	was, err := gzip.NewReader(old.Reader())
	if err != nil {
		return nil, err
	}
	out := gzip.NewWriter(w)
	out.Header = was.Header
	out.Extra = nil // it may index the old blocks
	return out, nil
}

// inflate streams what a file holds, until ctx ends.
func (c *codec) inflate(ctx context.Context, file format.File) (io.Reader, error) {
	r, err := c.reader(bufio.NewReaderSize(file.Reader(), 64<<10))
	return &bounded{ctx: ctx, content: r, name: file.Name, limit: min(maxScanned, smallContent+file.Size*maxRatio)}, damaged(file, err)
}

// head returns the first block of what a file holds.
func (c *codec) head(file format.File) ([]byte, error) {
	r, err := c.reader(bufio.NewReader(file.Reader()))
	if err != nil {
		return nil, damaged(file, err)
	}
	head, err := io.ReadAll(io.LimitReader(r, blockSize))
	return head, damaged(file, err)
}

func (c *codec) deflate(data []byte, old format.File) ([]byte, error) {
	var out bytes.Buffer
	w, err := c.writer(&out, old)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

// bounded ends when its context does, or past a limit.
type bounded struct {
	ctx         context.Context
	content     io.Reader
	name        string
	read, limit int64
}

func (r *bounded) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.read > r.limit {
		return 0, fault.New(fault.TooLarge, "%s unpacks to more than %s, the limit for a file of its size. Use a command for it.", r.name, text.Size(r.limit))
	}
	n, err := r.content.Read(p)
	r.read += int64(n)
	return n, err
}

// unpack returns the content of a file that is only compressed.
func unpack(ctx context.Context, file format.File) (*format.Entry, error) {
	inflate := func() (io.Reader, error) { return codecOf(file.Head).inflate(ctx, file) }
	r, err := inflate()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, change.MaxEditable+1))
	if err != nil || len(data) <= change.MaxEditable {
		return held(data), damaged(file, err)
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(r, maxEntrySize))
	size := int64(len(data)) + rest
	if size > maxEntrySize {
		return nil, fault.New(fault.TooLarge, "%s unpacks to more than %s, which is the limit. Use a command for it.", file.Name, text.Size(maxEntrySize))
	}
	return streamed(file, size, inflate), damaged(file, err)
}

// readPacked gives the text of a compressed file to those who do not open it as a container.
func readPacked(ctx context.Context, file format.File, yield func(format.Section) bool) error {
	entry, err := unpack(ctx, file)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.NewSectionReader(entry, 0, min(entry.Size, change.MaxEditable)))
	if err != nil {
		return err
	}
	if doc, err := text.Decode(data, ""); err == nil {
		yield(format.Section{Text: string(doc.Body)})
	}
	return nil
}
