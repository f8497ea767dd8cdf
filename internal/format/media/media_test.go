package media_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"tend/internal/format/media"
)

func little(n uint32) string { return string(binary.LittleEndian.AppendUint32(nil, n)) }
func big(n uint32) string    { return string(binary.BigEndian.AppendUint32(nil, n)) }
func zeros(n int) string     { return strings.Repeat("\x00", n) }

func chunk(size func(uint32) string, name, body string) string {
	return name + size(uint32(len(body))) + body + zeros(len(body)%2)
}

func recordings() map[string]string {
	stereo := chunk(little, "fmt ", "\x01\x00\x02\x00"+little(8000)+little(32000)+"\x04\x00\x10\x00")
	title := "TIT2" + big(5) + "\x00\x00" + "\x00Kick"
	id3 := "ID3\x03\x00\x00" + big(uint32(len(title))) + title
	frame := "\xff\xfb\x94\x00" + zeros(380) // 128 kbit/s at 48 kHz
	streamInfo := zeros(10) + string(binary.BigEndian.AppendUint64(nil, 96000<<44|23<<36|144000)) + zeros(16)
	comments := little(1) + "v" + little(1) + little(9) + "ARTIST=Å"
	return map[string]string{
		"wav 0.5 8000 2 16 map[title:Rain]":  chunk(little, "RIFF", "WAVE"+chunk(little, "JUNK", "odd")+stereo+chunk(little, "data", zeros(16000))+chunk(little, "LIST", "INFO"+chunk(little, "INAM", "Rain\x00"))),
		"wav 0.25 8000 2 16 map[]":           "RIFF" + little(0) + "WAVE" + stereo + "data" + little(math.MaxUint32) + zeros(8000),
		"aiff 2 44100 1 24 map[title:Kick]":  chunk(big, "FORM", "AIFF"+chunk(big, "COMM", "\x00\x01"+big(88200)+"\x00\x18\x40\x0e\xac\x44"+zeros(6))+chunk(big, "ID3 ", id3)),
		"aiff 1 44100 1 8 map[comment:Hi]":   chunk(big, "FORM", "AIFF"+chunk(big, "COMT", "\x00\x01"+zeros(7)+"\x02Hi")+chunk(big, "COMM", "\x00\x01"+big(44100)+"\x00\x08\x40\x0e\xac\x44"+zeros(6))),
		"flac 1.5 96000 1 24 map[artist:Å]":  "fLaC" + big(34) + streamInfo + big(0x84<<24|uint32(len(comments))) + comments,
		"mp3 0.24 48000 2 0 map[title:Kick]": id3 + strings.Repeat(frame, 10),
		"mp3 24 48000 2 0 map[]":             frame[:36] + "Xing" + big(1) + big(1000) + frame[48:] + frame,
	}
}

func TestAudio(t *testing.T) {
	for want, file := range recordings() {
		a := media.AudioOf(strings.NewReader(file), int64(len(file)))
		if a == nil {
			t.Errorf("%s: not recognised", want)
		} else if got := fmt.Sprint(a.Format, " ", a.Seconds, a.SampleRate, a.Channels, a.Bits, a.Tags); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, file := range []string{"", "plain text", "\xff\xfb\x94\x00 one frame is chance", "RIFF....WAVE"} {
		if a := media.AudioOf(strings.NewReader(file), int64(len(file))); a != nil {
			t.Errorf("%q was taken for %+v", file, a)
		}
	}
}

func TestImages(t *testing.T) {
	for format, encode := range map[string]func(io.Writer, image.Image) error{
		"png": png.Encode, "bmp": bmp.Encode,
		"jpeg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		"gif":  func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		"tiff": func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
	} {
		var file bytes.Buffer
		if err := encode(&file, image.NewGray(image.Rect(0, 0, 7, 3))); err != nil {
			t.Fatal(err)
		}
		r := bytes.NewReader(file.Bytes())
		if got := media.ImageOf(r, r.Size()); got == nil || *got != (media.Image{Format: format, Width: 7, Height: 3}) {
			t.Errorf("%s: got %+v", format, got)
		}
		if got := media.ImageOf(r, 9); got != nil {
			t.Errorf("the start of a %s gave %+v", format, got)
		}
	}
}

// FuzzHeaders checks that a broken file never yields a value that JSON cannot hold.
func FuzzHeaders(f *testing.F) {
	for _, file := range recordings() {
		for size := 0; size < min(len(file), 120); size += 7 {
			f.Add(file[:size])
		}
	}
	f.Fuzz(func(t *testing.T, file string) {
		r := strings.NewReader(file)
		if a := media.AudioOf(r, r.Size()); a != nil && (a.Seconds < 0 || math.IsNaN(a.Seconds) || math.IsInf(a.Seconds, 0)) {
			t.Errorf("%+v", a)
		}
		if m := media.ImageOf(r, r.Size()); m != nil && m.Width <= 0 {
			t.Errorf("%+v", m)
		}
	})
}
