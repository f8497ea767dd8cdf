package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// orientation is EXIF's number, 1 to 8, for how stored pixels are to be turned.
// Cameras set it in place of turning them, and encoding anew loses it.
type orientation int

const upright orientation = 1

func orientationOf(data []byte, format string) orientation {
	const entrySize, orientationTag = 12, 0x0112
	exif := findEXIF(data, format)
	if len(exif) < 8 {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := from(exif, uint64(order.Uint32(exif[4:])))
	if len(directory) < 2 {
		return upright
	}
	for i := range uint64(order.Uint16(directory)) {
		if entry := from(directory, 2+i*entrySize); len(entry) >= entrySize && order.Uint16(entry) == orientationTag {
			if value := orientation(order.Uint16(entry[8:])); 1 <= value && value <= 8 {
				return value
			}
		}
	}
	return upright
}

// findEXIF returns the bytes from the start of the EXIF data on, or nil.
func findEXIF(data []byte, format string) []byte {
	mark := []byte("Exif\x00\x00")
	switch format {
	case "tiff":
		return data
	case "jpeg":
		const app1, startOfScan = 0xe1, 0xda
		for rest := data[2:]; len(rest) > 4 && rest[1] != startOfScan; rest = from(rest, 2+uint64(binary.BigEndian.Uint16(rest[2:]))) {
			if exif, ok := bytes.CutPrefix(rest[4:], mark); ok && rest[1] == app1 {
				return exif
			}
		}
	case "png":
		for rest := data[8:]; len(rest) > 8; rest = from(rest, 12+uint64(binary.BigEndian.Uint32(rest))) {
			if string(rest[4:8]) == "eXIf" {
				return rest[8:]
			}
		}
	case "webp":
		for rest := data[12:]; len(rest) > 8; rest = from(rest, 8+(uint64(binary.LittleEndian.Uint32(rest[4:]))+1)&^1) {
			if string(rest[:4]) == "EXIF" {
				return bytes.TrimPrefix(rest[8:], mark)
			}
		}
	}
	return nil
}

// from is data[offset:] for an offset that a file claims.
func from(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

func (o orientation) apply(stored *image.RGBA) *image.RGBA {
	if o == upright {
		return stored
	}
	transposed := o >= 5
	mirrorX, mirrorY := o == 2 || o == 3 || o == 7 || o == 8, o == 3 || o == 4 || o == 6 || o == 7
	width, height := stored.Rect.Dx(), stored.Rect.Dy()
	shown := image.NewRGBA(stored.Rect)
	if transposed {
		shown = image.NewRGBA(image.Rect(0, 0, height, width))
	}
	for y := range height {
		for x := range width {
			to := image.Pt(x, y)
			if mirrorX {
				to.X = width - 1 - x
			}
			if mirrorY {
				to.Y = height - 1 - y
			}
			if transposed {
				to.X, to.Y = to.Y, to.X
			}
			shown.SetRGBA(to.X, to.Y, stored.RGBAAt(x, y))
		}
	}
	return shown
}
