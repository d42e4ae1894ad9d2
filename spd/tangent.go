package spd

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// TangentSpace is the flat space of symmetric matrices that touches the SPD
// matrices at a base point C. It is immutable and safe for concurrent use.
//
// A destination batch must have the length and order of the source, and may be it.
// An item that fails does not stop the others: its result is NaN, and the error lists it.
type TangentSpace struct {
	metric Metric
	engine *kernels.Engine
	base   *linalg.Batch // of one, as is log
	log    *linalg.Batch // for LogEuclid
	// C^½ and C^−½, for Riemann.
	root, inverseRoot *mat.SymDense
}

// NewTangentSpace returns the tangent space at base under Riemann, LogEuclid,
// Wasserstein or Euclid. It copies base. Its methods run on e, which may be nil.
func NewTangentSpace(m Metric, base mat.Symmetric, e *kernels.Engine) (*TangentSpace, error) {
	if m != Riemann && m != LogEuclid && m != Wasserstein && m != Euclid {
		return nil, badOption("%v has no tangent space; choose riemann, logeuclid, wasserstein or euclid", m)
	}
	t := &TangentSpace{metric: m, engine: e}
	err := linalg.With(e, func(w *linalg.Workspace) (err error) {
		if t.base, err = linalg.BatchOf(base); err != nil {
			return err
		}
		switch c := t.base.At(0); m {
		case Riemann:
			t.root, t.inverseRoot, err = roots(w, c)
		case LogEuclid:
			t.log = linalg.MakeBatch(1, t.base.Dim())
			err = w.Apply(t.log.At(0), linalg.Log, c)
		case Euclid:
			t.base.SetPrecision(linalg.Float32) // It may be the mean of singular float32 matrices.
			err = validate(context.Background(), w, m, t.base)
		default:
			_, err = w.LogDet(c)
		}
		return err
	})
	if err != nil {
		return nil, named(basePoint, unindexed(err))
	}
	return t, nil
}

// roots returns C^½ and C^−½.
func roots(w *linalg.Workspace, c mat.Symmetric) (root, inverseRoot *mat.SymDense, err error) {
	if inverseRoot, err = apply(w, linalg.InvSqrt, c); err == nil {
		root, err = apply(w, linalg.Sqrt, c)
	}
	return root, inverseRoot, err
}

// Base returns a copy of the base point.
func (t *TangentSpace) Base() *mat.SymDense { return linalg.Select(t.base, []int{0}).At(0) }

// Log sets each matrix of dst to the logarithmic map of the same matrix of x: the
// velocity of the geodesic that leaves C and reaches it at time 1.
func (t *TangentSpace) Log(ctx context.Context, dst *linalg.Batch, x linalg.Collection) error {
	return t.over(dst, x, func(w *linalg.Workspace) error {
		var failed failures
		if t.coordinates(ctx, w, &failed, dst, x) && t.metric == Riemann {
			failed.add(w.CongruenceBatch(ctx, dst, t.root, dst))
		}
		return failed.finish(dst)
	})
}

// Exp is the inverse of Log. A velocity that leads to a matrix that is not
// positive definite, or for Euclid and Wasserstein semidefinite, is an error.
func (t *TangentSpace) Exp(ctx context.Context, dst, v *linalg.Batch) error {
	return t.over(dst, v, func(w *linalg.Workspace) error {
		var failed failures
		if t.metric != Riemann {
			copy(dst.Data(), v.Data())
		} else {
			failed.add(named("tangent vector", w.CongruenceBatch(ctx, dst, t.inverseRoot, v)))
		}
		return t.points(ctx, w, &failed, dst)
	})
}

// Vectors sets row i of dst, which is n × d(d+1)/2, to the tangent vector of matrix
// i: the upper triangle of its Log by rows, with the entries off the diagonal times
// √2. For Riemann the matrix packed is the whitened log(C^−½·X·C^−½), so that a
// vector's length is the distance from C.
func (t *TangentSpace) Vectors(ctx context.Context, dst *mat.Dense, x linalg.Collection) error {
	if argument.Len(x) == 0 {
		return ErrEmpty
	}
	v := linalg.MakeBatch(x.Len(), x.Dim())
	return t.over(v, x, func(w *linalg.Workspace) error {
		var failed failures
		if t.coordinates(ctx, w, &failed, v, x) {
			failed.finish(v)
			failed.add(w.Pack(ctx, dst, v))
		}
		return failed.finish(v)
	})
}

// Matrices is the inverse of Vectors: it sets matrix i of dst from row i of vectors.
func (t *TangentSpace) Matrices(ctx context.Context, dst *linalg.Batch, vectors *mat.Dense) error {
	return t.over(dst, dst, func(w *linalg.Workspace) error {
		w.Unpack(dst, vectors)
		return t.points(ctx, w, new(failures), dst)
	})
}

// Transport carries the velocities v, as Log gives them, to another tangent space
// of the same metric, in parallel along the geodesic between the base points. It is
// linear and keeps inner products. Wasserstein has no such formula.
func (t *TangentSpace) Transport(ctx context.Context, dst *linalg.Batch, to *TangentSpace, v *linalg.Batch) error {
	if t.metric != to.metric || t.metric == Wasserstein {
		return badOption("there is no parallel transport from a %v tangent space to a %v one", t.metric, to.metric)
	}
	need(to.base.Dim() == t.base.Dim())
	return t.over(dst, v, func(w *linalg.Workspace) error {
		switch t.metric {
		case Euclid:
			copy(dst.Data(), v.Data())
			mirrorEach(w, dst)
			_, err := linalg.NewBatch(dst.Len(), dst.Dim(), dst.Data()) // refuses NaN
			return err
		case LogEuclid:
			var failed failures
			if failed.add(w.DerivativeBatch(ctx, dst, linalg.Log, t.base, v)) {
				failed.add(w.DerivativeBatch(ctx, dst, linalg.Exp, to.log, dst))
			}
			return failed.finish(dst)
		}
		// V ↦ E·V·Eᵀ with E = C^½·(C^−½·B·C^−½)^½·C^−½, for the other base point B.
		middle := &mat.SymDense{}
		err := w.Congruence(middle, t.inverseRoot, to.base.At(0))
		if err == nil {
			middle, _, err = roots(w, middle)
		}
		if err != nil {
			return named("the ratio of the base points", err)
		}
		left := product(w, symView(t.root), symView(middle))
		return w.CongruenceBatch(ctx, dst, product(w, kernels.ViewOf(left), symView(t.inverseRoot)), v)
	})
}

// over checks the shapes and lends f a workspace.
func (t *TangentSpace) over(dst *linalg.Batch, src linalg.Collection, f func(*linalg.Workspace) error) error {
	if need(argument.Len(dst) == argument.Len(src)); argument.Len(src) == 0 {
		return nil
	}
	need(dst.Dim() == t.base.Dim() && src.Dim() == t.base.Dim())
	if b, ok := src.(*linalg.Batch); ok {
		argument.SameOrApart(dst.Data(), b.Data())
	}
	defer dst.SetPrecision(linalg.Float64)
	return linalg.With(t.engine, f)
}

// coordinates sets dst to the matrices that Vectors packs, and reports whether to go on.
func (t *TangentSpace) coordinates(ctx context.Context, w *linalg.Workspace, failed *failures, dst *linalg.Batch, c linalg.Collection) bool {
	var err error
	switch t.metric {
	case LogEuclid:
		c, err = w.ApplyAll(ctx, linalg.Log, c)
	default:
		err = validate(ctx, w, t.metric, c)
	}
	if !failed.add(err) {
		return false
	}
	x, err := w.Dense(ctx, c)
	if !failed.add(err) {
		return false
	}
	switch t.metric {
	case LogEuclid:
		addToEach(w, x, -1, t.log.Data())
		return failed.add(w.DerivativeBatch(ctx, dst, linalg.Exp, t.log, x))
	case Euclid:
		copy(dst.Data(), x.Data())
		addToEach(w, dst, -1, t.base.Data())
		mirrorEach(w, dst)
		return true
	case Wasserstein:
		dst.SetPrecision(x.Precision())
		copy(dst.Data(), x.Data())
		for _, i := range failed.indices {
			copy(item(dst, i), t.base.Data())
		}
		return failed.add(t.wassersteinLog(ctx, w, dst))
	}
	return failed.add(w.CongruenceBatch(ctx, dst, t.inverseRoot, x)) &&
		failed.add(relative(basePoint, w.ApplyBatch(ctx, dst, linalg.Log, dst)))
}

// points undoes coordinates, in place.
func (t *TangentSpace) points(ctx context.Context, w *linalg.Workspace, failed *failures, v *linalg.Batch) error {
	step := func(err error) bool { return failed.add(named("tangent vector", err)) }
	switch v.SetPrecision(linalg.Float64); t.metric {
	case Euclid:
		addToEach(w, v, 1, t.base.Data())
		mirrorEach(w, v)
	case Wasserstein:
		step(t.wassersteinExp(ctx, w, v))
	case LogEuclid:
		if step(w.DerivativeBatch(ctx, v, linalg.Log, t.base, v)) {
			addToEach(w, v, 1, t.log.Data())
			step(w.ApplyBatch(ctx, v, linalg.Exp, v))
		}
	case Riemann:
		if step(w.ApplyBatch(ctx, v, linalg.Exp, v)) {
			step(w.CongruenceBatch(ctx, v, t.root, v))
		}
	}
	failed.add(named("result", validate(ctx, w, t.metric, v)))
	return failed.finish(v)
}

func mirrorEach(w *linalg.Workspace, b *linalg.Batch) {
	for i := range b.Len() {
		w.Kernels().Mirror(viewOf(b, i))
	}
}

// wassersteinLog replaces each matrix by (Z − U)ᵀ·U + Uᵀ·(Z − U), for its aligned factor Z.
func (t *TangentSpace) wassersteinLog(ctx context.Context, w *linalg.Workspace, dst *linalg.Batch) error {
	x, _, err := withRanks(ctx, w, dst)
	if err != nil {
		return err
	}
	u, order, err := factorOf(w, t.base.At(0))
	if err != nil {
		return err
	}
	factors, err := align(ctx, w, u, order, x)
	if err != nil {
		return err
	}
	return w.Each(ctx, x.Len(), func(w *linalg.Workspace, i int) error {
		k, z := w.Kernels(), factors.RawRowView(i)
		k.AddScaled(z, -1, u.RawMatrix().Data)
		k.SymRank2K(viewOf(dst, i), 1, square(x.Dim(), z).T(), kernels.ViewOf(u).T(), 0)
		k.Mirror(viewOf(dst, i))
		return nil
	})
}

// wassersteinExp replaces V by (I + L)·C·(I + L), where L·C + C·L = V. In the basis
// of C's eigenvectors, L is V with entry (p, q) divided by λₚ + λ_q.
func (t *TangentSpace) wassersteinExp(ctx context.Context, w *linalg.Workspace, v *linalg.Batch) error {
	d := v.Dim()
	values, vectors := make([]float64, d), &mat.Dense{}
	if err := w.Eigen(values, vectors, t.base.At(0)); err != nil {
		return err
	}
	failed := w.CongruenceBatch(ctx, v, vectors.T(), v) // Those stay NaN.
	return cmp.Or(each(ctx, w, v.Len(), func(w *linalg.Workspace, s *stack, i int) error {
		k, x, z := w.Kernels(), viewOf(v, i), square(d, s.Take(d*d))
		for p, value := range values {
			row := x.Row(p)
			for q := range row {
				row[q] /= value + values[q]
			}
			row[p]++
			k.Scale(row, math.Sqrt(value), row)
		}
		k.Mul(z, 1, x, kernels.ViewOf(vectors).T(), 0)
		k.Gram(x, z.T())
		return nil
	}), failed)
}
