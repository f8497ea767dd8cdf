package media

import (
	"io"

	"github.com/bep/imagemeta"
)

// Orientation is EXIF's number, 1 to 8, for how stored pixels are to be turned.
// Cameras set it in place of turning them.
type Orientation int

// Upright pixels are stored as they are seen.
const Upright Orientation = 1

// Transposes reports whether width and height change places.
func (o Orientation) Transposes() bool { return o >= 5 }

// OrientationOf reads the orientation of an image in a format, such as "jpeg".
func OrientationOf(r io.ReadSeeker, format string) Orientation {
	kind, hasEXIF := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}[format]
	found := Upright
	if !hasEXIF {
		return found
	}
	// Viewers show an image with damaged EXIF data as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: r, ImageFormat: kind, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok && 1 <= value && value <= 8 {
				found = Orientation(value)
			}
			return imagemeta.ErrStopWalking
		},
	})
	return found
}
