package media

import (
	"encoding/binary"
	"io"
	"iter"
	"math"
)

// chunk is a named part of a WAV or AIFF file. Its size is cut to what the file
// has, as a recorder that was stopped leaves it too large.
type chunk struct {
	name         string
	offset, size int64
}

func (s source) chunks(order binary.ByteOrder, offset, end int64) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		for n := 0; n < maxChunks && offset+8 <= end; n++ {
			head := s.at(offset, 8)
			c := chunk{string(head[:4]), offset + 8, int64(order.Uint32(head[4:]))}
			if c.name == "data" && c.size == math.MaxUint32 && s.has(12, "ds64") {
				c.size = int64(order.Uint64(s.at(28, 8)) & math.MaxInt64) // RF64 keeps a size past 4 GiB there
			}
			c.size = min(c.size, end-c.offset)
			if !yield(c) {
				return
			}
			offset = c.offset + c.size + c.size%2
		}
	}
}

func (s source) text(c chunk) string { return string(s.at(c.offset, min(c.size, 2*maxTagSize))) }

func (a *Audio) readWAV(s source) {
	a.Format = "wav"
	order := binary.ByteOrder(binary.LittleEndian)
	if s.has(0, "RIFX") {
		order = binary.BigEndian
	}
	var bytesPerSecond, samples int64
	for c := range s.chunks(order, 12, s.Size()) {
		switch {
		case c.name == "fmt " && c.size >= 16:
			format := s.at(c.offset, 16)
			a.Channels = int(order.Uint16(format[2:]))
			a.SampleRate = int(order.Uint32(format[4:]))
			a.Bits = int(order.Uint16(format[14:]))
			bytesPerSecond = int64(order.Uint32(format[8:]))
		case c.name == "data":
			samples = c.size
		case c.name == "LIST" && s.has(c.offset, "INFO"):
			for entry := range s.chunks(order, c.offset+4, c.offset+c.size) {
				a.tag(chunkTags[entry.name], s.text(entry))
			}
		case c.name == "bext" && c.size >= 330: // Broadcast Wave, which recorders and editors write
			a.tag("description", s.text(c))
			a.tag("originator", string(s.at(c.offset+256, 32)))
			a.tag("date", string(s.at(c.offset+320, 10)))
		default:
			a.readID3Chunk(s, c)
		}
	}
	if bytesPerSecond > 0 {
		a.Seconds = float64(samples) / float64(bytesPerSecond)
	}
}

var chunkTags = map[string]string{
	"INAM": "title", "IART": "artist", "IPRD": "album", "IGNR": "genre", "ICRD": "date", "ICMT": "comment", "IKEY": "keywords", "ITRK": "track", "IPRT": "track",
	"NAME": "title", "AUTH": "artist", "ANNO": "comment",
}

func (a *Audio) readAIFF(s source) {
	a.Format = "aiff"
	order := binary.BigEndian
	for c := range s.chunks(order, 12, s.Size()) {
		switch {
		case c.name == "COMM" && c.size >= 18:
			common := s.at(c.offset, 18)
			a.Channels, a.Bits = int(order.Uint16(common)), int(order.Uint16(common[6:]))
			// The rate is an 80-bit float: a biased exponent, then a 64-bit fraction.
			if rate := math.Ldexp(float64(order.Uint64(common[10:])), int(order.Uint16(common[8:]))-16383-63); rate < math.MaxInt32 {
				a.SampleRate = int(math.Round(rate))
			}
			a.setLength(uint64(order.Uint32(common[2:])))
		case c.name == "COMT" && c.size > 10: // a count, a time and a marker, then the first comment after its length
			a.tag("comment", s.text(chunk{c.name, c.offset + 10, min(int64(order.Uint16(s.at(c.offset+8, 2))), c.size-10)}))
		case chunkTags[c.name] != "":
			a.tag(chunkTags[c.name], s.text(c))
		default:
			a.readID3Chunk(s, c)
		}
	}
}

func (a *Audio) readID3Chunk(s source, c chunk) {
	if c.name == "id3 " || c.name == "ID3 " {
		a.readID3(io.NewSectionReader(s, c.offset, c.size))
	}
}
