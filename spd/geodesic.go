package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Geodesic sets dst to the point at t on the shortest path from a, at 0, to b, at 1,
// on the default engine. Other values of t extend the path, as long as it stays
// positive definite. Stein, Thompson, KL and Jeffreys have no such path. In an
// error, a has index 0 and b index 1.
func Geodesic(dst *mat.SymDense, m Metric, a, b mat.Symmetric, t float64) error {
	if !m.flat() && m != Riemann && m != Wasserstein {
		return badOption("%v has no geodesics", m)
	}
	if math.IsNaN(0 * t) {
		return badOption("the position on the geodesic is %g", t)
	}
	ends, err := collect(a, b)
	if err != nil {
		return err
	}
	ctx := context.Background()
	return linalg.With(nil, func(w *linalg.Workspace) error {
		if m.flat() {
			images, err := flatten(ctx, w, m, ends)
			if err != nil {
				return err
			}
			point := weightedSum(w, images, []float64{1 - t, t})
			if m == Euclid && (t < 0 || t > 1) {
				if err := validate(ctx, w, m, point); err != nil {
					return named("the result", unindexed(err))
				}
			}
			return unflatten(w, dst, m, point.At(0))
		}
		if err := validate(ctx, w, m, ends); err != nil {
			return err
		}
		path, keep := riemannGeodesic, store
		if m == Wasserstein {
			path, keep = wassersteinGeodesic, storeFinite
		}
		point, err := path(w, a, b, t)
		if err != nil {
			return named("the result", err)
		}
		return keep(w, dst, point)
	})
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

// riemannGeodesic returns Uᵀ·Q·Λᵗ·Qᵀ·U, where A = UᵀU and U⁻ᵀ·B·U⁻¹ = Q·Λ·Qᵀ.
func riemannGeodesic(w *linalg.Workspace, a, b mat.Symmetric, t float64) (*mat.SymDense, error) {
	u, whitener, err := whitening(w, a)
	if err != nil {
		return nil, err
	}
	var ratio mat.SymDense
	var q mat.Dense
	values, exponent := make([]float64, a.SymmetricDim()), t/2
	if err := w.Congruence(&ratio, whitener, b); err != nil {
		return nil, err
	}
	if err := w.Eigen(values, &q, &ratio); err != nil {
		return nil, err
	}
	if Riemann.areWide(values) {
		// With B = VᵀV, the singular values of V·U⁻¹ are √Λ, and span half the digits.
		v, err := choleskyOf(w, b)
		if err != nil {
			return nil, err
		}
		var svd mat.SVD
		if !svd.Factorize(product(w, kernels.ViewOf(v), kernels.ViewOf(whitener).T()), mat.SVDThinV) {
			return nil, fault(linalg.ErrNoConvergence, "")
		}
		svd.VTo(&q)
		values, exponent = svd.Values(values), t
	}
	z := product(w, kernels.ViewOf(&q).T(), kernels.ViewOf(u))
	for p, value := range values {
		w.Kernels().Scale(z.RawRowView(p), math.Pow(value, exponent), z.RawRowView(p))
	}
	return gramOf(w, z), nil
}

func wassersteinGeodesic(w *linalg.Workspace, a, b mat.Symmetric, t float64) (*mat.SymDense, error) {
	u, _, err := factorOf(w, a)
	if err != nil {
		return nil, err
	}
	z, err := alignBySVD(w, u, b)
	if err != nil {
		return nil, err
	}
	z.Scale(t, z)
	w.Kernels().AddScaled(z.RawMatrix().Data, 1-t, u.RawMatrix().Data)
	return gramOf(w, z), nil
}
