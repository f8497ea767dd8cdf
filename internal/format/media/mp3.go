package media

import (
	"bytes"
	"encoding/binary"
	"io"
	"strconv"

	"github.com/dhowden/tag"
)

// pastID3 returns where the file goes on after a leading ID3v2 tag.
func (s source) pastID3() int64 {
	head := s.at(0, 10)
	if string(head[:3]) != "ID3" {
		return 0
	}
	var size int64
	for _, b := range head[6:] {
		size = size<<7 | int64(b&0x7f)
	}
	return 10 + size
}

// frame is the header of a frame of MPEG layer III.
type frame struct {
	rate, channels, bitsPerSecond int
	samples, size                 int64
	// infoAt is where an encoder puts the count of frames.
	infoAt int64
}

func parseFrame(head []byte) (frame, bool) {
	const mpeg1, mpeg2, reserved, layerIII, mono = 3, 2, 1, 1, 3
	version := head[1] >> 3 & 3
	bitrate := head[2] >> 4
	rate := head[2] >> 2 & 3
	if head[0] != 0xff || head[1]&0xe0 != 0xe0 || version == reserved || head[1]>>1&3 != layerIII || bitrate == 0 || bitrate == 15 || rate == 3 {
		return frame{}, false
	}
	f := frame{rate: [...]int{44100, 48000, 32000}[rate], channels: 2, samples: 1152}
	kilobits, sideInfo := [...]int{32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}, [...]int64{17, 32}
	if version != mpeg1 {
		kilobits, sideInfo = [...]int{8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}, [...]int64{9, 17}
		f.rate, f.samples = f.rate/2, 576
		if version != mpeg2 {
			f.rate /= 2
		}
	}
	if head[3]>>6 == mono {
		f.channels = 1
	}
	f.bitsPerSecond, f.infoAt = kilobits[bitrate-1]*1000, 4+sideInfo[f.channels-1]
	f.size = f.samples/8*int64(f.bitsPerSecond)/int64(f.rate) + int64(head[2]>>1&1)
	return f, true
}

func (a *Audio) readMP3(s source, start int64) {
	const padding, oldTag = 4096, 128
	if start > 0 {
		start += padding - int64(len(bytes.TrimLeft(s.at(start, padding), "\x00")))
	}
	// Two bytes that look like a frame are common, so the next frame must be one too.
	f, ok := parseFrame(s.at(start, 4))
	if _, again := parseFrame(s.at(start+f.size, 4)); !ok || !again {
		return
	}
	a.Format = "mp3"
	a.SampleRate = f.rate
	a.Channels = f.channels
	a.readID3(io.NewSectionReader(s, 0, start))
	end := s.Size()
	if s.has(end-oldTag, "TAG") {
		end -= oldTag
		a.readTags(tag.ReadID3v1Tags, io.NewSectionReader(s, end, oldTag))
	}
	info := s.at(start+f.infoAt, 12)
	switch name := string(info[:4]); {
	case (name == "Xing" || name == "Info") && info[7]&1 != 0:
		a.setLength(uint64(binary.BigEndian.Uint32(info[8:])) * uint64(f.samples))
	case s.has(start+36, "VBRI"):
		a.setLength(uint64(binary.BigEndian.Uint32(s.at(start+50, 4))) * uint64(f.samples))
	default:
		a.Seconds = float64(end-start) * 8 / float64(f.bitsPerSecond)
	}
}

func (a *Audio) readID3(r io.ReadSeeker) { a.readTags(tag.ReadID3v2Tags, r) }

func (a *Audio) readTags(read func(io.ReadSeeker) (tag.Metadata, error), r io.ReadSeeker) {
	defer func() { _ = recover() }() // the library panics on some broken tags, which only means that there are none
	tags, err := read(r)
	if err != nil {
		return
	}
	a.tag("title", tags.Title())
	a.tag("artist", tags.Artist())
	a.tag("album", tags.Album())
	a.tag("genre", tags.Genre())
	if year := tags.Year(); year > 0 {
		a.tag("date", strconv.Itoa(year))
	}
	if track, _ := tags.Track(); track > 0 {
		a.tag("track", strconv.Itoa(track))
	}
	a.tag("comment", tags.Comment())
}
