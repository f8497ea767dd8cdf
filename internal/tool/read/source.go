package read

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

const bufferSize = 64 << 10

// source is an open file that can be streamed from its start any number of
// times. Only a small one is held in memory.
type source struct {
	ctx context.Context
	// name is how results show it, and key what its revision is kept under.
	name, key string
	reader    io.ReaderAt
	closer    io.Closer
	size      int64
	// path is set for a local file, and packed for the content of a compressed one.
	path   workspace.Path
	packed *source
	// private is set unless it is, or lies in, a local file that no rule keeps private.
	private bool
	// mediaType and notes come from a scheme.
	mediaType string
	notes     []string

	form   text.Form
	binary bool
	head   []byte
	// content is the whole of a small file, so that every pass sees the same bytes.
	content []byte
}

func openFile(ctx context.Context, path workspace.Path, encodingName string) (*source, error) {
	file, err := path.Open()
	if err != nil {
		return nil, err
	}
	s := &source{ctx: ctx, name: path.Name, key: path.Abs, path: path, reader: file, closer: file, size: path.Info.Size()}
	return s, s.load(encodingName)
}

// load reads the start of the file, or all of a small one. It closes the file if it fails.
func (s *source) load(encodingName string) (err error) {
	limit := int64(text.SniffSize)
	if s.size <= revision.MaxKept {
		limit = revision.MaxKept + 1
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(limit, s.size)+bytes.MinRead))
	_, err = buffer.ReadFrom(io.NewSectionReader(s.reader, 0, limit))
	if err == nil {
		s.form, err = text.Detect(buffer.Bytes(), encodingName)
	}
	if err == nil && int64(buffer.Len()) == limit && !s.form.IsBinary(buffer.Bytes()) {
		s.form.CR, err = s.form.EndsInCR(s.stored(int64(len(s.form.Mark))))
	}
	if err != nil {
		s.close()
		return err
	}
	if int64(buffer.Len()) < limit {
		s.content, s.size = buffer.Bytes(), int64(buffer.Len())
	}
	s.head, s.binary = buffer.Bytes()[:min(buffer.Len(), text.SniffSize)], s.form.IsBinary(buffer.Bytes())
	return nil
}

func (s *source) close() {
	if s.closer != nil {
		_ = s.closer.Close()
	}
}

// ReadAt reads stored bytes, and stops a long scan when the call is interrupted.
func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if s.content != nil {
		return bytes.NewReader(s.content).ReadAt(p, offset)
	}
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.reader.ReadAt(p, offset)
}

func (s *source) stored(from int64) io.Reader {
	return io.NewSectionReader(s, from, max(0, s.size-from))
}

// text streams the file as UTF-8, without its mark.
func (s *source) text() *bufio.Reader {
	return bufio.NewReaderSize(s.form.Reader(s.stored(int64(len(s.form.Mark)))), int(min(bufferSize, s.size+1)))
}

// textStart is the byte offset of the text's first character. Offsets count
// the file's own bytes, or those of its UTF-8 form if it is stored otherwise.
func (s *source) textStart() int {
	if s.form.IsUTF8() {
		return len(s.form.Mark)
	}
	return 0
}

// survey is what only a pass over the whole file tells.
type survey struct {
	digest string
	lines  int
	// content is where the bytes that pages can show start and end.
	content text.Span
	notUTF8 bool
}

func (s *source) survey() (survey, error) {
	if s.size > change.MaxEditable {
		return survey{}, nil
	}
	var facts survey
	var err error
	facts.digest, err = change.DigestOf(s.stored(0))
	if err != nil {
		return survey{}, err
	}
	var size int
	facts.lines, size, err = countLines(s.text())
	if err != nil {
		return survey{}, err
	}
	facts.content = text.Span{Start: s.textStart(), End: s.textStart() + size}
	if s.content != nil {
		facts.notUTF8 = text.Doc{Form: s.form, Body: s.content}.UnknownEncoding()
		return facts, nil
	}
	_, err = io.Copy(io.Discard, transform.NewReader(s.text(), encoding.UTF8Validator))
	facts.notUTF8 = errors.Is(err, encoding.ErrInvalidUTF8)
	// The page and the digest came from separate passes, and must belong together.
	file, local := s.reader.(*os.File)
	if !local || s.path.Info == nil {
		return facts, nil
	}
	if now, err := file.Stat(); err != nil || now.Size() < s.size || now.Size() == s.size && !now.ModTime().Equal(s.path.Info.ModTime()) {
		return survey{}, fault.New(fault.Stale, "%s changed while it was being read. Read it again.", s.name)
	}
	return facts, nil
}

// countLines counts a last line that has no ending too.
func countLines(r io.Reader) (lines, size int, err error) {
	counter := lineCounter{last: '\n'}
	copied, err := io.Copy(&counter, r)
	if counter.last != '\n' {
		counter.endings++
	}
	return counter.endings, int(copied), err
}

type lineCounter struct {
	endings int
	last    byte
}

func (c *lineCounter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		c.endings, c.last = c.endings+bytes.Count(p, []byte{'\n'}), p[len(p)-1]
	}
	return len(p), nil
}
