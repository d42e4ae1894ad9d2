package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
)

// Triangles are the values of --triangle: the upper triangle row by row, with its diagonal or without
// a diagonal of ones, and likewise the lower.
var Triangles = []string{"diagonal", "strict", "lower", "lower-strict"}

// triangle is a way to pack a d×d symmetric matrix into a row.
type triangle struct {
	name   string
	d      int
	places []int // In the matrix, of each value of the row.
}

// trianglesOf returns the distinct packings that have so many values.
func trianglesOf(values int, names ...string) (all []triangle) {
	side := int(math.Sqrt(2 * float64(values)))
	for _, name := range names {
		t, strict, lower := triangle{name: name, d: side}, strings.HasSuffix(name, "strict"), strings.HasPrefix(name, "lower")
		if strict {
			t.d++
		}
		for at := 0; at < t.d*t.d && side*(side+1)/2 == values; at++ {
			if i, j := at/t.d, at%t.d; i == j && !strict || i != j && (j < i) == lower {
				t.places = append(t.places, min(i, j)*t.d+max(i, j))
			}
		}
		if t.places != nil && !slices.ContainsFunc(all, func(other triangle) bool { return other.d == t.d && slices.Equal(other.places, t.places) }) {
			all = append(all, t)
		}
	}
	return all
}

func (t triangle) String() string {
	what := map[string]string{"diagonal": "upper triangles", "strict": "strict upper triangles", "lower": "lower triangles", "lower-strict": "strict lower triangles"}
	return fmt.Sprintf("--triangle %s (%s of %d×%[3]d, row by row)", t.name, what[t.name], t.d)
}

func offer(choices []triangle) string {
	return strings.Join(mapped(choices, triangle.String), " or ")
}

// minTellingSide is the least size at which definiteness is taken as evidence
// that rows are matrices. Short vectors pass by chance.
const minTellingSide = 5

// matricesInRows reads each row as a matrix. It returns nil and no error if the
// rows are not matrices.
func (l *loader) matricesInRows(values []float64, rows, cols int) (*Data, error) {
	if d := int(math.Sqrt(float64(cols))); d*d == cols && l.Triangle == "" && (d > 1 || l.Prefer == SPD) {
		if checkSymmetry(values, d) == nil {
			l.say("a whole matrix in each row")
			return &Data{Kind: SPD, N: rows, Dim: d, Values: values}, nil
		}
	}
	if l.Triangle != "" {
		return l.unpack(values, trianglesOf(cols, l.Triangle))
	}
	// A square table is more likely one faulty matrix than so many triangles.
	all := trianglesOf(cols, Triangles...)
	if all == nil || cols == 1 || rows == cols {
		return nil, nil
	}
	// A packing is a reading if it gives valid matrices. A majority is enough: a bad matrix should be reported as that, later.
	switch fits := definite(all, values); {
	case len(fits) == 0 && l.Prefer != SPD:
		return nil, nil
	case len(fits) == 0:
		return nil, errors.New("has rows that are not triangles of positive definite matrices; to read them as triangles anyway, add " + offer(all))
	case len(fits) > 1:
		return nil, errors.New("has rows that can be read in several ways; choose --kind vectors, " + offer(fits))
	case l.Prefer != SPD && fits[0].d < minTellingSide:
		return nil, fmt.Errorf("has rows that may be vectors or triangles; choose with --kind vectors or --kind spd, which is %v", fits[0])
	default:
		return l.unpack(values, fits)
	}
}

// volumeOfTriangles reads an array of three axes or more whose last holds triangles. It returns nil
// and no error if it is no such array.
func (l *loader) volumeOfTriangles(a *array.Array) (*Data, error) {
	const tensor = 6 // The values in a triangle of 3×3.
	last := len(a.Shape) - 1
	if l.Triangle == "" && (l.Kind != "" && l.Kind != SPD || a.Byte != nil || l.Samples != "" || l.Fitted != nil && l.Prefer == Sets || a.Shape[last-1] == a.Shape[last] && checkStack(a) == nil) {
		return nil, nil
	}
	// MATLAB's last axis is stored first.
	packed := &array.Array{Shape: a.Shape, Float: a.Floats()}
	if n := a.Shape[0]; l.matlab && (n == tensor || l.Triangle != "" && trianglesOf(a.Shape[last], l.Triangle) == nil) {
		packed = &array.Array{Shape: append(slices.Clone(a.Shape[1:]), n), Float: slices.Clone(packed.Float)}
		packed.Transpose(n, a.Len()/n)
	}
	if l.Triangle == "" {
		if fits := trianglesOf(tensor, "diagonal", "lower"); packed.Shape[last] == tensor && len(definite(fits, packed.Float)) > 0 {
			return nil, fmt.Errorf("is %s, which may be sets or a volume of tensors; choose --kind sets, or %s", l.shape(a), offer(definite(fits, packed.Float)))
		}
		return nil, nil
	}
	d, err := l.unpack(packed.Float, trianglesOf(packed.Shape[last], l.Triangle))
	if d == nil {
		return nil, cmp.Or(err, fmt.Errorf("is %s, and no triangle has %d values; drop --triangle", l.shape(a), packed.Shape[last]))
	}
	return l.overAxes(d, packed.Shape[:last])
}

// unpack reads values by the first of some packings, if there is one.
func (l *loader) unpack(values []float64, packings []triangle) (*Data, error) {
	if packings == nil {
		return nil, nil
	}
	t := packings[0]
	l.say("as by %v", t)
	return &Data{Kind: SPD, N: len(values) / len(t.places), Dim: t.d, Values: t.unpack(values), packing: t}, nil
}

// unpack returns the matrices of consecutive rows.
func (t triangle) unpack(values []float64) []float64 {
	matrices := memory.Make[float64]("unpacking the triangles", len(values)/len(t.places), t.d, t.d)
	for m := range slices.Chunk(matrices, t.d*t.d) {
		for i := range t.d {
			m[i*t.d+i] = 1
		}
		for k, at := range t.places {
			m[at], m[at%t.d*t.d+at/t.d] = values[k], values[k]
		}
		values = values[len(t.places):]
	}
	return matrices
}

// definite returns the packings under which most of a sample of the rows are positive definite.
// Rows of zeros, the background of a volume, are not counted.
func definite(packings []triangle, values []float64) []triangle {
	const sample = 64
	return slices.DeleteFunc(slices.Clone(packings), func(t triangle) bool {
		seen, good := 0, 0
		for row := range slices.Chunk(values, len(t.places)) {
			if seen < sample && slices.ContainsFunc(row, func(v float64) bool { return v != 0 }) {
				if seen++; isDefinite(t.unpack(row), t.d) {
					good++
				}
			}
		}
		return 2*good <= seen
	})
}

// isDefinite reports whether m, which it changes, has a Cholesky factor. The diagonal is
// raised a little so that singular matrices pass even after being printed to a few digits.
func isDefinite(m []float64, d int) bool {
	for i := range d {
		m[i*d+i] *= 1.001
	}
	return new(mat.Cholesky).Factorize(mat.NewSymDense(d, m))
}
