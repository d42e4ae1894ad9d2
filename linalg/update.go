package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/doubled"
	"github.com/spdkit/spdkit/internal/single"
)

// ErrInaccurate is the cause of a [MatrixError] for an update that rounding would spoil.
var ErrInaccurate = errors.New("would keep fewer than seven digits")

// mostMagnified is the most by which an update may magnify one rounding, which leaves seven digits.
const mostMagnified = 0x1p28

func inaccurate(advice string) error {
	return &MatrixError{Index: -1, Err: ErrInaccurate, Noun: "the updated matrix", Detail: advice}
}

// UpdateInverse takes the inverse P of a positive definite A to that of β·A + α·x·xᵀ, for β > 0, in
// O(d²) steps. A result that would not be positive definite is an error. So is one that would keep
// fewer than seven digits, in its entries or in xᵀ·P·x: that is [ErrInaccurate], and comes of adding
// or taking out a sample that dwarfs all the others. An error changes nothing.
//
// P is taken to be right to rounding, so errors of earlier updates add up unseen. They do so faster
// than in a [Factor], which also bears larger outliers, and is the better choice for a long stream.
func (w *Workspace) UpdateInverse(inverse *mat.SymDense, beta, alpha float64, x []float64) error {
	defer w.release(w.mark())
	p, y := w.symmetric(inverse), w.floats(len(x))
	w.Kernels().SymMulVec(y, p, x)
	if err := w.checkUpdate(beta, alpha, x); err != nil {
		return err
	}
	most := w.set().MaxAbs(y)
	if math.IsNaN(most) && math.IsNaN(w.core().Largest(p, true)) {
		return single.NotFinite.Err()
	}
	// By Sherman and Morrison the result is (P + weight·y·yᵀ)/β, for y = P·x.
	inner := w.set().Dot(x, y)
	left := beta + alpha*inner
	weight := -alpha / left

	// Rounding the entries of P moves xᵀ·P·x by about ε·size, where size = Σ xᵢ²·pᵢᵢ.
	var size, sizeAfter, highest float64
	lowest, cancels := math.Inf(1), false
	for i, v := range x {
		before := p.Row(i)[i]
		after := before + weight*y[i]*y[i]
		size += v * before * v
		sizeAfter += v * after * v
		lowest, highest = min(lowest, before), max(highest, before, after)
		cancels = cancels || after < before/4
	}
	switch {
	case !(most+math.Abs(left)+size <= math.MaxFloat64):
		return updateError(ErrOverflow)
	case !(left > 0 && lowest > 0) || alpha < 0 && left <= -alpha*8*float64(len(x))*epsilon*size:
		return updateError(ErrNotPositiveDefinite)
	case !(highest/beta <= math.MaxFloat64/2):
		return updateError(ErrOverflow)
	}
	var result view
	if cancels {
		result, sizeAfter, lowest = w.temp(p.Dims()), 0, math.Inf(1)
		w.shermanMorrisonDoubled(result, p, beta, alpha, x)
		for i, v := range x {
			sizeAfter += v * math.Abs(result.Row(i)[i]) * v
			lowest = min(lowest, result.Row(i)[i])
		}
		sizeAfter += 4 * epsilon * size // for the rounding of doubled numbers
	}
	// Without the division by β, xᵀ·P·x becomes inner·β/left. Taking a sample out also divides by
	// left, which has the error of α·inner. An update below rounding spoils nothing.
	spoilt := !(sizeAfter <= mostMagnified*inner*(beta/left)) || -alpha*size > mostMagnified*left
	if spoilt && math.Abs(alpha)*size > epsilon*beta || !(lowest/beta >= 0x1p-1022) {
		return inaccurate("an inverse cannot hold so wide a range of scales; keep a Factor instead")
	}
	for i, v := range y {
		row := p.Row(i)[i:]
		if cancels {
			copy(row, result.Row(i)[i:])
		} else {
			w.set().Axpy(row, weight*v, y[i:])
		}
		if beta != 1 {
			w.set().Scale(row, 1/beta, row)
		}
	}
	w.Kernels().Mirror(p)
	return nil
}

// shermanMorrisonDoubled sets the upper triangle of dst to P − α·y·yᵀ/(β + α·xᵀ·y), for y = P·x.
// It computes in twice the precision, so entries that cancel still come out right to rounding.
func (w *Workspace) shermanMorrisonDoubled(dst, p view, beta, alpha float64, x []float64) {
	defer w.release(w.mark())
	high, low := w.floats(len(x)), w.floats(len(x))
	var inner doubled.Number
	for i := range x {
		var y doubled.Number
		for j, v := range x {
			y = y.Plus(doubled.Product(p.Row(min(i, j))[max(i, j)], v))
		}
		high[i], low[i] = y.High, y.Low
		inner = inner.Plus(y.Times(doubled.Number{High: x[i]}))
	}
	weight := doubled.Number{High: -alpha}.Over(inner.Times(doubled.Number{High: alpha}).Plus(doubled.Number{High: beta}))
	for i := range x {
		scaled, from, to := weight.Times(doubled.Number{High: high[i], Low: low[i]}), p.Row(i), dst.Row(i)
		for j := i; j < len(x); j++ {
			to[j] = scaled.Times(doubled.Number{High: high[j], Low: low[j]}).Plus(doubled.Number{High: from[j]}).High
		}
	}
}

// UpdateEigen takes the eigenvalues and eigenvectors of a symmetric A, as Eigen stores them, to
// those of β·A + α·x·xᵀ, for β > 0. The values take O(d²) steps and the vectors one product. Each
// value errs by about ε times the largest, before or after the update. An error changes nothing.
func (w *Workspace) UpdateEigen(values []float64, vectors *mat.Dense, beta, alpha float64, x []float64) error {
	n := len(values)
	v := denseResult(vectors, n, n)
	need(len(x) == n)
	if err := w.checkUpdate(beta, alpha, x); err != nil {
		return err
	}
	return w.core().UpdateEigen(values, v, beta, alpha, x).Err()
}
