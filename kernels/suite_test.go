package kernels

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/guard"
	"github.com/spdkit/spdkit/internal/testmat"
)

const eps = 0x1p-52

// suite is one back end under test, with a source of guarded operands.
type suite struct {
	*testing.T
	w       *Workspace
	rng     *rand.Rand
	regions []guard.Region
	next    int
}

func workspace(t testing.TB, backend string, workers int) *Workspace {
	t.Helper()
	e, err := NewEngine(Options{backend, workers})
	if err != nil {
		t.Fatal(err)
	}
	w, err := NewWorkspace(e)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func eachBackend(t *testing.T, test func(s *suite)) {
	for _, name := range guard.Backends(Backends()) {
		t.Run(name, func(t *testing.T) {
			s := &suite{T: t, w: workspace(t, name, 3), rng: testmat.Rand(1)}
			for range 12 {
				s.regions = append(s.regions, guard.New(t, 620*620))
			}
			test(s)
		})
	}
}

// sizes runs from 1 past two tiles of every back end, then around the main size.
func sizes() []int {
	var all []int
	for n := 1; n <= 50; n++ {
		all = append(all, n)
	}
	if testing.Short() {
		return append(all, 131)
	}
	return append(all, 400, 401, 402)
}

// place copies x against a guard page. The last twelve copies stay valid.
func (s *suite) place(x []float64) []float64 {
	s.next++
	return s.regions[s.next%len(s.regions)].Place(x, s.rng.IntN(4)/3)
}

func (s *suite) vector(n int) []float64 { return s.place(testmat.Normal(s.rng, n)) }

// operand returns a view equal to m, stored transposed if trans is set, with an
// uneven stride and NaN in the padding and outside its part. It zeroes m there.
func (s *suite) operand(m *mat.Dense, trans bool, p part) Matrix {
	rows, cols := m.Dims()
	v := Matrix{rows: rows, cols: cols, trans: trans, part: p}
	if trans {
		rows, cols = cols, rows
	}
	v.stride = cols + s.rng.IntN(4)
	v.data = make([]float64, (rows-1)*v.stride+cols)
	for i := range v.data {
		v.data[i] = math.NaN()
	}
	for i := range v.rows {
		lo, hi := p.span(i, v.cols)
		for j := range v.cols {
			if lo <= j && j < hi {
				v.from(i, j)[0] = m.At(i, j)
			} else {
				m.Set(i, j, 0)
			}
		}
	}
	v.data = s.place(v.data)
	return v
}

// expect checks got's part against want, and that all else is still NaN.
func (s *suite) expect(what string, got Matrix, want mat.Matrix, tolerance float64) {
	s.Helper()
	for at, x := range got.data {
		i, j := at/got.stride, at%got.stride
		if lo, hi := got.part.span(i, got.cols); j < lo || j >= hi {
			if !math.IsNaN(x) {
				s.Fatalf("%s, %d×%d: wrote outside, at (%d, %d)", what, got.rows, got.cols, i, j)
			}
		} else if !(math.Abs(x-want.At(i, j)) <= tolerance) {
			s.Fatalf("%s, %d×%d: (%d, %d) is %v, want %v", what, got.rows, got.cols, i, j, x, want.At(i, j))
		}
	}
}

func (s *suite) expectSlice(what string, got, want []float64, tolerance float64) {
	s.Helper()
	for i, x := range want {
		if !(math.Abs(got[i]-x) <= tolerance*max(1, math.Abs(x))) {
			s.Fatalf("%s, length %d: element %d is %v, want %v", what, len(want), i, got[i], x)
		}
	}
}

func (s *suite) expectValue(what string, got, want, tolerance float64) {
	s.Helper()
	s.expectSlice(what, []float64{got}, []float64{want}, tolerance)
}
