// Package testmat makes seeded matrices for tests and benchmarks, with gonum
// alone, so that they owe nothing to the code under test.
package testmat

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Rand returns a generator with the given seed.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Normal returns n standard normal numbers.
func Normal(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// Dense returns a matrix of standard normal numbers.
func Dense(rng *rand.Rand, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, Normal(rng, rows*cols))
}

// Sym returns the symmetric matrix of m's upper triangle, with both triangles stored.
func Sym(m mat.Matrix) *mat.SymDense {
	n, _ := m.Dims()
	data := make([]float64, n*n)
	for i := range n {
		for j := i; j < n; j++ {
			data[i*n+j], data[j*n+i] = m.At(i, j), m.At(i, j)
		}
	}
	return mat.NewSymDense(n, data)
}

// SPD returns the covariance of 2n+2 normal samples: well conditioned, with
// distinct eigenvalues.
func SPD(rng *rand.Rand, n int) *mat.SymDense {
	var s mat.SymDense
	s.SymOuterK(1/float64(2*n+2), Dense(rng, n, 2*n+2))
	return Sym(&s)
}

// WithSpectrum returns V·diag(values)·Vᵀ for a random orthogonal V.
func WithSpectrum(rng *rand.Rand, values []float64) *mat.SymDense {
	var qr mat.QR
	var v mat.Dense
	qr.Factorize(Dense(rng, len(values), len(values)))
	qr.QTo(&v)
	return compose(&v, values)
}

// Apply returns f(a) by gonum's eigensolver.
func Apply(f func(float64) float64, a mat.Symmetric) *mat.SymDense {
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		panic("testmat: gonum's eigensolver failed")
	}
	var v mat.Dense
	eigen.VectorsTo(&v)
	values := eigen.Values(nil)
	for i, x := range values {
		values[i] = f(x)
	}
	return compose(&v, values)
}

func compose(v *mat.Dense, values []float64) *mat.SymDense {
	var scaled, product mat.Dense
	scaled.Apply(func(_, j int, x float64) float64 { return x * values[j] }, v)
	product.Mul(&scaled, v.T())
	return Sym(&product)
}

// RelativeError returns ‖got − want‖/‖want‖ in the Frobenius norm, ‖got‖ if want is
// zero, and +Inf in place of NaN.
func RelativeError(got, want mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(got, want)
	err := mat.Norm(&difference, 2)
	if norm := mat.Norm(want, 2); norm != 0 {
		err /= norm
	}
	if math.IsNaN(err) {
		return math.Inf(1)
	}
	return err
}

// Orthonormal returns rows ≤ cols random orthonormal rows.
func Orthonormal(rng *rand.Rand, rows, cols int) *mat.Dense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(Dense(rng, cols, cols))
	qr.QTo(&q)
	return mat.DenseCopyOf(q.Slice(0, rows, 0, cols))
}
