// Package pixels prepares grey images, alike for the command and for models.
package pixels

import (
	"image"
	"image/color"
	"math"
	"slices"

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

// Deep reports whether src has more than 8 bits.
func Deep(src image.Image) bool {
	m := src.ColorModel()
	return m == color.Gray16Model || m == color.RGBA64Model || m == color.NRGBA64Model
}

// ResizeDeep returns the 16-bit grey levels of src at the given size, row by row.
func ResizeDeep(src image.Image, height, width int) []float64 {
	grey := image.NewGray16(src.Bounds())
	draw.Draw(grey, grey.Rect, src, grey.Rect.Min, draw.Src)
	if size := image.Pt(width, height); grey.Rect.Size() != size {
		small := image.NewGray16(image.Rectangle{Max: size})
		draw.CatmullRom.Scale(small, small.Rect, grey, grey.Rect, draw.Src, nil)
		grey = small
	}
	levels := make([]float64, height*width)
	for i := range levels {
		levels[i] = 256*float64(grey.Pix[2*i]) + float64(grey.Pix[2*i+1])
	}
	return levels
}

// deepPerLevel is the 16-bit levels in an 8-bit one: 65,535/255.
const deepPerLevel = 257

// Deepen sets dst to the 16-bit levels of 8-bit pixels.
func Deepen(dst []float64, pixels []uint8) {
	for i, v := range pixels {
		dst[i] = deepPerLevel * float64(v)
	}
}

// Flatten puts 16-bit levels on the scale of 8-bit ones. They keep their fractions unless they must be whole.
func Flatten(levels []float64, whole bool) {
	for i := range levels {
		if levels[i] /= deepPerLevel; whole {
			levels[i] = math.Round(levels[i])
		}
	}
}

// Upright returns src as an EXIF orientation, from 1 to 8, says to show it.
func Upright(src image.Image, orientation uint32) image.Image {
	if orientation < 2 || orientation > 8 {
		return src
	}
	return turned{src, orientation > 4, slices.Contains([]uint32{2, 3, 7, 8}, orientation), slices.Contains([]uint32{3, 4, 6, 7}, orientation)}
}

// turned swaps the axes of a place, and then counts the stored ones from their ends.
type turned struct {
	image.Image
	swap, fromRight, fromBottom bool
}

func (t turned) Bounds() image.Rectangle {
	size := t.Image.Bounds().Size()
	if t.swap {
		size.X, size.Y = size.Y, size.X
	}
	return image.Rectangle{Max: size}
}

func (t turned) At(x, y int) color.Color {
	b := t.Image.Bounds()
	if t.swap {
		x, y = y, x
	}
	if t.fromRight {
		x = b.Dx() - 1 - x
	}
	if t.fromBottom {
		y = b.Dy() - 1 - y
	}
	return t.Image.At(b.Min.X+x, b.Min.Y+y)
}
