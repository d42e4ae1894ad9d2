package leml

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
)

// square is the symmetric matrix diag(A, α·I), of a dense block A and a multiple of the identity
// of order outside, which may be 0. It is also one vector, for sums and inner products: the rows
// of A, whose padding stays zero, and then α·√outside.
type square struct {
	kernels.Matrix // A
	flat           []float64
	outside        int
}

func newSquare(d, outside int) square {
	return squareOn(scratch.Aligned[float64](flatLength(d, outside)), d, outside)
}

func strideOf(d int) int { return (d + 7) &^ 7 }

func flatLength(d, outside int) int { return d*strideOf(d) + min(outside, 1) }

// squareOn returns a square on the start of storage, which it does not clear.
func squareOn(storage []float64, d, outside int) square {
	flat := storage[:flatLength(d, outside)]
	return square{kernels.View(d, d, strideOf(d), flat), flat, outside}
}

func identity(d, outside int) square {
	a := newSquare(d, outside)
	a.addIdentity(1)
	return a
}

// rest returns α, or 1 if there is nothing outside.
func (a square) rest() float64 {
	if a.outside == 0 {
		return 1
	}
	return a.flat[len(a.flat)-1] / math.Sqrt(float64(a.outside))
}

func (a square) setRest(alpha float64) {
	if a.outside > 0 {
		a.flat[len(a.flat)-1] = alpha * math.Sqrt(float64(a.outside))
	}
}

func (a square) addIdentity(x float64) {
	mats.AddDiagonal(a.Matrix, x)
	a.setRest(a.rest() + x)
}

func (a square) trace() float64 { return mats.Trace(a.Matrix) + float64(a.outside)*a.rest() }

// order returns that of A.
func (a square) order() int { return len(a.Row(0)) }

// sym returns A as a gonum matrix on the same storage.
func (a square) sym() *mat.SymDense {
	s := mat.NewSymDense(1, nil)
	raw := s.RawSymmetric()
	raw.N, raw.Stride, raw.Data = a.order(), strideOf(a.order()), a.flat
	s.SetRawSymmetric(raw)
	return s
}

// packed is a square's upper triangle by rows, with the entries off the diagonal times √2, and then its
// α·√outside. Sums and inner products are those of the squares, on half the numbers.
type packed []float64

func (a square) newPacked() packed {
	return scratch.Aligned[float64](a.order()*(a.order()+1)/2 + min(a.outside, 1))
}

func (a square) pack(k *kernels.Workspace, dst packed) {
	for i := range a.order() {
		row := a.Row(i)[i:]
		k.Scale(dst[:len(row)], math.Sqrt2, row)
		dst[0], dst = row[0], dst[len(row):]
	}
	if a.outside > 0 {
		dst[0] = a.flat[len(a.flat)-1]
	}
}

func (a square) unpack(k *kernels.Workspace, src packed) {
	for i := range a.order() {
		row := a.Row(i)[i:]
		k.Scale(row, 1/math.Sqrt2, src[:len(row)])
		row[0], src = src[0], src[len(row):]
	}
	if a.outside > 0 {
		a.flat[len(a.flat)-1] = src[0]
	}
	k.Mirror(a.Matrix)
}

// triangle is diag(M, rest·I) for an upper or lower triangular M.
type triangle struct {
	m     kernels.Matrix
	rest  float64
	lower bool
}

func (a square) upper() triangle { return triangle{a.Upper(), a.rest(), false} }

func (t triangle) transposed() triangle { return triangle{t.m.T(), t.rest, !t.lower} }

// invertInto returns the inverse of a lower triangle, which it stores in dst.
func (t triangle) invertInto(k *kernels.Workspace, dst square) triangle {
	k.InvertLower(dst.Matrix, t.m)
	return triangle{dst.Lower(), 1 / t.rest, true}
}

// sandwich sets dst = T·A·Tᵀ, and overwrites work. dst may be a. With the products in this order,
// the upper triangle of the result needs only that of the first, so both take d³ operations in all.
func sandwich(k *kernels.Workspace, dst square, t triangle, a, work square) {
	if t.lower {
		k.Mul(work.Upper(), 1, a.Matrix, t.m.T(), 0)
		k.Mul(dst.Upper(), 1, t.m, work.Upper(), 0)
	} else {
		k.Mul(work.Upper(), 1, t.m, a.Matrix, 0)
		k.Mul(dst.Upper(), 1, work.Upper(), t.m.T(), 0)
	}
	k.Mirror(dst.Matrix)
	dst.setRest(t.rest * a.rest() * t.rest)
}

// divergence overwrites the upper triangle of a with its Cholesky factor U and
// returns tr A − logdet A − d, or +Inf if A is not positive definite. As the sum
// of h(uᵢᵢ²) and the other uᵢⱼ², it has nothing to cancel.
func divergence(k *kernels.Workspace, a square) float64 {
	if !(a.rest() > 0) || !k.Cholesky(a.Matrix, a.Matrix) {
		return math.Inf(1)
	}
	sum := float64(a.outside) * excess(a.rest())
	a.setRest(math.Sqrt(a.rest()))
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
