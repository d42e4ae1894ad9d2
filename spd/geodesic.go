package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Geodesic is [Workspace.Geodesic] on the default engine.
func Geodesic(dst *mat.SymDense, m Metric, a, b mat.Symmetric, t float64) error {
	return linalg.With(nil, func(w *linalg.Workspace) error { return (&Workspace{w: w}).Geodesic(dst, m, a, b, t) })
}

// Geodesic sets dst to the point at t on the shortest path from a, at 0, to b, at 1.
// Other values of t extend the path, as long as it stays positive definite. Stein,
// Thompson, KL and Jeffreys have no such path. In an error, a has index 0 and b
// index 1. Unlike the other methods, it allocates.
func (w *Workspace) Geodesic(dst *mat.SymDense, m Metric, a, b mat.Symmetric, t float64) error {
	w.ready()
	g, err := m.geometryWith("geodesics", func(g *geometry) bool { return g.geodesic != nil })
	if err != nil {
		return err
	}
	if math.IsNaN(0 * t) {
		return badOption("the position on the geodesic is %g", t)
	}
	ends, err := collect(a, b)
	if err != nil {
		return err
	}
	return g.geodesic(context.Background(), w.w, g, dst, ends, t)
}

type geodesicFunc func(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, ends linalg.Collection, t float64) error

// checkedGeodesic makes a geodesicFunc of a formula.
func checkedGeodesic(path func(w *linalg.Workspace, a, b mat.Symmetric, t float64) (*mat.SymDense, error)) geodesicFunc {
	return func(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, ends linalg.Collection, t float64) error {
		if err := validate(ctx, w, g, ends); err != nil {
			return err
		}
		point, err := path(w, ends.Matrix(0), ends.Matrix(1), t)
		if err != nil {
			return named("the result", err)
		} else if g.singular {
			return storeFinite(w, dst, point)
		}
		return store(w, dst, point)
	}
}

// whitening returns the U with A = UᵀU, and U⁻ᵀ.
func whitening(w *linalg.Workspace, a mat.Symmetric) (u, whitener *mat.Dense, err error) {
	if u, err = choleskyOf(w, a); err != nil {
		return nil, nil, err
	}
	whitener = mat.NewDense(a.SymmetricDim(), a.SymmetricDim(), nil)
	w.Kernels().InvertLower(kernels.ViewOf(whitener), kernels.ViewOf(u).Upper().T())
	return u, whitener, nil
}
