package spatial

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/spd"
)

// Orientations returns sets of images, of the given width, with each image turned into features: for
// every whole cell of cell×cell pixels, row by row, the root of the mean gradient magnitude in each of
// so many bins. Gradients are central differences, one-sided at the border. A magnitude is split
// linearly between the two nearest unsigned orientations, which are the multiples of π/bins.
// The result reads images when it is used.
func Orientations(images spd.Sets, width, bins, cell int) (spd.Sets, error) {
	if err := cmp.Or(checkCount("bins", bins), checkCount("pixels in a cell's side", cell)); err != nil {
		return nil, err
	}
	for i := range argument.Len(images) {
		if _, d := images.Dims(i); width < max(2, cell) || d%width != 0 || d/width < max(2, cell) {
			return nil, fmt.Errorf("%w: images of %d pixels that are %d wide hold no cell of %d×%[4]d, or no gradient", ErrOption, d, width, cell)
		}
	}
	return derived{images, func(d int) int { return d / width / cell * (width / cell) * bins }, func(dst, src kernels.Matrix) {
		n, d := src.Dims()
		height, across := d/width, width/cell
		for i := range n {
			pixels, features := src.Row(i), dst.Row(i)
			clear(features)
			for y := range height / cell * cell {
				up, down := max(y-1, 0), min(y+1, height-1)
				for x := range across * cell {
					left, right := max(x-1, 0), min(x+1, width-1)
					gx := (pixels[y*width+right] - pixels[y*width+left]) / float64(right-left)
					gy := (pixels[down*width+x] - pixels[up*width+x]) / float64(down-up)
					own, size := features[(y/cell*across+x/cell)*bins:][:bins], math.Sqrt(gx*gx+gy*gy)/float64(cell*cell)
					place := (math.Atan2(gy, gx)/math.Pi + 1) * float64(bins)
					if !(place >= 0) { // The size is NaN, and goes on to be refused.
						place = 0
					}
					bin := int(place)
					own[bin%bins] += size * (float64(bin+1) - place)
					own[(bin+1)%bins] += size * (place - float64(bin))
				}
			}
			for j, v := range features {
				features[j] = math.Sqrt(v)
			}
		}
	}}, nil
}
