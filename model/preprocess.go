package model

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/pixels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// Preprocessing is how raw data becomes the data that a model is fitted on and given.
type Preprocessing struct {
	Height   int     `json:"height"` // Of the images; 0 if unknown.
	Width    int     `json:"width"`
	Equalize bool    `json:"equalize"`  // Each image's histogram is equalised.
	Mirror   bool    `json:"mirror"`    // Each set gains its images' mirror images.
	Scale    float64 `json:"scale"`     // Values are divided by it. 0 stands for 1.
	EightBit bool    `json:"eight_bit"` // The raw values were whole numbers from 0 to 255.
	// SixteenBit says that they were the levels of 16-bit images, up to 65,535.
	SixteenBit bool `json:"sixteen_bit,omitempty"`
	// Samples is "rows" or "columns" if it was stated where the samples of a raw set lie.
	Samples string `json:"samples,omitempty"`
}

// white returns the greatest level of a pixel.
func (p Preprocessing) white() float64 {
	if p.SixteenBit {
		return math.MaxUint16
	}
	return math.MaxUint8
}

func (p Preprocessing) check(s pipeline.Shape) error {
	switch {
	case !(p.Scale > 0) || math.IsInf(p.Scale, 1):
		return fmt.Errorf("the preprocessing has a scale of %v; it must be positive", p.Scale)
	case p.Samples != "" && p.Samples != "rows" && p.Samples != "columns":
		return fmt.Errorf("the preprocessing has samples in %q; they lie in rows or columns", p.Samples)
	case (p.Height != 0 || p.Width != 0) && (p.Height < 1 || s.Dim%p.Height != 0 || s.Dim/p.Height != p.Width):
		return fmt.Errorf("the preprocessing has images of %d×%d, but the items are %s", p.Height, p.Width, s)
	}
	return nil
}

// Apply returns raw data as the spdkit command would prepare it: transposed, equalised, divided by Scale and
// mirrored. A sample of a set is an image of Height × Width, row by row; see Images for other
// sizes. The result reads the raw sets when it is used.
func (p Preprocessing) Apply(raw Data) (Data, error) {
	p.Scale = cmp.Or(p.Scale, 1)
	if p.Samples == "columns" && raw.Kind() == Sets {
		raw.Sets = transposed{raw.Sets}
	}
	shape, err := raw.Shape()
	if err != nil {
		return Data{}, err
	} else if err := p.check(shape); err != nil {
		return Data{}, fmt.Errorf("%w: %w", ErrData, err)
	}
	switch {
	case shape.Kind == Sets && p.Mirror && p.Width == 0:
		return Data{}, fmt.Errorf("%w: mirroring needs the height and width of the images", ErrOption)
	case shape.Kind == Sets:
		for i := 0; i < raw.Len() && p.Equalize; i++ {
			n, d := raw.Sets.Dims(i)
			if values := raw.Sets.Set(make([]float64, n*d), i); slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) || v < 0 || v > p.white() }) {
				return Data{}, fmt.Errorf("%w: set %d holds values that are not whole numbers from 0 to %g, and equalising needs pixels", ErrData, i, p.white())
			}
		}
		if p.Scale != 1 || p.Equalize || p.Mirror {
			raw.Sets = prepared{raw.Sets, p}
		}
	case p.Scale == 1:
	case shape.Kind == Vectors:
		raw.Vectors = mat.DenseCopyOf(raw.Vectors)
		divide(raw.Vectors.RawMatrix().Data, raw.Vectors.RawMatrix().Data, p.Scale)
	default:
		err = linalg.With(nil, func(w *linalg.Workspace) error {
			scaled, err := w.Dense(context.Background(), linalg.Select(raw.SPD, partition.Range(0, raw.Len())))
			if raw.SPD = scaled; err == nil {
				divide(scaled.Data(), scaled.Data(), p.Scale)
			}
			return err
		})
	}
	return raw, err
}

// Images is Apply for sets of decoded images of any size, which are first made grey and resized to
// Height × Width.
func (p Preprocessing) Images(sets ...[]image.Image) (Data, error) {
	if p.Height < 1 || p.Width < 1 {
		return Data{}, fmt.Errorf("%w: the preprocessing has no height and width for images", ErrOption)
	}
	raw, grey := make([]*mat.Dense, len(sets)), make([]uint8, p.Height*p.Width)
	p.Samples = ""
	for i, images := range sets {
		if len(images) == 0 || slices.ContainsFunc(images, func(m image.Image) bool { return m == nil || m.Bounds().Empty() }) {
			return Data{}, fmt.Errorf("%w: set %d is empty, or has an empty image", ErrData, i)
		}
		raw[i] = mat.NewDense(len(images), len(grey), nil)
		for j, m := range images {
			if pixels.Deep(m) {
				raw[i].SetRow(j, pixels.ResizeDeep(m, p.Height, p.Width))
			} else {
				pixels.Resize(pixels.Grey(grey, p.Width), m)
				pixels.Deepen(raw[i].RawRowView(j), grey)
			}
			if !p.SixteenBit {
				pixels.Flatten(raw[i].RawRowView(j), p.Equalize)
			}
		}
	}
	return p.Apply(Data{Sets: spd.SetsOf(raw...)})
}

// transposed is sets whose rows were columns.
type transposed struct{ spd.Sets }

func (s transposed) Dims(i int) (samples, features int) {
	features, samples = s.Sets.Dims(i)
	return samples, features
}

func (s transposed) Set(dst []float64, i int) []float64 {
	n, d := s.Dims(i)
	dst = slices.Grow(dst[:0], n*d)[:n*d]
	copy(dst, s.Sets.Set(dst, i))
	(&array.Array{Float: dst}).Transpose(d, n)
	return dst
}

// prepared is raw sets under a preprocessing. Mirror images follow the originals.
type prepared struct {
	spd.Sets
	Preprocessing
}

func (s prepared) Dims(i int) (samples, features int) {
	if samples, features = s.Sets.Dims(i); s.Mirror {
		samples *= 2
	}
	return samples, features
}

func (s prepared) Set(dst []float64, i int) []float64 {
	n, d := s.Sets.Dims(i)
	samples, _ := s.Dims(i)
	dst = slices.Grow(dst[:0], samples*d)[:samples*d]
	own := dst[:n*d]
	values := s.Sets.Set(own, i)
	if s.Equalize {
		copy(own, values)
		for picture := range slices.Chunk(own, d) {
			equalize(picture, s.white())
		}
		values = own
	}
	if divide(own, values, s.Scale); s.Mirror {
		copy(dst[n*d:], own)
		for row := range slices.Chunk(dst[n*d:], s.Width) {
			slices.Reverse(row)
		}
	}
	return dst
}

func divide(dst, src []float64, by float64) {
	for i, v := range src {
		dst[i] = v / by
	}
}

// equalize maps each level to its share of the cumulative histogram, so that
// the darkest becomes 0 and the brightest white. A constant image is unchanged.
func equalize(levels []float64, white float64) {
	upTo := make([]int64, int(floats.Max(levels))+1)
	for _, v := range levels {
		upTo[int(v)]++
	}
	for v := 1; v < len(upTo); v++ {
		upTo[v] += upTo[v-1]
	}
	darkest := upTo[int(floats.Min(levels))]
	if span := int64(len(levels)) - darkest; span > 0 {
		for i, v := range levels {
			levels[i] = float64((int64(white)*(upTo[int(v)]-darkest) + span/2) / span)
		}
	}
}
