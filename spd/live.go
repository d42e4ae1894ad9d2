package spd

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Covariance sets dst to the covariance of one window, whose rows are its samples, as Embed
// gives it with opts.Plain. For a window of channels × time, pass its transpose. Of opts it reads
// Estimator, Amount and Units; pass the [Units] of the training sets, so that every window is
// treated as they were. An error leaves dst as it was.
func (w *Workspace) Covariance(dst *mat.SymDense, window mat.Matrix, opts EmbedOptions) error {
	w.ready()
	w.s.Release(0)
	n, d := window.Dims()
	w.window.samples, w.window.features = n, d
	if dense, ok := window.(*mat.Dense); ok && dense.RawMatrix().Stride == d {
		w.window.data = dense.RawMatrix().Data[:n*d]
	} else {
		w.window.data = w.s.Take(n * d)
		w.copyRows(kernels.View(n, d, d, w.window.data), window)
	}
	defer func() { w.window.data = nil }()
	e := &w.embedding
	err := e.start(&w.window, EmbedOptions{Estimator: opts.Estimator, Amount: opts.Amount, Units: opts.Units, Plain: true})
	if err == nil {
		if e.undecided {
			e.surveyOne(vectorKernels(w.w), &w.s, w.window.data)
		}
		err = e.dense(w.w, &w.s, w.matrix(d), 0)
	}
	if err != nil {
		return named("the window", unindexed(err))
	}
	return storeFinite(w.w, dst, w.matrix(d))
}

func (w *Workspace) copyRows(dst kernels.Matrix, src mat.Matrix) {
	if t, ok := src.(mat.Transpose); ok {
		if dense, ok := t.Matrix.(*mat.Dense); ok {
			w.w.Kernels().Copy(dst, kernels.ViewOf(dense).T())
			return
		}
	}
	rows, _ := dst.Dims()
	for i := range rows {
		mat.Row(dst.Row(i), i, src)
	}
}

// oneSet is a window as Sets.
type oneSet struct {
	samples, features int
	data              []float64
}

func (s *oneSet) Len() int                         { return 1 }
func (s *oneSet) Dims(int) (samples, features int) { return s.samples, s.features }
func (s *oneSet) Set([]float64, int) []float64     { return s.data }

func checkWeight(weight float64) error {
	if !(weight >= 0 && weight <= 1) {
		return badOption("the weight is %g; it must be from 0 to 1", weight)
	}
	return nil
}

// UpdateCovariance gives a new sample its weight in a running mean and covariance, in O(d²)
// steps. With δ = sample − mean, the mean gains weight·δ, and C ← (1 − weight)·(C + weight·δ·δᵀ).
// A weight of 1/n for the nth sample gives the covariance of all of them, with divisor n; a
// constant one forgets. An error changes nothing.
func (w *Workspace) UpdateCovariance(covariance *mat.SymDense, mean, sample []float64, weight float64) error {
	w.ready()
	d, k, c := len(mean), w.w.Kernels(), symView(covariance)
	need(d > 0 && len(sample) == d && covariance.SymmetricDim() == d)
	if err := checkWeight(weight); err != nil {
		return err
	}
	w.s.Release(0)
	delta := append(w.s.Take(d)[:0], sample...)
	k.AddScaled(delta, -1, mean)
	if most := vectorKernels(w.w).MaxAbs(delta); math.IsNaN(most) {
		return named("the sample", fault(linalg.ErrNotFinite, ""))
	} else if math.IsInf(most*most, 0) {
		return named("the sample", fault(linalg.ErrOverflow, ""))
	}
	k.AddScaled(mean, weight, delta)
	scaleAndShift(k, c, 1-weight, 0)
	k.SymRank1(c, (1-weight)*weight, delta)
	k.Mirror(c)
	return nil
}

// UpdateMean moves a running Riemann mean towards x, by that share of the geodesic between them.
// A weight of 1/n for the nth matrix tends to the mean of the stream; a constant one forgets. In
// an error, which changes nothing, the mean has index 0 and x index 1.
func (w *Workspace) UpdateMean(mean *mat.SymDense, x mat.Symmetric, weight float64) error {
	if err := checkWeight(weight); err != nil {
		return err
	}
	return w.Geodesic(mean, Riemann, mean, x, weight)
}

// Recenter sets dst = C^−½·X·C^−½ for the centre C, as [Recenter] does with a nil to. dst may be x.
func (w *Workspace) Recenter(dst *mat.SymDense, x, centre mat.Symmetric) error {
	w.ready()
	d := x.SymmetricDim()
	need(centre.SymmetricDim() == d)
	if err := w.w.Apply(w.matrix(d), linalg.InvSqrt, centre); err != nil {
		return named("the centre", err)
	}
	if _, err := w.w.LogDet(x); err != nil {
		return err
	}
	return w.w.Congruence(dst, w.matrix(d), x)
}
