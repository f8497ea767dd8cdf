package media

import (
	"encoding/binary"
	"strings"
)

func (a *Audio) readFLAC(s source, offset int64) {
	const streamInfo, comments, lastFlag = 0, 4, 0x80
	a.Format = "flac"
	for n := 0; n < maxChunks && offset+4 <= s.Size(); n++ {
		head := s.at(offset, 4)
		size := int64(binary.BigEndian.Uint32(head) & 0xffffff)
		switch kind := head[0] &^ lastFlag; {
		case kind == streamInfo && n == 0:
			// 20 bits of rate, 3 of channels, 5 of depth and 36 of length.
			packed := binary.BigEndian.Uint64(s.at(offset+14, 8))
			a.SampleRate = int(packed >> 44)
			a.Channels = int(packed>>41&7) + 1
			a.Bits = int(packed>>36&31) + 1
			a.setLength(packed & (1<<36 - 1))
		case kind == comments:
			a.readComments(s.at(offset+4, min(size, s.Size()-offset)))
		}
		offset += 4 + size
		if head[0]&lastFlag != 0 {
			return
		}
	}
}

// readComments reads a vendor, a count, and NAME=value strings, each after its length.
func (a *Audio) readComments(block []byte) {
	for first := true; len(block) >= 4; first = false {
		end := 4 + int64(binary.LittleEndian.Uint32(block))
		if end > int64(len(block)) {
			return
		}
		name, value, _ := strings.Cut(string(block[4:end]), "=")
		name = strings.ToLower(name)
		block = block[end:]
		if first {
			block = block[min(4, len(block)):]
		} else if name != "metadata_block_picture" && name != "waveformatextensible_channel_mask" {
			a.tag(strings.Replace(name, "tracknumber", "track", 1), value)
		}
	}
}
