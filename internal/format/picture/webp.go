package picture

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// firstFrame returns an animated WebP's first frame as a still one, which is all that the decoder takes.
func firstFrame(data []byte) []byte {
	const start, chunkHead, frameHead, hasAlpha = 12, 8, 16, 0x10
	if len(data) < start || string(data[:4]) != "RIFF" || string(data[8:start]) != "WEBP" {
		return data
	}
	for rest := data[start:]; len(rest) >= chunkHead; {
		size := int(min(binary.LittleEndian.Uint32(rest[4:]), uint32(len(rest)-chunkHead)))
		if string(rest[:4]) != "ANMF" || size < frameHead {
			rest = rest[min(len(rest), chunkHead+size+size%2):]
			continue
		}
		frame := rest[chunkHead : chunkHead+size]
		chunks := frame[frameHead:]
		flags := byte(0)
		if bytes.HasPrefix(chunks, []byte("ALPH")) {
			flags = hasAlpha
		}
		widthAndHeight := frame[6:12]
		body := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00"), []byte{flags, 0, 0, 0}, widthAndHeight, chunks)
		return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body))), body...)
	}
	return data
}
