package text

import (
	"bytes"
	"errors"
	"io"
)

// EndsInCR reports whether lines end in CR alone, as classic Mac programs save
// them. That is so in text that has a CR and no LF. stored is positioned after
// the mark, and is read up to its first LF.
func (f Form) EndsInCR(stored io.Reader) (bool, error) {
	// The limits spare a huge file of one line, or of CR lines, a whole pass.
	const longestFirstLine, most = 64 << 10, 64 << 20
	decoded := f.decoder(stored)
	buffer := make([]byte, 4096)
	found := false
	for limit, read := longestFirstLine, 0; read < limit; {
		n, err := decoded.Read(buffer[:min(len(buffer), limit-read)])
		if bytes.IndexByte(buffer[:n], '\n') >= 0 {
			return false, nil
		}
		if bytes.IndexByte(buffer[:n], '\r') >= 0 {
			found = true
			limit = most
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, err
		}
		read += n
	}
	return found, nil
}

// crReader gives LF for each CR, so offsets stay as they are.
type crReader struct{ io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
