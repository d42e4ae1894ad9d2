package linalg

import (
	"errors"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/guard"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
)

func workspace(t testing.TB, backend string, workers int) *Workspace {
	t.Helper()
	e, err := kernels.NewEngine(kernels.Options{Backend: backend, Workers: workers})
	must(t, err)
	w, err := NewWorkspace(e)
	must(t, err)
	return w
}

func backends() []string { return guard.Backends(kernels.Backends()) }

// pick returns the cases of the full run, or those of a short one.
func pick[T any](full, short T) T {
	if testing.Short() {
		return short
	}
	return full
}

// eachBackend runs a test on every back end twice: as shipped, and with thresholds
// so low that small matrices take the paths of large ones.
func eachBackend(t *testing.T, test func(t *testing.T, w *Workspace)) {
	for _, name := range backends() {
		t.Run(name, func(t *testing.T) { test(t, workspace(t, name, 2)) })
		t.Run(name+"/lowered", func(t *testing.T) {
			w := workspace(t, name, 2)
			*w.core().Limits() = micro.Limits{Leaf: 2, Reflectors: 8, Roots: 3, BandFrom: 28, PanelsFrom: 16, StripFrom: 8}
			test(t, w)
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectClose(t *testing.T, what any, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if err := testmat.RelativeError(got, want); err > tolerance {
		t.Fatalf("%v: relative error %.3g, want at most %.3g", what, err, tolerance)
	}
}

func expectFault(t *testing.T, what any, err, cause error, index int) {
	t.Helper()
	var m *MatrixError
	if !errors.Is(err, cause) || !errors.As(err, &m) || m.Index != index {
		t.Fatalf("%v: got %v, want matrix %d %v", what, err, index, cause)
	}
}

// stored returns both triangles of a as they lie in memory.
func stored(a *mat.SymDense) *mat.Dense {
	n := a.SymmetricDim()
	return mat.NewDense(n, n, a.RawSymmetric().Data)
}

func batchOf(t testing.TB, n int, matrix func(i int) *mat.SymDense) *Batch {
	t.Helper()
	all := make([]*mat.SymDense, n)
	for i := range all {
		all[i] = matrix(i)
	}
	b, err := BatchOf(all...)
	must(t, err)
	return b
}

func tabulate(n int, f func(i int) float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

func constant(n int, x float64) *mat.SymDense {
	return mat.NewSymDense(n, tabulate(n*n, func(int) float64 { return x }))
}

func identity(n int, x float64) *mat.SymDense {
	return testmat.Sym(mat.NewDiagDense(n, tabulate(n, func(int) float64 { return x })))
}
