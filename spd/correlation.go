package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// The correlation matrix nearest to G is (G + diag y)₊, the part with positive
// eigenvalues, for the y that gives it a unit diagonal. That y minimises the convex
//
//	θ(y) = ½·‖(G + diag y)₊‖² − Σ yᵢ,
//
// and Newton's method finds it in a few eigendecompositions (Qi and Sun 2006). For a
// floor f on the eigenvalues, G − f·I is given a diagonal of 1 − f instead.

// dual is θ at one y.
type dual struct {
	y, gradient  []float64
	cost, length float64    // θ, and the norm of its gradient
	values       []float64  // of G + diag y, ascending
	vectors      *mat.Dense // in columns
	cut          int        // how many values are not positive
}

// nearestCorrelation sets the upper triangle of dst, which may be g.
func nearestCorrelation(ctx context.Context, w *linalg.Workspace, dst kernels.Matrix, g *mat.SymDense, floor float64) error {
	const mostSteps, mostHalvings = 200, 40
	k, d, target := w.Kernels(), g.SymmetricDim(), 1-floor
	here, err := dualAt(w, g, make([]float64, d), target)
	if err != nil {
		return err
	}
	size := max(1, -here.values[0], here.values[d-1])
	tolerance := 16 * float64(d) * epsilon * size
	for steps := 0; here.length > tolerance; steps++ {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if steps == mostSteps || tolerance > 1e-6 {
			return fault(linalg.ErrNoConvergence, "it is too far from any correlation matrix; if it is a covariance, scale it to a unit diagonal first")
		}
		step := here.newtonStep(w, 1e-6*min(here.length, 1)/size)
		next := here
		for range mostHalvings {
			y := slices.Clone(here.y)
			k.AddScaled(y, 1, step)
			if next, err = dualAt(w, g, y, target); err != nil {
				return err
			}
			// Near the end the cost is flat to rounding, and the gradient decides.
			gain := here.cost - next.cost
			if gain >= -1e-4*k.Dot(here.gradient, step) || math.Abs(gain) <= tolerance*math.Abs(here.cost) && next.length < here.length {
				break
			}
			k.Scale(step, 0.5, step)
		}
		here = next
	}
	// Rows of the factor are brought to their exact length, which keeps it a factor.
	factor := mat.NewDense(d, d, nil)
	for i := range d {
		row := factor.RawRowView(i)
		for p := here.cut; p < d; p++ {
			row[p] = here.vectors.At(i, p) * math.Sqrt(here.values[p])
		}
		if square := k.Dot(row, row); square > 0 {
			k.Scale(row, math.Sqrt(target/square), row)
		}
	}
	k.SymRankK(dst, 1, kernels.ViewOf(factor), 0)
	for i := range d {
		dst.Row(i)[i] = 1
	}
	return nil
}

// dualAt evaluates θ for g with target + y on its diagonal.
func dualAt(w *linalg.Workspace, g *mat.SymDense, y []float64, target float64) (*dual, error) {
	d := len(y)
	shifted := mat.NewSymDense(d, nil)
	shifted.CopySym(g)
	for i := range y {
		shifted.SetSym(i, i, target+y[i])
	}
	t := &dual{y: y, gradient: make([]float64, d), values: make([]float64, d), vectors: &mat.Dense{}}
	if err := w.Eigen(t.values, t.vectors, shifted); err != nil {
		return nil, err
	}
	for t.cut < d && t.values[t.cut] <= 0 {
		t.cut++
	}
	kept := t.values[t.cut:]
	t.cost = w.Kernels().Dot(kept, kept) / 2
	for i := range y {
		t.cost -= target * y[i]
		t.gradient[i] = -target
		for p, v := range t.vectors.RawRowView(i)[t.cut:] {
			t.gradient[i] += kept[p] * v * v
		}
	}
	t.length = math.Sqrt(w.Kernels().Dot(t.gradient, t.gradient))
	return t, nil
}

// newtonStep solves (H + damping·I)·step = −gradient by conjugate gradients.
//
// With P the eigenvectors, H·h = diag(P·(Ω ∘ Pᵀ·diag(h)·P)·Pᵀ), where Ω is 1 between two
// positive eigenvalues, 0 between two others, and λ₊/(λ₊ − λ₋) across. The first block
// is (Π ∘ Π)·h for the projector Π on the positive part.
func (t *dual) newtonStep(w *linalg.Workspace, damping float64) []float64 {
	k, d, cut := w.Kernels(), len(t.y), t.cut
	p := kernels.ViewOf(t.vectors)
	minus, plus := p.Slice(0, d, 0, cut), p.Slice(0, d, cut, d)
	projector := kernels.ViewOf(product(w, plus, plus.T()))
	for i := range d {
		for j, x := range projector.Row(i) {
			projector.Row(i)[j] = x * x
		}
	}
	scaled := kernels.View(d, cut, cut, make([]float64, d*cut))
	across := kernels.View(d-cut, cut, cut, make([]float64, (d-cut)*cut))
	apply := func(dst, h []float64) {
		k.MulVec(dst, projector, h)
		k.AddScaled(dst, damping, h)
		for i := range d {
			k.Scale(scaled.Row(i), h[i], minus.Row(i))
		}
		k.Mul(across, 1, plus.T(), scaled, 0)
		for a, positive := range t.values[cut:] {
			for b, other := range t.values[:cut] {
				across.Row(a)[b] *= positive / (positive - other)
			}
		}
		k.Mul(scaled, 1, plus, across, 0)
		for i := range d {
			dst[i] += 2 * k.Dot(scaled.Row(i), minus.Row(i))
		}
	}
	step, residual, image := make([]float64, d), make([]float64, d), make([]float64, d)
	k.Scale(residual, -1, t.gradient)
	direction, square := slices.Clone(residual), t.length*t.length
	enough := min(1e-2, max(t.length, 1e-6)) * t.length
	for i := 0; i < 2*d && square > enough*enough; i++ {
		apply(image, direction)
		length := square / k.Dot(direction, image)
		k.AddScaled(step, length, direction)
		k.AddScaled(residual, -length, image)
		next := k.Dot(residual, residual)
		k.Scale(direction, next/square, direction)
		k.AddScaled(direction, 1, residual)
		square = next
	}
	return step
}
