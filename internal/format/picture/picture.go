// Package picture turns an image file into what a model accepts: a whole,
// upright PNG or JPEG of modest size.
//
// An image stays in a conversation and goes out with every later request, so
// one that a server refuses would spoil them all. Each is therefore decoded in
// full first, after its header has shown that decoding is affordable.
package picture

import (
	"bytes"
	"image"
	_ "image/gif" // the formats that image.Decode knows
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"runtime"

	_ "golang.org/x/image/bmp"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/format/media"
	"tend/internal/model"
)

const (
	// maxFile is the size of the largest file that is opened.
	maxFile = 64 << 20
	// MaxSide is about where the providers scale an image down themselves.
	MaxSide = 1568
	// maxSent keeps a request with a dozen images within the providers' limits.
	maxSent = 1 << 20
)

// Load reads and prepares an image file. It applies no path rules.
func Load(path string) (model.Image, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return model.Image{}, fault.New(fault.NotFound, "there is no file at %s. Check the name of the image.", path)
	}
	file, err := volume.Open(path)
	if err != nil {
		return model.Image{}, err
	}
	defer file.Close()
	return Read(file, info.Size())
}

// Read prepares the image in the first size bytes of r.
func Read(r io.ReaderAt, size int64) (model.Image, error) {
	if size > maxFile {
		return model.Image{}, tooManyBytes(size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), data); err != nil {
		return model.Image{}, err
	}
	return Prepare(data)
}

func tooManyBytes(size int64) error {
	return fault.New(fault.TooLarge, "the image has %s, and the limit is %s. Save a smaller copy.", text.Size(size), text.Size(maxFile))
}

// Prepare validates an encoded image. A small, upright PNG or JPEG keeps its
// bytes; any other is scaled down, turned and encoded anew.
func Prepare(data []byte) (model.Image, error) {
	if len(data) > maxFile {
		return model.Image{}, tooManyBytes(int64(len(data)))
	}
	data = firstFrame(withoutSpoiltExtras(data))
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case format == "":
		return model.Image{}, fault.New(fault.Unsupported, "this is not a PNG, JPEG, GIF, WebP, BMP or TIFF image. Save it as one of those.")
	case err != nil:
		return model.Image{}, damaged(format, err)
	case header.Width < 1 || header.Height < 1:
		return model.Image{}, fault.New(fault.Unsupported, "the image has no pixels. Save it again.")
	}
	if most := mostPixels(data, format, header.ColorModel); header.Width > most/header.Height {
		return model.Image{}, fault.New(fault.TooLarge, "the image has %dx%d pixels, and the limit for its kind is %d megapixels. Save a smaller copy.", header.Width, header.Height, most/1_000_000)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return model.Image{}, damaged(format, err)
	}
	turn := media.OrientationOf(bytes.NewReader(data), format)
	if (format == "png" || format == "jpeg") && turn == media.Upright && len(data) <= maxSent && max(header.Width, header.Height) <= MaxSide {
		return model.Image{MediaType: "image/" + format, Data: data}, nil
	}
	return encode(turned(shrink(decoded), turn), format == "jpeg")
}

func damaged(format string, err error) error {
	return fault.New(fault.Unsupported, "the %s image is damaged or of a rare kind (%v). Save it again as PNG or JPEG.", format, err)
}

// shrink fits an image into MaxSide. Halving first averages every pixel, at a
// fraction of the time and memory of one wide filter.
func shrink(source image.Image) *image.RGBA {
	resized := func(scaler draw.Scaler, side int) *image.RGBA {
		size := source.Bounds().Size()
		longest := max(size.X, size.Y)
		target := image.NewRGBA(image.Rect(0, 0, max(1, size.X*side/longest), max(1, size.Y*side/longest)))
		scaler.Scale(target, target.Rect, source, source.Bounds(), draw.Src, nil)
		return target
	}
	for {
		switch longest := max(source.Bounds().Dx(), source.Bounds().Dy()); {
		case longest <= MaxSide:
			return resized(draw.NearestNeighbor, longest)
		case longest < 2*MaxSide:
			return resized(draw.BiLinear, MaxSide)
		default:
			source = resized(draw.ApproxBiLinear, longest/2)
			runtime.GC() // so that the next step reuses the memory of the larger copy
		}
	}
}

// encode prefers PNG, which keeps the text in a screenshot sharp.
func encode(pixels *image.RGBA, photograph bool) (model.Image, error) {
	var out bytes.Buffer
	if !photograph {
		if err := png.Encode(&out, pixels); err != nil || out.Len() <= maxSent {
			return model.Image{MediaType: "image/png", Data: out.Bytes()}, err
		}
	}
	// JPEG has no transparency, and would make it black.
	flat := image.NewRGBA(pixels.Rect)
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, pixels, image.Point{}, draw.Over)
	for quality := 85; ; quality -= 20 {
		out.Reset()
		if err := jpeg.Encode(&out, flat, &jpeg.Options{Quality: quality}); err != nil || out.Len() <= maxSent || quality < 30 {
			return model.Image{MediaType: "image/jpeg", Data: out.Bytes()}, err
		}
	}
}
