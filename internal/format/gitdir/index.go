package gitdir

import (
	"bytes"
	"encoding/binary"
)

// SameIndex reports whether two index files stage the same content. Git rewrites
// the index to refresh its cache of file times, even for `git status`.
func SameIndex(a, b []byte) bool {
	// The file does not say whether its repository uses SHA-1 or SHA-256.
	for _, digestSize := range []int{20, 32} {
		first, ok := staged(a, digestSize)
		if !ok {
			continue
		}
		second, ok := staged(b, digestSize)
		return ok && bytes.Equal(first, second)
	}
	return bytes.Equal(a, b)
}

// staged returns the mode, digest, flags and name of each entry, as gitformat-index(5) lays them out.
func staged(index []byte, digestSize int) (entries []byte, ok bool) {
	const (
		header, statSize, modeAt = 12, 40, 24
		extended, lengthMask     = 0x4000, 0xfff
		prefixCompressed         = 4
	)
	if len(index) < header || string(index[:4]) != "DIRC" {
		return nil, false
	}
	version := binary.BigEndian.Uint32(index[4:])
	rest := index[header:]
	for range binary.BigEndian.Uint32(index[8:]) {
		nameAt := statSize + digestSize + 2
		if len(rest) < nameAt+4 {
			return nil, false
		}
		flags := binary.BigEndian.Uint16(rest[nameAt-2:])
		if flags&extended != 0 {
			nameAt += 2
		}
		if version == prefixCompressed {
			_, width := binary.Uvarint(rest[nameAt:])
			nameAt += max(width, 0)
		}
		length := bytes.IndexByte(rest[nameAt:], 0)
		if length < 0 || version != prefixCompressed && min(length, lengthMask) != int(flags&lengthMask) {
			return nil, false
		}
		end := nameAt + length + 1
		entries = append(entries, rest[modeAt:modeAt+4]...)
		entries = append(entries, rest[statSize:end]...)
		if version != prefixCompressed {
			end = (end + 7) &^ 7
		}
		rest = rest[min(end, len(rest)):]
	}
	return entries, true
}
