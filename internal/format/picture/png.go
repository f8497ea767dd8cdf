package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// withoutSpoiltExtras drops a PNG's optional chunks whose checksum is wrong. Viewers skip them, and the decoder would refuse the image.
func withoutSpoiltExtras(data []byte) []byte {
	const signature, frame, optional = "\x89PNG\r\n\x1a\n", 12, 0x20
	if !bytes.HasPrefix(data, []byte(signature)) {
		return data
	}
	kept, rest := append(make([]byte, 0, len(data)), signature...), data[len(signature):]
	for len(rest) >= frame && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-frame) {
		end := frame + int(binary.BigEndian.Uint32(rest))
		if rest[4]&optional == 0 || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(kept, rest...)
}
