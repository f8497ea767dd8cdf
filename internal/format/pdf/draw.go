package pdf

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

// drawnSide is the longer side of a drawn page, in pixels.
const drawnSide = 1568

// Draw returns a page as a PNG.
func (d *Document) Draw(index int) ([]byte, error) {
	var out bytes.Buffer
	err := d.bounded(func() error {
		drawn, err := d.pdfium.RenderPageInPixels(&requests.RenderPageInPixels{
			Page: d.page(index), Width: drawnSide, Height: drawnSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT,
		})
		if err != nil {
			return err
		}
		defer drawn.Cleanup()
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, onWhite(drawn.Result.RenderedImage))
	})
	return out.Bytes(), err
}

// onWhite gives paper to a page that is transparent.
func onWhite(page image.Image) image.Image {
	paper := image.NewRGBA(page.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, page, paper.Rect.Min, draw.Over)
	return paper
}
