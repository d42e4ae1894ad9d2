package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// triangle is a way to pack a d×d symmetric matrix into a row: its upper
// triangle, row by row. A strict one leaves out a diagonal of ones.
type triangle struct {
	d      int
	strict bool
}

// minTellingSide is the least size at which definiteness is taken as evidence
// that rows are matrices. Short vectors pass by chance.
const minTellingSide = 5

// matricesInRows reads each row as a matrix. It returns nil and no error if the
// rows are not matrices.
func (l *loader) matricesInRows(values []float64, rows, cols int) (*Data, error) {
	if d := int(math.Sqrt(float64(cols))); d*d == cols && l.Triangle == "" && (d > 1 || l.Prefer == SPD) {
		if checkSymmetry(values, d) == nil {
			return &Data{Kind: SPD, N: rows, Dim: d, Values: values}, nil
		}
	}
	d := int(math.Sqrt(2 * float64(cols)))
	// A square table is more likely one faulty matrix than so many triangles.
	if d*(d+1)/2 != cols || l.Triangle == "" && (d == 1 || rows == cols) {
		return nil, nil
	}
	full, strict := triangle{d, false}, triangle{d + 1, true}
	if l.Triangle == "diagonal" {
		return full.batch(values, rows), nil
	}
	if l.Triangle == "strict" {
		return strict.batch(values, rows), nil
	}
	// Every length that fits one packing fits the other, so the values decide.
	// A majority is enough: a bad matrix should be reported as that, later.
	fits := slices.DeleteFunc([]triangle{full, strict}, func(t triangle) bool { return !t.mostlyDefinite(values, cols, 0) })
	choose := fmt.Sprintf("--triangle diagonal (%d×%[1]d matrices) or --triangle strict (%d×%[2]d correlations)", d, d+1)
	switch {
	case len(fits) == 0 && l.Prefer != SPD:
		return nil, nil
	case len(fits) == 0:
		return nil, errors.New("has rows that are not upper triangles of positive definite matrices; to read them as triangles anyway, add " + choose)
	case len(fits) == 2:
		return nil, errors.New("has rows that can be read in several ways; choose --kind vectors, " + choose)
	}
	t := fits[0]
	// If misplaced entries give definite matrices too, definiteness says nothing.
	if l.Prefer != SPD && (t.d < minTellingSide || t.mostlyDefinite(values, cols, 1)) {
		return nil, fmt.Errorf("has rows that may be vectors or triangles of %d×%[1]d matrices; choose with --kind vectors or --kind spd", t.d)
	}
	if l.Kind != SPD {
		l.warn("reading each row as the upper triangle of a %d×%[1]d matrix; --kind vectors reads it as a vector", t.d)
	}
	return t.batch(values, rows), nil
}

func (t triangle) batch(values []float64, n int) *Data {
	size, cols := t.d*t.d, len(values)/n
	d := &Data{Kind: SPD, N: n, Dim: t.d, Values: make([]float64, n*size)}
	for i := range n {
		t.unpack(d.Values[i*size:][:size], values[i*cols:][:cols])
	}
	return d
}

func (t triangle) unpack(m, row []float64) {
	for i := range t.d {
		for j := i; j < t.d; j++ {
			v := 1.0
			if j > i || !t.strict {
				v, row = row[0], row[1:]
			}
			m[i*t.d+j], m[j*t.d+i] = v, v
		}
	}
}

// mostlyDefinite reports whether most of the first rows, each rotated by shift
// places, unpack to positive definite matrices.
func (t triangle) mostlyDefinite(values []float64, cols, shift int) bool {
	const sample = 64
	m := make([]float64, t.d*t.d)
	n, definite := min(len(values)/cols, sample), 0
	for row := range slices.Chunk(values[:n*cols], cols) {
		t.unpack(m, slices.Concat(row[shift:], row[:shift]))
		if isDefinite(m, t.d) {
			definite++
		}
	}
	return 2*definite > n
}

// isDefinite reports whether elimination, which destroys m, meets only positive
// pivots. The diagonal is raised a little so that singular matrices pass even
// after being printed to a few digits.
func isDefinite(m []float64, d int) bool {
	for i := range d {
		m[i*d+i] *= 1.001
	}
	for k := range d {
		if !(m[k*d+k] > 0) {
			return false
		}
		for i := k + 1; i < d; i++ {
			factor := m[k*d+i] / m[k*d+k]
			for j := i; j < d; j++ {
				m[i*d+j] -= factor * m[k*d+j]
			}
		}
	}
	return true
}
