package dataset

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/model"
)

// Sizes, in values, from which data is taken in parts (64 MB), and of a part.
var wholeValues, partValues = 1 << 23, 1 << 21

// largeFile is a .npy file that is read a part at a time.
type largeFile struct {
	ctx    context.Context
	path   string
	shape  []int
	items  int
	turned bool // The samples of its sets are in columns.
}

// readArray reads a .npy file or, if it is large and may stay on the disk, settles its reading on a sample.
func (l *loader) readArray(in *input) (*Data, error) {
	file, err := npy.Open(in, in.size)
	if err != nil {
		return nil, err
	}
	s := file.Info().Shape
	size, _ := array.Count(s)
	// The first axis must count the items, and a few of its entries must fit.
	if l.InParts && size > wholeValues && !file.Info().Text && len(s) > 1 && size/s[0] <= wholeValues && (s[0] != s[1] || len(s) > 3 || len(s) == 3 && s[1] == s[2]) {
		trial := *l
		if d, err := trial.sample(file); d != nil || err != nil {
			*l = trial
			return d, err
		}
	}
	a, err := npy.Read(in.stream(), in.size)
	if err != nil {
		return nil, err
	}
	return l.interpret(a)
}

// sample returns the data of some runs of entries from all over a file, or nil if the file is one item.
func (l *loader) sample(file *npy.File) (*Data, error) {
	shape := file.Info().Shape
	size, _ := array.Count(shape)
	n, step := shape[0], max(1, partValues/(size/shape[0]))
	a, runs := &array.Array{Shape: slices.Clone(shape), Float: scratch.Aligned[float64](step * (size / n))[:0]}, min(step, 16)
	for run := range runs {
		lo := int((2*int64(run) + 1) * int64(n-step/runs) / int64(2*runs))
		part, err := file.Rows(lo, lo+step/runs)
		if err != nil {
			return nil, err
		}
		a.Float, a.FloatSize = append(a.Float, part.Floats()...), max(a.FloatSize, part.FloatSize)
	}
	if a.Shape[0] = step / runs * runs; a.Shape[0] == shape[1] && shape[1] > 1 { // It must not pass for a matrix.
		a.Shape[0]--
		a.Float = a.Float[:a.Shape[0]*(size/n)]
	}
	if array.AllBytes(a.Float) {
		for lo := 0; lo < n && !l.notBytes; lo += step {
			part, err := file.Rows(lo, min(lo+step, n))
			if err != nil {
				return nil, err
			}
			l.notBytes, a.FloatSize = part.Byte == nil, part.FloatSize
		}
		a.Narrow()
	}
	sampled := a.Shape[0]
	if err := l.checkNumbers(a); err != nil {
		return nil, err
	}
	l.notFinite = nil // A part finds it again, with its place.
	d, err := l.checked(l.interpretShape(a))
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), array.FormatShape(append([]int{sampled}, shape[1:]...)), array.FormatShape(shape), 1))
	} else if d.Single {
		return nil, nil
	}
	if d.Lead != nil {
		d.Lead[0] = n
	}
	d.file = &largeFile{l.ctx, l.path, shape, d.N / sampled * n, d.Kind == Sets && len(shape) == 3 && l.turns()}
	return d, nil
}

// OnDisk reports whether the values are read only when a Part is asked for.
func (d *Data) OnDisk() bool { return d.file != nil }

// Spans yields the first item and the end of each part of d, for work that holds so many values for an item.
func (d *Data) Spans(values int) iter.Seq2[int, int] {
	if d.file != nil {
		size, _ := array.Count(d.file.shape)
		values = max(values, size/d.N)
	}
	step := d.N
	if d.file != nil || d.N > partValues/max(1, values) {
		// Two items or more keep two cores busy, and eight repay the start of a batch.
		step = max(partValues/values, min(8, 4*partValues/values), 2) &^ 1
	}
	if d.file != nil { // Whole entries of the first axis.
		per := d.N / d.file.shape[0]
		step = max(1, step/per) * per
	}
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < d.N && yield(lo, min(lo+step, d.N)); lo += step {
		}
	}
}

// Part returns items lo to hi − 1, without their labels or names. They share the values of data that is in memory.
func (d *Data) Part(lo, hi int) (*Data, error) {
	part := &Data{Kind: d.Kind, N: hi - lo, Dim: d.Dim, Precision: d.Precision, Preprocessing: d.Preprocessing}
	if d.Groups != nil {
		part.Groups = d.Groups[lo:hi]
	}
	if d.file != nil {
		return part, inFile(d.file.path, d.file.read(part, d.packing, lo))
	}
	if size := len(d.Values) / d.N; d.Kind != Sets {
		part.Values = d.Values[lo*size : hi*size]
	} else {
		part.prepared = model.Data{Sets: d.prepared}.Range(lo, hi).Sets
	}
	return part, nil
}

// read gives part its values, from item lo on.
func (f *largeFile) read(part *Data, packing triangle, lo int) error {
	in, err := openInput(f.ctx, f.path)
	if err != nil {
		return err
	}
	defer in.Close()
	file, err := npy.Open(in, in.size)
	if err != nil || !slices.Equal(file.Info().Shape, f.shape) {
		return cmp.Or(f.ctx.Err(), errors.New("has changed while it was being read"))
	}
	per := f.items / f.shape[0]
	a, err := file.Rows(lo/per, (lo+part.N+per-1)/per)
	if err != nil {
		return err
	}
	if part.Kind != SPD {
		if i := slices.IndexFunc(a.Float, func(v float64) bool { return !isFinite(v) }); i >= 0 {
			return (&loader{}).nonFinite(a.Float[i], f.shape, lo*(a.Len()/part.N)+i)
		}
	}
	if part.Kind != Sets {
		if part.Values = a.Floats(); packing.places != nil {
			part.Values = packing.unpack(part.Values)
		}
		size := len(part.Values) / (a.Shape[0] * per)
		part.Values = part.Values[lo%per*size:][:part.N*size]
		return part.divide()
	}
	raw, p := setsOf(a, part.N, f.shape[2:]), part.Preprocessing
	if f.turned {
		raw.turn()
	}
	raw.Preprocessing.EightBit = p.EightBit || p.SixteenBit
	if err := (&loader{ctx: f.ctx, Options: Options{Height: p.Height, Width: p.Width}}).shapeImages(raw); err != nil {
		return err
	}
	if p.SixteenBit {
		raw.deepen()
	}
	part.sets = raw.sets
	return part.prepare()
}
