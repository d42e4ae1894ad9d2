package linalg

import (
	"context"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestZeroWorkspace(t *testing.T) {
	for _, n := range []int{1, 3} {
		testmat.ZeroValueWorks(t, func() *Workspace { return workspace(t, "", 0) }, func() []any {
			a := testmat.SPD(testmat.Rand(1), n)
			return []any{
				context.Background(), a, batchOf(t, 1, func(int) *mat.SymDense { return a }), Sqrt, 1, 0.5,
				tabulate(n, func(i int) float64 { return float64(i + 1) }), mat.DenseCopyOf(a), new(mat.TriDense), new(Factor),
				func(w *Workspace, _ int) error { return w.Apply(a, Log, a) },
			}
		})
	}
}
