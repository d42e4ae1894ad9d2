package spd

import (
	"context"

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
	*geometry
	engine *kernels.Engine
	base   *linalg.Batch // of one, as is log
	log    *linalg.Batch // for LogEuclid
	// C^½ and C^−½, for Riemann, whose vectors are whitened.
	root, inverseRoot *mat.SymDense
}

// tangentMaps is a metric's part of a TangentSpace.
type tangentMaps struct {
	// start checks the base point, and stores what the others need.
	start func(w *linalg.Workspace, t *TangentSpace) error
	// log sets dst to the matrices that Vectors packs, and reports whether to go on. x has been
	// checked, and is the images if the metric has a flat function.
	log func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, failed *failures, dst, x *linalg.Batch) bool
	// exp undoes log in place. It gives the outcome of each pass to step, which says whether to go on.
	exp       func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, step func(error) bool, v *linalg.Batch)
	transport func(ctx context.Context, w *linalg.Workspace, from, to *TangentSpace, dst, v *linalg.Batch) error
}

// NewTangentSpace returns the tangent space at base under Riemann, LogEuclid,
// Wasserstein or Euclid. It copies base. Its methods run on e, which may be nil.
func NewTangentSpace(m Metric, base mat.Symmetric, e *kernels.Engine) (*TangentSpace, error) {
	g, err := m.geometryWith("tangent space", func(g *geometry) bool { return g.tangent != nil })
	if err != nil {
		return nil, err
	}
	t := &TangentSpace{geometry: g, engine: e}
	err = linalg.With(e, func(w *linalg.Workspace) (err error) {
		if t.base, err = linalg.BatchOf(base); err != nil {
			return err
		}
		return g.tangent.start(w, t)
	})
	if err != nil {
		return nil, named(basePoint, unindexed(err))
	}
	return t, nil
}

// TangentSpaceAtMean returns the tangent space at the [Mean] of x.
func TangentSpaceAtMean(ctx context.Context, m Metric, x linalg.Collection, e *kernels.Engine) (*TangentSpace, error) {
	var mean mat.SymDense
	if _, err := Mean(ctx, &mean, m, x, MeanOptions{Engine: e}); err != nil {
		return nil, err
	}
	return NewTangentSpace(m, &mean, e)
}

// Base returns a copy of the base point.
func (t *TangentSpace) Base() *mat.SymDense { return linalg.Select(t.base, []int{0}).At(0) }

// Log sets each matrix of dst to the logarithmic map of the same matrix of x: the
// velocity of the geodesic that leaves C and reaches it at time 1.
func (t *TangentSpace) Log(ctx context.Context, dst *linalg.Batch, x linalg.Collection) error {
	return t.over(dst, x, func(w *linalg.Workspace) error {
		var failed failures
		if t.coordinates(ctx, w, &failed, dst, x) && t.root != nil {
			failed.add(w.CongruenceBatch(ctx, dst, t.root, dst))
		}
		return failed.finish(dst)
	})
}

// Exp is the inverse of Log. A velocity that leads to a matrix that is not
// positive definite, or for Wasserstein semidefinite, is an error, except for Euclid.
func (t *TangentSpace) Exp(ctx context.Context, dst, v *linalg.Batch) error {
	return t.over(dst, v, func(w *linalg.Workspace) error {
		var failed failures
		if t.root == nil {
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
	v := borrow(x.Len(), x.Dim())
	defer giveBack(v, nil)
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
	if t.geometry != to.geometry || t.tangent.transport == nil {
		return badOption("there is no parallel transport from a %v tangent space to a %v one", t.name, to.name)
	}
	need(to.base.Dim() == t.base.Dim())
	return t.over(dst, v, func(w *linalg.Workspace) error {
		return t.tangent.transport(ctx, w, t, to, dst, v)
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
	if t.flat != nil && t.flat.f != nil {
		c, err = w.ApplyAll(ctx, t.flat.f, c)
	} else {
		err = validate(ctx, w, t.geometry, c)
	}
	if !failed.add(err) {
		return false
	}
	x, err := w.Dense(ctx, c)
	return failed.add(err) && t.tangent.log(ctx, w, t, failed, dst, x)
}

// points undoes coordinates, in place.
func (t *TangentSpace) points(ctx context.Context, w *linalg.Workspace, failed *failures, v *linalg.Batch) error {
	v.SetPrecision(linalg.Float64)
	t.tangent.exp(ctx, w, t, func(err error) bool { return failed.add(named("tangent vector", err)) }, v)
	failed.add(named("result", validate(ctx, w, t.geometry, v)))
	return failed.finish(v)
}
