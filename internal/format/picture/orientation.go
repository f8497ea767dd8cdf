package picture

import (
	"image"

	"tend/internal/format/media"
)

// turned returns stored pixels as they are to be seen, since encoding anew loses the orientation.
func turned(stored *image.RGBA, o media.Orientation) *image.RGBA {
	if o == media.Upright {
		return stored
	}
	transposed := o.Transposes()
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
