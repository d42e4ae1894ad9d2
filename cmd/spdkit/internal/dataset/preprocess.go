package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/pixels"
	"github.com/spdkit/spdkit/model"
)

// preprocess applies --samples, --size, --equalize, --mirror and --scale, and records them.
func (l *loader) preprocess(d *Data) error {
	p := &d.Preprocessing
	p.Scale, p.Equalize, p.Mirror = l.Scale, l.Equalize, l.Mirror
	if d.Kind != Sets {
		return l.scaleValues(d)
	}
	bytes := !l.notBytes && !slices.ContainsFunc(d.sets, func(set *array.Array) bool { return set.Byte == nil })
	p.EightBit = bytes && (!l.Plain || p.Height > 0 || l.Height > 0 || l.Equalize)
	if err := cmp.Or(l.placeSamples(d), l.shapeImages(d)); err != nil {
		return err
	}
	if l.Fitted != nil {
		l.matchDepth(d, bytes)
	}
	switch {
	case p.Scale != 0:
	case p.SixteenBit:
		p.Scale = math.MaxUint16
	case p.EightBit:
		p.Scale = math.MaxUint8
	default:
		p.Scale = 1
	}
	if p.EightBit && p.Height == 0 {
		l.say("taken for pixels, as all are whole numbers from 0 to 255")
	}
	if p.Mirror && p.Width == 0 {
		return errors.New("holds flat vectors, and --mirror needs the shape of the images; give it with --size")
	}
	if p.Equalize && !p.EightBit && !p.SixteenBit {
		return errors.New("holds values that are not whole numbers from 0 to 255, and --equalize needs 8-bit pixels")
	}
	return d.prepare()
}

// prepare makes what Sets returns, from sets whose samples are in rows.
func (d *Data) prepare() error {
	p := d.Preprocessing
	p.Samples = ""
	prepared, err := p.Apply(model.Data{Sets: d.sets})
	d.prepared = prepared.Sets
	return err
}

// placeSamples puts the samples of flat sets in rows. NumPy's are there by default, and MATLAB's in columns.
func (l *loader) placeSamples(d *Data) error {
	p, first := &d.Preprocessing, d.sets[0].Shape
	ragged := slices.ContainsFunc(d.sets, func(set *array.Array) bool { return set.Shape[0] != first[0] })
	usual := map[bool]string{false: "rows", true: "columns"}[l.matlab]
	switch {
	case p.Height > 0 || l.grouped:
		if l.Samples != "" && l.Fitted == nil {
			l.warn("ignoring --samples, since its layout shows what a sample is")
		}
		return nil
	case l.Samples == "" && l.Fitted == nil && l.Height == 0 && !p.EightBit && !ragged && first[0] < first[1]:
		other := map[bool]string{false: "columns", true: "rows"}[l.matlab]
		return fmt.Errorf("has sets of %d samples of %d features, or the other way round; add --samples %s for the first, or --samples %s for %[2]d samples of %[1]d features, such as EEG channels",
			first[0], first[1], usual, other)
	case l.turns():
		d.turn()
	}
	if i := slices.IndexFunc(d.sets, func(set *array.Array) bool { return set.Shape[1] != d.Dim }); i >= 0 {
		return fmt.Errorf("has cells of different features: {1} has %d and {%d} has %d; --samples says whether the samples are rows or columns", d.Dim, i+1, d.sets[i].Shape[1])
	}
	p.Samples = l.Samples
	l.say("samples in %s", cmp.Or(l.Samples, usual))
	return nil
}

// turns reports whether the samples of a flat set run along the last axis as it is stored.
func (l *loader) turns() bool { return l.Samples != "" && (l.Samples == "columns") != l.matlab }

// turn transposes every set.
func (d *Data) turn() {
	for _, set := range d.sets {
		set.Transpose(set.Shape[0], set.Shape[1])
		slices.Reverse(set.Shape)
	}
	d.Dim = d.sets[0].Shape[1]
}

// matchDepth gives pixels the depth of those that the model was fitted on.
func (l *loader) matchDepth(d *Data, bytes bool) {
	switch p, fitted := &d.Preprocessing, l.Fitted; {
	case fitted.SixteenBit && p.EightBit:
		d.deepen()
		p.EightBit = false
	case fitted.EightBit && p.SixteenBit:
		for _, set := range d.sets {
			pixels.Flatten(set.Float, p.Equalize)
		}
		p.EightBit, p.SixteenBit = true, false
	case p.Scale == fitted.Scale && (fitted.EightBit && !bytes || !fitted.EightBit && p.EightBit || !fitted.SixteenBit && p.SixteenBit):
		l.warn("only one of this and the model's data holds 8-bit pixels; dividing by %v as the model did, unless --scale says otherwise", p.Scale)
	}
}

// scaleValues preprocesses matrices and vectors, which can only be scaled.
func (l *loader) scaleValues(d *Data) error {
	if l.Height != 0 || l.Equalize || l.Mirror {
		return fmt.Errorf("reads as --kind %s, but --size, --equalize and --mirror are for image sets; drop them or add --kind sets", d.Kind)
	}
	if l.Samples != "" {
		l.warn("ignoring --samples, since it holds no sets")
	}
	d.Preprocessing.Scale = cmp.Or(l.Scale, 1)
	return d.divide()
}

// divide scales the Values.
func (d *Data) divide() error {
	for i, scale := 0, d.Preprocessing.Scale; i < len(d.Values) && scale != 1; i++ {
		v := d.Values[i]
		if d.Values[i] /= scale; isFinite(v) && !isFinite(d.Values[i]) {
			return fmt.Errorf("overflows when divided by --scale %v", scale)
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
	return memory.Check("holding the images", images, l.Height*l.Width/8)
}
