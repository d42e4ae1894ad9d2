package leml

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
)

// square is a d×d matrix that is also one vector, for sums and inner products. The
// padding of its rows stays zero.
type square struct {
	kernels.Matrix
	flat []float64
}

func newSquare(d int) square {
	stride := (d + 7) &^ 7
	flat := scratch.Aligned[float64](d * stride)
	return square{kernels.View(d, d, stride, flat), flat}
}

func identity(d int) square {
	a := newSquare(d)
	mats.AddDiagonal(a.Matrix, 1)
	return a
}

func (a square) order() int { return len(a.Row(0)) }

// sym returns a as a gonum matrix on the same storage.
func (a square) sym() *mat.SymDense {
	s := mat.NewSymDense(1, nil)
	raw := s.RawSymmetric()
	raw.N, raw.Stride, raw.Data = a.order(), len(a.flat)/a.order(), a.flat
	s.SetRawSymmetric(raw)
	return s
}

// sandwich sets dst = M·A·Mᵀ for a symmetric A, and overwrites work. dst may be a.
func sandwich(k *kernels.Workspace, dst square, m kernels.Matrix, a, work square) {
	k.Mul(work.Matrix, 1, m, a.Matrix, 0)
	k.Mul(dst.Upper(), 1, work.Matrix, m.T(), 0)
	k.Mirror(dst.Matrix)
}

// divergence overwrites the upper triangle of a with its Cholesky factor U and
// returns tr A − logdet A − d, or +Inf if A is not positive definite. As the sum
// of h(uᵢᵢ²) and the other uᵢⱼ², it has nothing to cancel.
func divergence(k *kernels.Workspace, a square) (sum float64) {
	if !k.Cholesky(a.Matrix, a.Matrix) {
		return math.Inf(1)
	}
	for i := range a.order() {
		row := a.Row(i)[i:]
		sum += excess(row[0]*row[0]) + k.Dot(row[1:], row[1:])
	}
	return sum
}

// excess returns r − log r − 1.
func excess(r float64) float64 {
	if x := r - 1; math.Abs(x) < 1e-4 {
		return x * x * (1.0/2 - x*(1.0/3-x/4))
	}
	return r - 1 - math.Log(r)
}
