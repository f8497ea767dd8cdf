package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"slices"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/format/media"
)

// photo returns a JPEG that is stored 16 wide and 8 high.
func photo(t *testing.T, orientation byte) []byte {
	var out bytes.Buffer
	if err := jpeg.Encode(&out, image.NewRGBA(image.Rect(0, 0, 16, 8)), nil); err != nil {
		t.Fatal(err)
	}
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"
	return slices.Concat(out.Bytes()[:2], []byte(exif), []byte{orientation, 0, 0, 0, 0, 0, 0}, out.Bytes()[2:])
}

func TestAPhotoIsDescribedAndSentAsItIsSeen(t *testing.T) {
	for orientation, width := range map[byte]int{1: 16, 3: 16, 5: 8, 6: 8, 8: 8, 9: 16} {
		data := photo(t, orientation)
		prepared, err := Prepare(data)
		if err != nil {
			t.Fatal(err)
		}
		sent, _ := jpeg.DecodeConfig(bytes.NewReader(prepared.Data))
		if told := media.ImageOf(bytes.NewReader(data), int64(len(data))); told.Width != width || sent.Width != width {
			t.Errorf("orientation %d: described as %d wide and sent as %d, want %d", orientation, told.Width, sent.Width, width)
		}
	}
}

func TestTheLimitGoesByWhatDecodingTakes(t *testing.T) {
	data := photo(t, 1)
	frame := data[bytes.Index(data, []byte("\xff\xc0")):]
	binary.BigEndian.PutUint32(frame[5:], 6000<<16|8000)
	if most := mostPixels(data, "jpeg", nil); most < 48_000_000 {
		t.Errorf("a camera's photo may have only %d pixels", most)
	}
	frame[1] = 0xc2 // progressive
	if _, err := Prepare(data); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}
