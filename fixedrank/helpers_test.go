package fixedrank

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachGeometry(t *testing.T, f func(t *testing.T, g Geometry)) {
	for _, g := range []Geometry{Flat, Polar} {
		t.Run(g.String(), func(t *testing.T) { f(t, g) })
	}
}

func engine(backend string, workers int) *kernels.Engine {
	return must(kernels.NewEngine(kernels.Options{Backend: backend, Workers: workers}))
}

func closeTo(t *testing.T, what string, got, want mat.Matrix, tol float64) {
	t.Helper()
	if e := testmat.RelativeError(got, want); e > tol {
		t.Fatalf("%s: relative error %.3g, want at most %g", what, e, tol)
	}
}

func scalar(v float64) mat.Matrix { return column([]float64{v}) }

func column(v []float64) *mat.Dense { return mat.NewDense(len(v), 1, v) }

func mul(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

// plus returns A + α·B.
func plus(a mat.Matrix, alpha float64, b mat.Matrix) *mat.Dense {
	var s mat.Dense
	s.Scale(alpha, b)
	s.Add(a, &s)
	return &s
}

// full returns FᵀF.
func full(f mat.Matrix) *mat.Dense { return mul(f.T(), f) }

func outer(v []float64) *mat.SymDense { return testmat.Sym(full(column(v).T())) }

func quadratic(f mat.Matrix, x []float64) float64 {
	return math.Pow(mat.Norm(mul(f, column(x)), 2), 2)
}

// qf is Gram-Schmidt, twice over, on the columns of a.
func qf(a mat.Matrix) *mat.Dense {
	q := mat.DenseCopyOf(a)
	_, r := q.Dims()
	for j := range r {
		v := q.ColView(j).(*mat.VecDense)
		for i := range 2 * j {
			v.AddScaledVec(v, -mat.Dot(v, q.ColView(i%j)), q.ColView(i%j))
		}
		v.ScaleVec(1/v.Norm(2), v)
	}
	return q
}

// hidden returns three classes that differ only in variables 0 and 1, under
// noise that is far stronger in the next four.
func hidden(rng *rand.Rand, n, d int) (*mat.Dense, []int) {
	x, labels := testmat.Dense(rng, n, d), make([]int, n)
	for i := range n {
		labels[i] = 10*(i%3) - 10
		row := x.RawRowView(i)
		if i%3 < 2 {
			row[i%3] += 12
		}
		for j := 2; j < 6; j++ {
			row[j] *= 20
		}
	}
	return x, labels
}

// accuracy returns the part of the probes that 3 neighbours label rightly.
func accuracy(t *testing.T, m *Metric, x mat.Matrix, labels []int, probes mat.Matrix, truth []int) float64 {
	right := 0
	for i, got := range must(must(NewClassifier(t.Context(), m, x, labels, 3)).Predict(t.Context(), probes)) {
		if got == truth[i] {
			right++
		}
	}
	return float64(right) / float64(len(truth))
}
