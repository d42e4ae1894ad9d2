// Package pixels prepares grey images, alike for the command and for models.
package pixels

import (
	"image"

	"golang.org/x/image/draw"
)

// Grey views row-major pixels as an image.
func Grey(pixels []uint8, width int) *image.Gray {
	return &image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, len(pixels)/width)}
}

// Resize sets dst to src, in grey and at the size of dst.
func Resize(dst *image.Gray, src image.Image) {
	// Going grey first makes the result independent of how pixels were stored.
	grey, ok := src.(*image.Gray)
	if !ok {
		grey = image.NewGray(src.Bounds())
		draw.Draw(grey, grey.Rect, src, grey.Rect.Min, draw.Src)
	}
	if dst.Rect.Size() == grey.Rect.Size() {
		draw.Draw(dst, dst.Rect, grey, grey.Rect.Min, draw.Src)
		return
	}
	draw.CatmullRom.Scale(dst, dst.Rect, grey, grey.Rect, draw.Src, nil)
}
