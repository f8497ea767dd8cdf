package search

import (
	"bytes"
	"io"
	"math"

	"tend/internal/search/walk"
)

const endOfFile = math.MaxInt64

// stretch reads the lines of a file that start before end.
type stretch struct {
	file     walk.File
	pos, end int64
}

func (s *stretch) Read(p []byte) (int, error) {
	const overshoot = 4096 // usually enough to finish the last line
	if left := max(s.end-s.pos, 0); left < int64(len(p)) && s.pos < s.end {
		p = p[:min(len(p), int(left)+overshoot)]
	}
	n, err := s.file.ReadAt(p, s.pos)
	if last := max(s.end-1-s.pos, 0); last < int64(n) {
		if i := bytes.IndexByte(p[last:n], '\n'); i >= 0 {
			return int(last) + i + 1, io.EOF
		}
	}
	s.pos += int64(n)
	return n, err
}

// skipLine moves past the next LF. It returns io.EOF if no line starts between there and end.
func (s *stretch) skipLine(scratch []byte) error {
	for size := 1024; s.pos < s.end; size *= 2 {
		size = min(size, len(scratch))
		n, err := s.file.ReadAt(scratch[:size], s.pos)
		if i := bytes.IndexByte(scratch[:n], '\n'); i >= 0 {
			s.pos += int64(i) + 1
			if s.pos < s.end {
				return nil
			}
			break
		}
		if err != nil {
			return err
		}
		s.pos += int64(n)
	}
	return io.EOF
}
