package spd

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func geodesicAt(m Metric, a, b mat.Symmetric, position float64) *mat.SymDense {
	var dst mat.SymDense
	return must(&dst, Geodesic(&dst, m, a, b, position))
}

func logMap(m Metric, base *mat.SymDense, x *linalg.Batch) *linalg.Batch {
	v := like(x)
	return must(v, must(NewTangentSpace(m, base, nil)).Log(ctx, v, x))
}

func transported(m Metric, from, to *mat.SymDense, v *linalg.Batch) *linalg.Batch {
	dst := like(v)
	return must(dst, must(NewTangentSpace(m, from, nil)).Transport(ctx, dst, must(NewTangentSpace(m, to, nil)), v))
}

func TestGeodesicsHaveConstantSpeed(t *testing.T) {
	x := randomBatch(1, 2, 5)
	a, b := x.At(0), x.At(1)
	for _, m := range append([]Metric{Wasserstein}, medianMetrics...) {
		whole := naiveDistance(m, a, b)
		for _, position := range []float64{-0.02, 0.3, 1.02} {
			point := geodesicAt(m, a, b, position)
			nearValue(t, m.String(), naiveDistance(m, a, point), math.Abs(position)*whole, 1e-9)
			nearValue(t, m.String(), naiveDistance(m, point, b), math.Abs(1-position)*whole, 1e-9)
		}
		near(t, m.String()+" mean of two", meanOf(m, x, 7, 3), geodesicAt(m, a, b, 0.3), 1e-9)
	}
	refused(t, "past the boundary", Geodesic(&mat.SymDense{}, Harmonic, matrixB, matrixA, 9), linalg.ErrNotPositiveDefinite, -1)
	near(t, "Euclid has none", geodesicAt(Euclid, matrixB, matrixA, 9), sym(2, -22, 9, 9, 10), 1e-15)
	for _, err := range []error{Geodesic(&mat.SymDense{}, Stein, a, b, 0.5), Geodesic(&mat.SymDense{}, Riemann, a, b, math.NaN())} {
		if !errors.Is(err, ErrOption) {
			t.Errorf("got %v, want an invalid option", err)
		}
	}
}

func TestTangentMaps(t *testing.T) {
	for _, c := range append([]float64{1}, scales...) {
		x := mapped(randomBatch(2, 10, 4), times(c))
		base := x.At(0)
		for _, m := range spaceMetrics {
			// Log is the velocity of the geodesic.
			var velocity mat.Dense
			velocity.Sub(geodesicAt(m, base, x.At(1), 1e-4), geodesicAt(m, base, x.At(1), -1e-4))
			velocity.Scale(1/2e-4, &velocity)
			for _, e := range engines(t) {
				space, v, back := must(NewTangentSpace(m, base, e)), like(x), like(x)
				check(t, space.Log(ctx, v, x))
				near(t, m.String()+" log", v.At(1), &velocity, 1e-6)
				check(t, space.Exp(ctx, v, v))
				var vectors mat.Dense
				check(t, space.Vectors(ctx, &vectors, x))
				check(t, space.Matrices(ctx, back, &vectors))
				for i := range x.Len() {
					near(t, m.String()+" exp", v.At(i), x.At(i), 1e-12)
					near(t, m.String()+" matrices", back.At(i), x.At(i), 1e-12)
				}
				if m == Riemann || m == Euclid {
					nearValue(t, m.String()+" length", mat.Norm(vectors.RowView(1), 2), naiveDistance(m, base, x.At(1)), 1e-12)
				}
				vectors.Set(3, 1, math.NaN())
				refused(t, m.String()+" NaN", space.Matrices(ctx, back, &vectors), linalg.ErrNotFinite, 3)
			}
		}
	}
}

func TestTransport(t *testing.T) {
	x := randomBatch(3, 4, 4)
	a, b := x.At(0), x.At(1)
	for _, m := range []Metric{Riemann, LogEuclid, Euclid} {
		// A geodesic's velocity is carried to its velocity at the other end.
		near(t, m.String(), transported(m, a, b, logMap(m, a, batch(b))).At(0), times(-1)(logMap(m, b, batch(a)).At(0)), 1e-12)
		// Lengths are kept.
		v := transported(m, a, b, mapped(logMap(m, a, x.Slice(2, 3)), times(0.01)))
		check(t, must(NewTangentSpace(m, b, nil)).Exp(ctx, v, v))
		nearValue(t, m.String(), naiveDistance(m, b, v.At(0)), 0.01*naiveDistance(m, a, x.At(2)), 1e-10)
	}
	space := must(NewTangentSpace(Wasserstein, a, nil))
	if err := space.Transport(ctx, like(x), space, x); !errors.Is(err, ErrOption) {
		t.Errorf("wasserstein: %v", err)
	}
}

func TestRecenter(t *testing.T) {
	x, to := randomBatch(4, 6, 3), testmat.SPD(testmat.Rand(9), 3)
	moved := like(x)
	check(t, Recenter(ctx, moved, x, meanOf(Riemann, x), nil, Options{}))
	near(t, "whitened mean", meanOf(Riemann, moved), scalar(3, 1), 1e-9)
	check(t, Recenter(ctx, moved, x, meanOf(Riemann, x), to, Options{}))
	near(t, "moved mean", meanOf(Riemann, moved), to, 1e-9)
	near(t, "distances", distancesOf(Riemann, moved, nil, nil), distancesOf(Riemann, x, nil, nil), 1e-12)
}
