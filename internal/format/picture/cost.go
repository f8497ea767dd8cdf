package picture

import (
	"encoding/binary"
	"image/color"
)

const (
	maxPixels = 70_000_000
	// maxMemory is for the file, its pixels and their first smaller copy.
	maxMemory = 320 << 20
)

// mostPixels returns how many pixels an image of this kind may have, to be decoded within maxMemory.
func mostPixels(data []byte, format string, colours color.Model) int {
	const smallerCopy, interlacedAt = 1.25, 28
	stored, perPixel := len(data), bytesPerPixel(colours)
	switch {
	case format == "jpeg":
		perPixel = jpegBytesPerPixel(data)
	case format == "png":
		stored *= 2 // with its spoilt extras, and without
		if data[interlacedAt] != 0 {
			perPixel *= 2
		}
	case format == "tiff":
		perPixel *= 3 // a strip may be the whole image, and its buffer grows in steps
	case format == "webp" && colours != color.YCbCrModel, format == "gif":
		perPixel *= 2
	}
	return min(maxPixels, int(float64(maxMemory-stored)/(perPixel+smallerCopy)))
}

func bytesPerPixel(colours color.Model) float64 {
	if _, indexed := colours.(color.Palette); indexed {
		return 1
	}
	switch colours {
	case color.RGBA64Model, color.NRGBA64Model, color.Gray16Model: // grey with a transparent shade is decoded as colour
		return 8
	default:
		return 4
	}
}

// jpegBytesPerPixel goes by the header of the frame. A progressive image keeps four more bytes for each sample.
func jpegBytesPerPixel(data []byte) float64 {
	const baseline, progressive, componentsAt, worst = 0xc0, 0xc2, 9, 24
	for rest := data[2:]; len(rest) > componentsAt; {
		if rest[0] != 0xff || rest[1] == 0xff || rest[1] == 0 { // padding
			rest = rest[1:]
			continue
		}
		end := min(len(rest), 2+int(binary.BigEndian.Uint16(rest[2:])))
		if rest[1] < baseline || rest[1] > progressive {
			rest = rest[end:]
			continue
		}
		samples, densest := 0, 1
		for at := componentsAt + 2; at < end; at += 3 {
			n := int(rest[at]>>4) * int(rest[at]&0xf)
			samples += n
			densest = max(densest, n)
		}
		size := float64(samples) / float64(densest)
		if rest[1] == progressive {
			size *= 5
		}
		if components := rest[componentsAt]; components == 4 || rest[min(componentsAt+1, len(rest)-1)] == 'R' { // CMYK and RGB are copied
			size += 4
		}
		return size
	}
	return worst
}
