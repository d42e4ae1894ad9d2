package spd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// EmbedOptions configure Embed. The zero value gives the LEML paper's features.
type EmbedOptions struct {
	Engine *kernels.Engine // nil means the default
	// Estimator is how each set's covariance S is estimated.
	Estimator Estimator
	// Amount is the a of Ridge or Shrinkage. Zero means that estimator's default.
	Amount float64
	// Units is the typical deviation of each feature, or one number if they share a
	// unit. Nil means that [Units] measures them. With unlike units the estimator
	// works on standardised features, so that it swamps none of them. Once Units is
	// given, each result depends on its own set alone.
	Units []float64
	// Plain asks for S itself instead of the Gaussian embedding.
	Plain bool
	// Log asks for the logarithms of the matrices.
	Log bool
	// Progress, if set, is told how many sets are done.
	Progress func(done, total int)
}

// Embed turns each set of samples into an SPD matrix. With the set's mean m and
// its d×d covariance S, that is by default the Gaussian embedding
//
//	det(S)^(−1/(d+1)) · ⎡S + m·mᵀ  m⎤
//	                    ⎣mᵀ        1⎦
//
// whose determinant is 1. It depends on the unit of the data, and is best
// conditioned for values near 1, such as 8-bit pixels divided by 255.
//
// When the sets have far fewer samples than features, in one unit, the result is a
// [linalg.LowRanks], and no d×d matrix is formed. Otherwise it is a
// [*linalg.Batch]. Each worker holds one set at a time.
//
// A plain covariance may be singular, or zero. A logarithm or a Gaussian embedding
// needs a positive definite one. An error about a set wraps a [*linalg.MatrixError]
// that lists all such sets.
func Embed(ctx context.Context, sets Sets, opts EmbedOptions) (linalg.Collection, error) {
	e := new(embedding)
	var c linalg.Collection
	err := e.start(sets, opts)
	if err == nil {
		err = linalg.With(e.Engine, func(w *linalg.Workspace) (err error) {
			c, err = e.run(ctx, w)
			return err
		})
	}
	if err != nil {
		return nil, named("set", err)
	}
	return c, nil
}

// embedding is a checked request.
type embedding struct {
	EmbedOptions
	sets          Sets
	features, dim int
	// undecided says that the units are yet to be measured.
	undecided bool
	// seen, if it is not nil, gets the variance of feature j of set i at j·sets.Len() + i.
	seen []float64
}

// definite reports whether the result needs a positive definite covariance.
func (o EmbedOptions) definite() bool { return o.Log || !o.Plain }

// start checks the options and the shapes of the sets.
func (e *embedding) start(sets Sets, opts EmbedOptions) (err error) {
	if opts.Amount, err = opts.Estimator.amount(opts.Amount); err != nil {
		return err
	}
	if argument.Len(sets) == 0 {
		return ErrEmpty
	}
	_, d := sets.Dims(0)
	var bad *linalg.MatrixError
	for i := range sets.Len() {
		switch n, features := sets.Dims(i); {
		case n >= 2 && features >= 1 && features == d && (n > d || opts.Estimator.regularises() || !opts.definite()):
			continue
		case bad != nil:
		case n < 2:
			bad = fault(ErrTooFewSamples, fmt.Sprintf("it has %d, and a covariance needs at least 2", n))
		case features < 1:
			bad = fault(ErrFeatures, "it has none")
		case features != d:
			bad = fault(ErrFeatures, fmt.Sprintf("it has %d, and the first set has %d", features, d))
		default:
			bad = fault(linalg.ErrNotPositiveDefinite, fmt.Sprintf(
				"the sample covariance of %d samples of %d features has smallest eigenvalue 0; estimate it with shrinkage", n, d))
		}
		bad.Indices = append(bad.Indices, i)
	}
	if bad != nil {
		bad.Index = bad.Indices[0]
		return bad
	}
	*e = embedding{EmbedOptions: opts, sets: sets, features: d, dim: d + 1}
	if opts.Plain {
		e.dim = d
	}
	return e.checkUnits()
}

func (e *embedding) run(ctx context.Context, w *linalg.Workspace) (linalg.Collection, error) {
	if e.undecided && e.lowRankPays() {
		if err := e.survey(ctx, w); err != nil {
			return nil, err
		}
	}
	if e.lowRankPays() {
		return e.lowRanks(ctx, w)
	}
	return e.batch(ctx, w)
}

// lowRankPays reports whether the factors are smaller than a triangle, on average.
// That is also about where their cost, 4·d·r² and an eigenproblem of order r, stops
// being a small part of the dense one. Small matrices are quicker in SIMD lanes.
func (e *embedding) lowRankPays() bool {
	const smallest = 33
	total := 0
	for i := range e.sets.Len() {
		n, _ := e.sets.Dims(i)
		if n >= e.features {
			return false
		}
		total += n + 1
	}
	return e.Units == nil && e.Estimator.regularises() && e.dim >= smallest && 2*total <= e.sets.Len()*e.dim
}

func (e *embedding) lowRanks(ctx context.Context, w *linalg.Workspace) (linalg.Collection, error) {
	c := make(linalg.LowRanks, e.sets.Len())
	w.Progress = e.Progress
	return c, each(ctx, w, len(c), func(w *linalg.Workspace, s *stack, i int) (err error) {
		c[i], err = e.lowRank(w, s, i)
		return err
	})
}

// lowRank embeds set i. With g = (m, 1) and the last unit vector e, the Gaussian
// embedding is a multiple of δ·I + g·gᵀ + α·YᵀY − δ·e·eᵀ.
func (e *embedding) lowRank(w *linalg.Workspace, s *stack, i int) (*linalg.LowRank, error) {
	k := w.Kernels()
	n, d := e.sets.Dims(i)
	// The rows are g, Y and e. With g first, a mean far from the spread in size
	// stays in one corner of the small eigenproblem.
	stride := (d + 8) &^ 7
	data, weights := s.Take((n+1)*stride), s.Take(n+1)
	m, err := measure(k, s, kernels.View(n-1, d, stride, data[stride:]), e.sets.Set(s.Take(n*d), i))
	if e.isZero(err) {
		return w.Compress(0, []float64{0}, mat.NewDense(1, d, s.Zeros(d)))
	} else if err != nil {
		return nil, err
	}
	gram := mat.NewSymDense(n-1, s.Take((n-1)*(n-1)))
	k.SymRankK(symView(gram), 1/m.trace, m.rows, 0)
	alpha, delta := e.Estimator.estimate(k, e.Amount, &m, symView(gram))
	for j := range weights {
		weights[j], data[j*stride+d] = alpha, 0
	}
	var vectors mat.Dense
	if e.Plain {
		vectors.SetRawMatrix(blas64.General{Rows: n - 1, Cols: d, Stride: stride, Data: data[stride:]})
		low, err := w.Compress(delta, weights[1:n], &vectors)
		if err != nil || !e.Log {
			return low, err
		}
		return w.ApplyLowRank(linalg.Log, low)
	}

	// S has the eigenvalues of α·Y·Yᵀ + δ·I, and δ for the rest.
	scaleAndShift(k, symView(gram), alpha*m.trace, delta)
	logDet, err := w.LogDet(gram)
	if err != nil {
		return nil, err
	}
	if !(delta > float64(d)*epsilon*alpha*m.trace/float64(n)) { // λ_max ≥ α·trace/n
		return nil, fault(linalg.ErrNotPositiveDefinite, fmt.Sprintf(
			"its covariance has smallest eigenvalue %.3g and trace %.3g; estimate it with more shrinkage", delta, alpha*m.trace))
	}
	logDet += float64(d-n+1) * math.Log(delta)

	copy(data, m.mean)
	clear(data[n*stride:])
	data[d], data[n*stride+d], weights[0], weights[n] = 1, 1, 1, -delta
	vectors.SetRawMatrix(blas64.General{Rows: n + 1, Cols: d + 1, Stride: stride, Data: data})
	low, err := w.Compress(delta, weights, &vectors)
	if err != nil {
		return nil, err
	}
	return e.normalize(low, logDet)
}

// normalize scales a Gaussian embedding with the given log-determinant to
// determinant 1, and takes its logarithm if that was asked for.
func (e *embedding) normalize(low *linalg.LowRank, logDet float64) (*linalg.LowRank, error) {
	delta, weights, _ := low.Parts()
	// logs holds log(λ/δ). Every eigenvalue but the least is at least δ.
	logs, dim := make([]float64, len(weights)), float64(e.dim)
	least := logDet - dim*math.Log(delta)
	for j := 1; j < len(weights); j++ {
		logs[j] = math.Log1p(max(0, weights[j]/delta))
		least -= logs[j]
	}
	// A mean much larger than 1 sends the least eigenvalue so far below δ that
	// it is better known from the determinant than from the eigensolver.
	if logs[0] = least; math.Exp(least)*float64(len(weights)) > 1 {
		logs[0] = math.Log1p(min(0, weights[0]/delta))
	}
	if spread := math.Exp(slices.Max(logs) - logs[0]); !(spread*dim*epsilon < 1) {
		return nil, fault(linalg.ErrNotPositiveDefinite, badUnit)
	}
	scalar := math.Log(delta) - logDet/dim
	if !e.Log {
		scalar = math.Exp(scalar)
		for j, x := range logs {
			logs[j] = scalar * math.Expm1(x)
		}
	}
	return low.Reweighted(scalar, logs)
}

const badUnit = "its Gaussian embedding is singular to working precision; rescale the data to values near 1, or use the plain covariance"

func (e *embedding) batch(ctx context.Context, w *linalg.Workspace) (linalg.Collection, error) {
	if err := memory.Check(fmt.Sprintf("embedding the sets as %d×%[1]d matrices", e.dim), e.sets.Len()+4, e.dim, e.dim); err != nil {
		return nil, err
	}
	b := linalg.MakeBatch(e.sets.Len(), e.dim)
	phases := 1
	if e.definite() {
		phases = 2
	}
	w.Progress = phase(e.Progress, 0, phases)
	err := e.fill(ctx, w, b)
	var failed failures
	if !failed.add(err) {
		return nil, err
	}
	err = failed.finish(b)
	if !e.definite() {
		return b, err
	}
	w.Progress = phase(e.Progress, 1, phases)
	if e.Log {
		err = w.ApplyBatch(ctx, b, linalg.Log, b)
	} else {
		err = w.LogDetBatch(ctx, nil, b)
	}
	var bad *linalg.MatrixError
	if !e.Plain && errors.As(err, &bad) && bad.Err == linalg.ErrNotPositiveDefinite {
		bad.Detail = badUnit // the covariance itself has passed
	}
	failed.add(err)
	return b, failed.finish(b)
}

// fill embeds every set in b. Where the units are not known it takes them to be alike, since the
// covariances show the variances at no cost, and starts again if those prove it wrong.
func (e *embedding) fill(ctx context.Context, w *linalg.Workspace, b *linalg.Batch) error {
	embed := func(w *linalg.Workspace, s *stack, i int) error { return e.dense(w, s, b.At(i), i) }
	if !e.undecided {
		return each(ctx, w, b.Len(), embed)
	}
	e.seen = make([]float64, e.features*b.Len())
	err := each(ctx, w, b.Len(), embed)
	if err == nil && !e.sawUnlikeUnits() {
		return nil
	}
	e.seen, w.Progress = nil, nil
	if err := e.survey(ctx, w); err != nil {
		return err
	}
	if e.Units == nil {
		return err
	}
	clear(b.Data())
	return each(ctx, w, b.Len(), embed)
}

// isZero reports whether err says that a covariance is zero, and the result can be that.
func (e *embedding) isZero(err error) bool {
	return err != nil && !e.definite() && errors.Is(err, ErrNoVariance)
}

// dense embeds set i in dst.
func (e *embedding) dense(w *linalg.Workspace, s *stack, dst *mat.SymDense, i int) error {
	k, x := w.Kernels(), symView(dst)
	n, d := e.sets.Dims(i)
	samples, divisors := e.sets.Set(s.Take(n*d), i), []float64(nil)
	if need(len(samples) == n*d); e.Units != nil {
		samples, divisors = e.standardize(vectorKernels(w), s, samples)
	}
	cov := x.Slice(0, d, 0, d)
	m, err := e.Estimator.scatter(k, s, cov, samples)
	if e.isZero(err) {
		dst.Zero()
		k.Mirror(x)
		return nil
	} else if err != nil {
		return err
	}
	if e.seen != nil {
		scale, count := m.trace/float64(n-1), e.sets.Len()
		for j := range d {
			e.seen[j*count+i] = realVariance(scale*cov.Row(j)[j], samples[j])
		}
	}
	alpha, delta := e.Estimator.estimate(k, e.Amount, &m, cov)
	scaleAndShift(k, cov, alpha*m.trace, delta)
	for p, divisor := range divisors {
		m.mean[p] *= divisor
		for q := p; q < d; q++ {
			cov.Row(p)[q] *= divisor * divisors[q]
		}
	}
	if !e.Plain {
		logDet, err := w.LogDet(dst.SliceSym(0, d))
		if err != nil {
			return err
		}
		g := s.Take(d + 1)
		copy(g, m.mean)
		g[d] = 1
		k.SymRank1(x, 1, g)
		scaleAndShift(k, x, math.Exp(-logDet/float64(d+1)), 0)
	}
	k.Mirror(x)
	return nil
}
