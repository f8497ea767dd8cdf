package pdf

import "github.com/tetratelabs/wazero/experimental"

// usualMemory is enough for most documents.
const usualMemory = 32 << 20

// memory is pdfium's. It moves at most once, since the copies that growing in
// steps leaves behind come to several times its size. Pages that are never touched cost nothing.
type memory struct{ bytes []byte }

func newMemory(_, _ uint64) experimental.LinearMemory {
	return &memory{make([]byte, 0, usualMemory)}
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		larger := make([]byte, maxMemory)
		copy(larger, m.bytes)
		m.bytes = larger
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

// Free leaves it to the collector, as an interrupted call may still be using it.
func (*memory) Free() {}
