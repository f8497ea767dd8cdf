package wire

import (
	"io"
	"slices"
)

// Body is a request in pieces. They are read where they lie: joining them
// would allocate the size of the whole history at every step.
type Body [][]byte

// Frame is how many pieces [NewBody] adds to a list.
const Frame = 5

// NewBody returns a JSON object: the fields of head, the tools if there are
// any, and last a list, whose pieces must include their commas. The
// object takes the list's memory if that has room for Frame more pieces.
func NewBody(head any, tools []byte, listName string, list Body) Body {
	fields := Marshal(head)
	start := Body{fields[:len(fields)-1]}
	if tools != nil {
		start = append(start, []byte(`,"tools":`), tools)
	}
	start = append(start, []byte(`,"`+listName+`":[`))
	return append(slices.Insert(list, 0, start...), []byte("]}"))
}

var comma = []byte(",")

// With appends elements of a list, with commas between all.
func (b Body) With(elements ...[]byte) Body {
	for _, element := range elements {
		if len(b) > 0 {
			b = append(b, comma)
		}
		b = append(b, element)
	}
	return b
}

func (b Body) size() int64 {
	var size int64
	for _, piece := range b {
		size += int64(len(piece))
	}
	return size
}

func (b Body) open() io.ReadCloser { return io.NopCloser(&bodyReader{rest: b}) }

// bodyReader leaves the pieces as they are, where net.Buffers would need a copy of their list.
type bodyReader struct {
	piece []byte
	rest  Body
}

func (r *bodyReader) Read(p []byte) (int, error) {
	filled := 0
	for filled < len(p) {
		if len(r.piece) == 0 {
			if len(r.rest) == 0 {
				return filled, io.EOF
			}
			r.piece, r.rest = r.rest[0], r.rest[1:]
		}
		n := copy(p[filled:], r.piece)
		r.piece = r.piece[n:]
		filled += n
	}
	return filled, nil
}
