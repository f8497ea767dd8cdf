package archive

import (
	"bufio"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// readXz checks the dictionary first, as the decoder allocates whatever the file asks for.
func readXz(r io.Reader) (io.Reader, error) {
	const longestHeaders = 64
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(longestHeaders) // the decoder reports a file that is cut off
	if size := xzDictionary(head); size > maxWindow {
		return nil, fault.New(fault.TooLarge, "the xz data needs a dictionary of %s, and the limit is %s. Use a command for it.", text.Size(size), text.Size(maxWindow))
	}
	return xz.NewReader(buffered)
}

// xzDictionary returns the size that the first block asks for, or 0.
func xzDictionary(head []byte) int64 {
	const flagsAt, hasSizes, lzma2 = 13, 0xc0, 0x21
	if len(head) <= flagsAt {
		return 0
	}
	filter := head[flagsAt+1:]
	for range bits.OnesCount8(head[flagsAt] & hasSizes) {
		_, n := binary.Uvarint(filter)
		filter = filter[max(n, 0):]
	}
	if len(filter) < 3 || filter[0] != lzma2 {
		return 0
	}
	size, _ := lzma.DecodeDictCap(filter[2]) // the decoder reports a bad one
	return size
}
