package media

import (
	"encoding/binary"
	"io"
	"strings"
	"time"

	"github.com/bep/imagemeta"
)

// TakenOf returns when a photo, a film or a recording was made, by the clock
// of the device that made it. It is the zero time if the file does not name the day.
func TakenOf(r io.ReaderAt, size int64) time.Time {
	s := source{io.NewSectionReader(r, 0, size)}
	if kind := s.exifFormat(); kind != imagemeta.ImageFormatAuto {
		return s.exifTaken(kind)
	}
	if s.has(4, "ftyp") || s.has(4, "moov") || s.has(4, "wide") || s.has(4, "mdat") {
		return s.movieTaken()
	}
	if taken := s.broadcastTaken(); !taken.IsZero() {
		return taken
	}
	if audio := AudioOf(r, size); audio != nil {
		return parseTaken(audio.Tags["date"])
	}
	return time.Time{}
}

func (s source) exifFormat() imagemeta.ImageFormat {
	switch {
	case s.has(0, "\xff\xd8\xff"):
		return imagemeta.JPEG
	case s.has(0, "\x89PNG"):
		return imagemeta.PNG
	case s.has(0, "II*\x00"), s.has(0, "MM\x00*"): // most cameras' raw files too
		return imagemeta.TIFF
	case s.has(8, "WEBP"):
		return imagemeta.WebP
	case s.has(4, "ftyphei"), s.has(4, "ftypmif1"):
		return imagemeta.HEIF
	case s.has(4, "ftypavif"):
		return imagemeta.AVIF
	}
	return imagemeta.ImageFormatAuto
}

// exifTaken passes over EXIF's plain date, which tells when the picture was last edited.
func (s source) exifTaken(kind imagemeta.ImageFormat) time.Time {
	var original, digitised time.Time
	// Damage past the date does not matter, and damage before it leaves none.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: s, ImageFormat: kind, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "DateTimeOriginal" || tag.Tag == "CreateDate" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(string)
			if tag.Tag == "CreateDate" {
				digitised = parseTaken(value)
			} else {
				original = parseTaken(value)
			}
			if !original.IsZero() {
				return imagemeta.ErrStopWalking
			}
			return nil
		},
	})
	if original.IsZero() {
		return digitised
	}
	return original
}

// broadcastTaken reads the date and time that a recorder wrote into a WAV file.
func (s source) broadcastTaken() time.Time {
	const dateAt, timeAt, end = 320, 330, 338
	if !s.has(8, "WAVE") {
		return time.Time{}
	}
	for c := range s.chunks(binary.LittleEndian, 12, s.Size()) {
		if c.name == "bext" && c.size >= end {
			return parseTaken(string(s.at(c.offset+dateAt, timeAt-dateAt)) + " " + string(s.at(c.offset+timeAt, end-timeAt)))
		}
	}
	return time.Time{}
}

// movieTaken reads the header of an MP4 or QuickTime file, which counts seconds from 1904 in UTC.
func (s source) movieTaken() time.Time {
	const unixEpoch, latest = 2082844800, 1 << 33
	header := s.atomIn(s.atomIn(chunk{size: s.Size()}, "moov"), "mvhd")
	fields := s.at(header.offset, 12)
	seconds := uint64(binary.BigEndian.Uint32(fields[4:]))
	if fields[0] == 1 {
		seconds = binary.BigEndian.Uint64(fields[4:])
	}
	if header.size < 12 || seconds <= unixEpoch || seconds > latest {
		return time.Time{}
	}
	return time.Unix(int64(seconds-unixEpoch), 0)
}

// atomIn returns the named part of a part of a film, or an empty one.
func (s source) atomIn(outer chunk, name string) chunk {
	offset := outer.offset
	end := outer.offset + outer.size
	for n := 0; n < maxChunks && offset+8 <= end; n++ {
		head := s.at(offset, 16)
		size := int64(binary.BigEndian.Uint32(head))
		headSize := int64(8)
		if size == 1 {
			size = int64(binary.BigEndian.Uint64(head[8:]))
			headSize = 16
		}
		if size < headSize || size > end-offset {
			break
		}
		if string(head[4:8]) == name {
			return chunk{name, offset + headSize, size - headSize}
		}
		offset += size
	}
	return chunk{}
}

// parseTaken reads a date, and a time if one follows, whatever stands between the numbers.
func parseTaken(written string) time.Time {
	digits := strings.Join(strings.FieldsFunc(written, func(r rune) bool { return r < '0' || r > '9' }), "")
	for _, layout := range []string{"20060102150405", "20060102"} {
		if taken, err := time.ParseInLocation(layout, digits[:min(len(digits), len(layout))], time.Local); err == nil {
			return taken
		}
	}
	return time.Time{}
}
