package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/pixels"
	"github.com/spdkit/spdkit/model"
)

// preprocess applies --size, --equalize, --mirror and --scale, and records them.
func (l *loader) preprocess(d *Data) error {
	p := &d.Preprocessing
	p.Scale, p.Equalize, p.Mirror = l.Scale, l.Equalize, l.Mirror
	if d.Kind != Sets {
		return l.scaleValues(d)
	}
	p.EightBit = !slices.ContainsFunc(d.sets, func(set *array.Array) bool { return set.Byte == nil })
	if p.Scale == 0 {
		p.Scale = 1
		if p.EightBit {
			p.Scale = 255
		}
	}
	if err := l.shapeImages(d); err != nil {
		return err
	}
	if l.Fitted != nil && l.Fitted.EightBit != p.EightBit && p.Scale == l.Fitted.Scale {
		l.warn("only one of this and the model's data holds 8-bit pixels; dividing by %v as the model did, unless --scale says otherwise", p.Scale)
	}
	if p.Mirror && p.Width == 0 {
		return errors.New("holds flat vectors, and --mirror needs the shape of the images; give it with --size")
	}
	if p.Equalize && !p.EightBit {
		return errors.New("holds values that are not whole numbers from 0 to 255, and --equalize needs 8-bit pixels")
	}
	prepared, err := p.Apply(model.Data{Sets: d.sets})
	d.prepared = prepared.Sets
	return err
}

// scaleValues preprocesses matrices and vectors, which can only be scaled.
func (l *loader) scaleValues(d *Data) error {
	if l.Height != 0 || l.Equalize || l.Mirror {
		return fmt.Errorf("reads as --kind %s, but --size, --equalize and --mirror are for image sets; drop them or add --kind sets", d.Kind)
	}
	if l.Scale == 0 || l.Scale == 1 {
		d.Preprocessing.Scale = 1
		return nil
	}
	for i, v := range d.Values {
		if d.Values[i] /= l.Scale; isFinite(v) && !isFinite(d.Values[i]) {
			return fmt.Errorf("overflows when divided by --scale %v", l.Scale)
		}
	}
	return nil
}

// shapeImages gives flat vectors the shape from --size, or resizes images to it.
func (l *loader) shapeImages(d *Data) error {
	p := &d.Preprocessing
	height, width := l.Height, l.Width
	switch {
	case height == 0 && p.Height != 0 && l.Fitted != nil:
		l.warn("the model was fitted on flat vectors without --size; reading these images row by row")
		return nil
	case height == 0 || height == p.Height && width == p.Width:
		return nil
	case p.Height == 0 && height*width != d.Dim && l.Fitted != nil:
		return fmt.Errorf("holds vectors of %d values, but the model's %dx%d images have %d", d.Dim, height, width, height*width)
	case p.Height == 0 && height*width != d.Dim:
		return fmt.Errorf("holds vectors of %d values, but images of --size %dx%d have %d", d.Dim, height, width, height*width)
	case p.Height == 0:
		if l.matlab {
			for _, set := range d.sets {
				set.Transpose(width, height)
			}
		}
	case !p.EightBit:
		return fmt.Errorf("holds %dx%d images that are not 8-bit, so they cannot be resized to %dx%d; resize them first", p.Height, p.Width, height, width)
	default:
		if err := l.resizeSets(d); err != nil {
			return err
		}
	}
	p.Height, p.Width, d.Dim = height, width, height*width
	return nil
}

func (l *loader) resizeSets(d *Data) error {
	images := 0
	for _, set := range d.sets {
		images += set.Shape[0]
	}
	if err := l.checkPixels(images); err != nil {
		return err
	}
	p, size := d.Preprocessing, l.Height*l.Width
	for _, set := range d.sets {
		if err := l.ctx.Err(); err != nil {
			return err
		}
		resized := make([]uint8, set.Shape[0]*size)
		for i := range set.Shape[0] {
			pixels.Resize(pixels.Grey(resized[i*size:][:size], l.Width), pixels.Grey(set.Byte[i*d.Dim:][:d.Dim], p.Width))
		}
		set.Byte, set.Shape[1] = resized, size
	}
	return nil
}

// checkPixels refuses more images than the limit allows at the chosen size.
func (l *loader) checkPixels(images int) error {
	if _, err := array.Count([]int{images, l.Height, l.Width}); err != nil {
		return fmt.Errorf("%w; give a smaller --size", err)
	}
	return nil
}
