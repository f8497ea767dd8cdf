package media

import (
	"io"

	"github.com/bep/imagemeta"
)

// heifOf returns the size of a HEIC or AVIF image, or nil.
func heifOf(s source) *Image {
	brands := map[string]string{"heic": "heic", "heix": "heic", "hevc": "heic", "mif1": "heif", "msf1": "heif", "avif": "avif", "avis": "avif"}
	name := brands[string(s.at(8, 4))]
	if !s.has(4, "ftyp") || name == "" {
		return nil
	}
	found, err := imagemeta.Decode(imagemeta.Options{R: io.NewSectionReader(s, 0, s.Size()), ImageFormat: imagemeta.HEIF, Sources: imagemeta.CONFIG})
	size := found.ImageConfig
	if err != nil || size.Width <= 0 || size.Height <= 0 {
		return nil
	}
	return &Image{Format: name, Width: size.Width, Height: size.Height}
}

// IsHEIF reports whether the image is of the family whose pixels tend cannot decode.
func (i Image) IsHEIF() bool { return i.Format == "heic" || i.Format == "heif" || i.Format == "avif" }
