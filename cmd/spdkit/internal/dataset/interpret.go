package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/linalg"
)

// interpret decides what one array means. Its errors follow the array's name.
func (l *loader) interpret(a *array.Array) (*Data, error) {
	if err := l.checkNumbers(a); err != nil {
		return nil, err
	}
	return l.checked(l.interpretShape(a))
}

// checked refuses values that are not finite, unless they are in a batch of matrices.
func (l *loader) checked(d *Data, err error) (*Data, error) {
	if l.notFinite != nil && (err != nil || d.Kind != SPD || d.N == 1) {
		return nil, l.notFinite
	}
	if err == nil {
		d.Precision = map[int]linalg.Precision{4: linalg.Float32, 2: linalg.Float16}[l.floatSize]
	}
	return d, err
}

func (l *loader) interpretShape(a *array.Array) (*Data, error) {
	s := a.Shape
	switch {
	case len(s) == 1 && l.Prefer == Vectors:
		return &Data{Kind: Vectors, N: 1, Dim: s[0], Single: true, Values: a.Floats()}, nil
	case len(s) < 2:
		return nil, fmt.Errorf("has one axis or none (%s); data needs at least two, such as items × features", l.shape(a))
	case len(s) == 2:
		return l.interpretGrid(a)
	}
	if d, err := l.volumeOfTriangles(a); d != nil || err != nil {
		return d, err
	}
	side := s[len(s)-1]
	switch square := side == s[len(s)-2] && l.Kind != Sets && l.Kind != Vectors; {
	case len(s) == 3:
		return l.interpretStack(a)
	case square && (side > 1 || l.Kind == SPD) && checkStack(a) == nil:
		l.upright(a)
		return l.overAxes(&Data{Kind: SPD, N: a.Len() / side / side, Dim: side, Values: a.Floats()}, s[:len(s)-2])
	case square && l.Kind == SPD:
		return nil, fmt.Errorf("%w; make it symmetric, as (A+Aᵀ)/2", checkStack(a))
	case len(s) == 4 && (l.Kind == "" || l.Kind == Sets):
		l.upright(a)
		return setsOf(a, a.Shape[0], a.Shape[2:]), nil
	case len(s) == 4 || l.Kind == SPD:
		return nil, fmt.Errorf("is %s, which is not --kind %s; if its last axis holds triangles, add --triangle, and if it is image sets, drop --kind", l.shape(a), l.Kind)
	}
	return nil, fmt.Errorf("is %s; image sets have at most four axes, so make colour images grey first", l.shape(a))
}

// overAxes gives matrices their leading axes. A command that does not keep those takes the matrices
// as one batch only if it is told to.
func (l *loader) overAxes(d *Data, lead []int) (*Data, error) {
	if d.Lead = slices.Clone(lead); !l.Axes && l.Kind != SPD && longAxes(lead) > 1 {
		return nil, fmt.Errorf("holds symmetric %d×%[1]d matrices over %d leading axes, such as bands or voxels; save one band at a time, or add --kind spd to take them all as one batch, or --kind sets if they are images", d.Dim, len(lead))
	}
	return d, nil
}

// shape spells the shape of a as its author sees it.
func (l *loader) shape(a *array.Array) string {
	shape := slices.Clone(a.Shape)
	if l.matlab {
		slices.Reverse(shape)
	}
	return array.FormatShape(shape)
}

// checkNumbers refuses text and empty arrays, and notes the precision and any NaN or infinity.
func (l *loader) checkNumbers(a *array.Array) error {
	if a.Text != nil {
		return errors.New("holds text, not numbers")
	}
	if a.Len() == 0 {
		return fmt.Errorf("is empty (%s)", l.shape(a))
	}
	if a.FloatSize != 0 && (l.floatSize == 0 || a.FloatSize < l.floatSize) {
		l.floatSize = a.FloatSize
	}
	for i, v := range a.Float {
		if !isFinite(v) && l.notFinite == nil {
			l.notFinite = l.nonFinite(v, a.Shape, i)
		}
	}
	return nil
}

func (l *loader) nonFinite(v float64, shape []int, offset int) error {
	return fmt.Errorf("holds %v at %s; remove that item or fill in the value", v, l.position(shape, offset))
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// position spells an offset as the subscripts that NumPy or MATLAB would take.
func (l *loader) position(shape []int, offset int) string {
	text := ""
	for _, side := range slices.Backward(shape) {
		if l.matlab {
			text += fmt.Sprint(",", offset%side+1)
		} else {
			text = fmt.Sprint(",", offset%side) + text
		}
		offset /= side
	}
	text = text[min(1, len(text)):]
	if l.matlab {
		return "(" + text + ")"
	}
	return "index [" + text + "]"
}

// upright undoes the reversal of a MATLAB array's last two axes, so that its
// matrices or images are row-major.
func (l *loader) upright(a *array.Array) {
	if l.matlab {
		last := a.Shape[len(a.Shape)-2:]
		a.Transpose(last[0], last[1])
		last[0], last[1] = last[1], last[0]
	}
}

// oneSet reports whether an array with two axes is one set.
func (l *loader) oneSet() bool { return l.Kind == Sets || l.Prefer == Sets && !l.labelled }

// interpretGrid reads an array with two axes.
func (l *loader) interpretGrid(a *array.Array) (*Data, error) {
	if l.oneSet() {
		d := setsOf(a, 1, a.Shape[1:])
		d.Single = true
		return d, nil
	}
	// MATLAB users keep items in rows or in columns; only labels can tell.
	if n := len(l.labels); n != a.Shape[0] || n == a.Shape[1] {
		l.upright(a)
	}
	rows, cols, values := a.Shape[0], a.Shape[1], a.Floats()
	vectors := &Data{Kind: Vectors, N: rows, Dim: cols, Values: values}
	if l.Prefer == Vectors {
		return vectors, nil
	}
	var asymmetry error
	if rows == cols && l.Triangle == "" {
		asymmetry = checkSymmetry(values, cols)
		switch {
		case asymmetry != nil:
		case l.labelled && l.Prefer != SPD:
			return nil, errors.New("is both a symmetric matrix and labelled rows; choose with --kind spd or --kind vectors")
		default:
			return &Data{Kind: SPD, N: 1, Dim: cols, Single: true, Values: values}, nil
		}
	}
	if l.Kind == SPD || l.lines != nil {
		if d, err := l.matricesInRows(values, rows, cols); d != nil || err != nil {
			return d, err
		}
	}
	switch {
	case asymmetry != nil && l.Prefer == SPD:
		return nil, fmt.Errorf("%w; make it symmetric, as (A+Aᵀ)/2", asymmetry)
	case asymmetry != nil && !l.labelled:
		return nil, fmt.Errorf("%w; if its rows are vectors, add --kind vectors", asymmetry)
	case l.Kind == SPD:
		return nil, fmt.Errorf("is %d×%d, which is neither a square matrix nor a row for each symmetric matrix, whole or as a triangle", rows, cols)
	}
	return vectors, nil
}

// interpretStack reads an array with three axes.
func (l *loader) interpretStack(a *array.Array) (*Data, error) {
	n, rows, cols := a.Shape[0], a.Shape[1], a.Shape[2]
	if l.Kind == Vectors {
		l.upright(a)
		return &Data{Kind: Vectors, N: n, Dim: rows * cols, Values: a.Floats()}, nil
	}
	if l.Kind != Sets && rows != cols && n == rows && n > 1 && symmetricInFront(a.Byte, n) && symmetricInFront(a.Float, n) {
		l.warn("reading %s as %d matrices, since it is symmetric that way; --kind sets reads it as sets", l.shape(a), cols)
		a.Transpose(n*n, cols)
		a.Shape = []int{cols, n, n}
		n, rows, cols = cols, n, n
	}
	var asymmetry error
	if l.Kind != Sets && rows == cols {
		if asymmetry = checkStack(a); asymmetry == nil {
			l.upright(a)
			return &Data{Kind: SPD, N: n, Dim: cols, Values: a.Floats()}, nil
		}
	}
	height, width := rows, cols
	if l.matlab {
		height, width = cols, rows
	}
	switch {
	case asymmetry != nil && l.Prefer == SPD:
		return nil, fmt.Errorf("%w; make it symmetric, as (A+Aᵀ)/2, or add --kind sets if these are sets of vectors", asymmetry)
	case l.Kind == SPD:
		return nil, fmt.Errorf("is %s, which is not a batch of square matrices", l.shape(a))
	case height == l.Height && width == l.Width && height > 1:
		l.upright(a)
		d := setsOf(a, 1, a.Shape[1:])
		d.Single = true
		return d, nil
	case asymmetry != nil && l.Prefer != Sets:
		return nil, fmt.Errorf("%w; if these are sets of vectors, add --kind sets", asymmetry)
	}
	return setsOf(a, n, a.Shape[2:]), nil
}

// interpretCells reads a MATLAB cell array, each cell being one item.
func (l *loader) interpretCells(cells []*array.Array) (*Data, error) {
	if len(cells) == 0 {
		return nil, errors.New("is an empty cell array")
	}
	if l.Kind == Vectors {
		return nil, errors.New("is a cell array, which holds sets or matrices; drop --kind vectors")
	}
	for i, a := range cells {
		finite, err := l.notFinite == nil, l.checkNumbers(a)
		if finite && l.notFinite != nil {
			l.notFinite = fmt.Errorf("has a cell, {%d}, that %w", i+1, l.notFinite)
		}
		if err == nil && len(a.Shape) > 3 {
			err = fmt.Errorf("is %s, not features × images or height × width × images", l.shape(a))
		}
		if err != nil {
			return nil, fmt.Errorf("has a cell, {%d}, that %w", i+1, err)
		}
	}
	if l.Kind != Sets {
		if d, err := l.matricesInCells(cells); d != nil || err != nil {
			return l.checked(d, err)
		}
	}
	d := &Data{Kind: Sets, N: len(cells)}
	// MATLAB drops a last axis of 1, so a set of one image has two axes.
	if i := slices.IndexFunc(cells, func(a *array.Array) bool { return len(a.Shape) == 3 }); i >= 0 {
		for _, a := range cells {
			if slices.Equal(a.Shape, cells[i].Shape[1:]) {
				a.Shape = append([]int{1}, a.Shape...)
			}
		}
	}
	first := &array.Array{Shape: slices.Clone(cells[0].Shape)}
	for i, a := range cells {
		if len(a.Shape) != len(first.Shape) || len(a.Shape) == 3 && !slices.Equal(a.Shape[1:], first.Shape[1:]) {
			return nil, fmt.Errorf("has cells of different features: {1} is %s and {%d} is %s; each must be features × images",
				l.shape(first), i+1, l.shape(a))
		}
		if len(a.Shape) == 3 {
			l.upright(a)
		}
		set := setsOf(a, 1, a.Shape[1:])
		d.Dim, d.Preprocessing, d.sets = cmp.Or(d.Dim, set.Dim), set.Preprocessing, append(d.sets, set.sets[0])
	}
	return l.checked(d, nil)
}

// matricesInCells returns nil and no error if the cells are to be read as sets.
func (l *loader) matricesInCells(cells []*array.Array) (*Data, error) {
	d := &Data{Kind: SPD, N: len(cells), Dim: cells[0].Shape[0]}
	if i := slices.IndexFunc(cells, func(a *array.Array) bool { return !slices.Equal(a.Shape, []int{d.Dim, d.Dim}) }); i >= 0 && l.Kind == SPD {
		return nil, fmt.Errorf("has a cell, {%d}, that is %s; matrices must be square and of one size", i+1, l.shape(cells[i]))
	} else if i >= 0 {
		return nil, nil
	}
	for i, a := range cells {
		if err := checkStack(a); err != nil && l.Prefer == Sets {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("has a cell, {%d}, that %w; if the cells are sets, add --kind sets", i+1, err)
		}
	}
	memory.Must("the matrices", d.N, d.Dim, d.Dim)
	d.Values = slices.Concat(mapped(cells, (*array.Array).Floats)...)
	(&array.Array{Float: d.Values}).Transpose(d.Dim, d.Dim)
	return d, nil
}
