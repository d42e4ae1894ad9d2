package single

import (
	"cmp"
	"math"
	"slices"
)

// The ratios of B to A are the eigenvalues λ of A⁻¹·B, which are those of W·B·Wᵀ for any
// whitener W of A.

// The limits of an ordinary eigenproblem for the ratios.
const (
	CloseRatio = 1e-3 // the |log λ| under which the rounding of λ shows in it
	WideRatio  = 1e7  // the λ_max/λ_min over which λ_min has too few digits
)

// SumLogSquares returns Σ log² λ without eigenvalues, as the norm of the logarithm of the reduced
// matrix. It is NaN where the ratios are close or wide.
func (w *Workspace) SumLogSquares(whiten, b view) float64 {
	defer w.Release(w.Mark())
	n := order(b)
	c := w.Temp(n, n)
	if w.set.Library != nil || w.Congruence(c, whiten, b) != nil || w.summary(c).Graded(Definite) {
		return math.NaN()
	}
	t := w.reduceFor(c)
	t.v = view{} // Q does not change the norm.
	f, scale, least := w.sumPoles(&t, LogRule(), 1/WideRatio, 0)
	if least == 0 {
		return math.NaN()
	}
	sum, shift := 0.0, math.Log(scale)
	for i := range n {
		row := f.Row(i)[i:]
		sum += (row[0]+shift)*(row[0]+shift) + 2*w.set.Dot(row[1:], row[1:])
	}
	if sum < float64(n)*CloseRatio*CloseRatio {
		return math.NaN()
	}
	return sum
}

// NarrowRatios borrows the ratios, or returns nil if they span more than wide. The span of the diagonal,
// which is no larger, often shows that without the work.
func (w *Workspace) NarrowRatios(whiten, b view, wide float64) []float64 {
	c := w.Temp(b.Dims())
	if w.Congruence(c, whiten, b) != nil {
		return nil
	}
	if d := w.summary(c); !(d.Low > d.High/wide) {
		return nil
	}
	values, _, f := w.Decompose(c, false)
	if f != nil || !(slices.Min(values) > max(slices.Max(values)/wide, 0x1p-900)) {
		return nil
	}
	return values
}

// LogRatios borrows every log λ, with all the digits that A and B fix. B must be definite.
func (w *Workspace) LogRatios(whiten, a, b view, wide float64) ([]float64, *Flaw) {
	n := order(a)
	logs := w.NarrowRatios(whiten, b, wide)
	if logs == nil {
		logs, _, _, f := w.PeelRatios(whiten, b, view{})
		return logs, f
	}
	w.set.Log(logs)
	if w.set.MaxAbs(logs) > CloseRatio {
		return logs, nil
	}
	// The eigenvalues of W·(B − A)·Wᵀ are λ − 1, with all their digits.
	gap := w.Temp(n, n)
	w.k.Copy(gap, b)
	for i := range n {
		w.set.Axpy(gap.Row(i)[i:], -1, a.Row(i)[i:])
	}
	if f := w.Congruence(gap, whiten, gap); f != nil {
		return nil, f
	}
	logs, _, f := w.Decompose(gap, false)
	for i, x := range logs {
		logs[i] = math.Log1p(x)
	}
	return logs, f
}

// PeelRatios is for ratios of any spread. With B = Vᵀ·V and W·Vᵀ = Q·Σ·Pᵀ, the ratios are Σ², and
// Q has the eigenvectors of W·B·Wᵀ. It borrows their logarithms, [Pᵀ, Qᵀ·carried], and V.
//
// W·Vᵀ has the unit ‖W·eⱼ‖·√bⱼⱼ of each variable j in its middle. If V is triangular with those
// falling, the units move out to the columns, where Peel takes them.
func (w *Workspace) PeelRatios(whiten, b, carried view) (logs []float64, rows, v view, f *Flaw) {
	n := order(b)
	_, extra := carried.Dims()
	logs, rows = w.floats.Zeros(n), w.Temp(n, n+extra)
	g := rows.Slice(0, n, 0, n)
	w.k.Copy(g, whiten)
	keys := w.floats.Zeros(n)
	for i := range n {
		for j, x := range g.Row(i) {
			keys[j] = max(keys[j], math.Abs(x))
		}
	}
	for j := range keys {
		keys[j] *= math.Sqrt(b.Row(j)[j])
	}
	if v, _ = w.sortedCholesky(b, keys, Float64); math.IsNaN(v.Row(0)[0]) {
		_, f = w.Cholesky(Float64, b)
		return nil, rows, v, cmp.Or(f, NoConvergence)
	}
	w.k.Mul(g, 1, whiten, v.T(), 0)
	if extra > 0 {
		w.k.Copy(rows.Slice(0, n, n, n+extra), carried)
	}
	rank, f := w.Peel(logs, rows, n)
	if f == nil && rank < n {
		f = Overflow
	}
	w.set.Log(logs[:rank])
	w.set.Scale(logs, 2, logs)
	return logs, rows, v, f
}
