// Package media tells what the headers of an image or an audio file say: size,
// length, rate, channels and tags. It goes by content, not by name, reads no
// samples or pixels, and takes a broken file for one that is not media.
package media

import (
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"tend/internal/base/text"
)

// Image is an image's size in pixels, as it is seen: a photo that was taken upright is higher than wide.
type Image struct {
	Format string `json:"format"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Audio describes a recording.
type Audio struct {
	Format     string            `json:"format"`
	Seconds    float64           `json:"seconds" jsonschema:"0 where the header does not tell"`
	SampleRate int               `json:"sample_rate"`
	Channels   int               `json:"channels"`
	Bits       int               `json:"bits,omitempty"`
	Tags       map[string]string `json:"tags,omitempty"`
}

const (
	// maxBlock bounds what is read of any one part of a header.
	maxBlock = 1 << 20
	// maxChunks bounds the parts that are looked at.
	maxChunks  = 256
	maxTags    = 16
	maxTagSize = 120
)

// source is a file whose reads cannot fail: what is missing comes as zeros.
type source struct{ *io.SectionReader }

func (s source) at(offset, size int64) []byte {
	data := make([]byte, max(0, min(size, maxBlock)))
	_, _ = s.ReadAt(data, offset) // zeros fit no format, so a short file is simply not media
	return data
}

func (s source) has(offset int64, magic string) bool {
	return string(s.at(offset, int64(len(magic)))) == magic
}

// ImageOf returns the size of a PNG, JPEG, GIF, WebP, BMP, TIFF, HEIC or AVIF image, or nil.
func ImageOf(r io.ReaderAt, size int64) *Image {
	head := string(source{io.NewSectionReader(r, 0, size)}.at(0, 4))
	for _, format := range []struct {
		name, magic string
		decode      func(io.Reader) (image.Config, error)
	}{
		{"png", "\x89PNG", png.DecodeConfig}, {"jpeg", "\xff\xd8\xff", jpeg.DecodeConfig}, {"gif", "GIF8", gif.DecodeConfig},
		{"webp", "RIFF", webp.DecodeConfig}, {"bmp", "BM", bmp.DecodeConfig},
		{"tiff", "II*\x00", tiff.DecodeConfig}, {"tiff", "MM\x00*", tiff.DecodeConfig},
	} {
		if !strings.HasPrefix(head, format.magic) {
			continue
		}
		if config, err := format.decode(io.NewSectionReader(r, 0, size)); err == nil && config.Width > 0 && config.Height > 0 {
			if OrientationOf(io.NewSectionReader(r, 0, size), format.name).Transposes() {
				config.Width, config.Height = config.Height, config.Width
			}
			return &Image{Format: format.name, Width: config.Width, Height: config.Height}
		}
	}
	return heifOf(source{io.NewSectionReader(r, 0, size)})
}

// AudioOf describes a WAV, AIFF, FLAC or MP3 file, or returns nil.
func AudioOf(r io.ReaderAt, size int64) *Audio {
	s := source{io.NewSectionReader(r, 0, size)}
	var audio Audio
	switch start := s.pastID3(); {
	case s.has(8, "WAVE"):
		audio.readWAV(s)
	case s.has(0, "FORM") && s.has(8, "AIF"):
		audio.readAIFF(s)
	case s.has(start, "fLaC"):
		audio.readFLAC(s, start+4)
	default:
		audio.readMP3(s, start)
	}
	if audio.SampleRate <= 0 || audio.Channels <= 0 {
		return nil
	}
	return &audio
}

func (a *Audio) setLength(frames uint64) {
	if a.SampleRate > 0 {
		a.Seconds = float64(frames) / float64(a.SampleRate)
	}
}

// tag keeps the first value of each name.
func (a *Audio) tag(name, value string) {
	value, _, _ = strings.Cut(value, "\x00")
	value = strings.TrimSpace(value)
	if name == "" || value == "" || a.Tags[name] != "" || len(a.Tags) == maxTags {
		return
	}
	if a.Tags == nil {
		a.Tags = map[string]string{}
	}
	a.Tags[text.Valid(text.Clip(name, 32))] = text.Valid(text.Clip(value, maxTagSize))
}
