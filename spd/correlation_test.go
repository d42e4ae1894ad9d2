package spd

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

// dykstra alternates the projections on the semidefinite cone and the unit diagonal.
func dykstra(g *mat.SymDense) *mat.SymDense {
	d := g.SymmetricDim()
	y, correction := mat.DenseCopyOf(g), mat.NewDense(d, d, nil)
	for range 600 {
		y.Sub(y, correction)
		x := testmat.Apply(func(v float64) float64 { return max(v, 0) }, testmat.Sym(y))
		correction.Sub(x, y)
		y.Copy(x)
		for i := range d {
			y.Set(i, i, 1)
		}
	}
	return testmat.Sym(y)
}

func TestNearestCorrelation(t *testing.T) {
	rng := testmat.Rand(1)
	for _, g := range []*mat.SymDense{
		sym(1, -3), scalar(3, 0), sym(2, 1, 2, 2, 1), sym(3, 1, 1, 0, 1, 1, 1, 0, 1, 1),
		testmat.Sym(testmat.Dense(rng, 5, 5)), times(0.4)(testmat.Sym(testmat.Dense(rng, 14, 14))),
	} {
		x := batch(g)
		check(t, Nearest(ctx, x, x, NearestOptions{Correlation: true}))
		near(t, "nearest", x.At(0), dykstra(g), 1e-7)
		check(t, Validate(ctx, x, Options{}))
		nearValue(t, "trace", x.At(0).Trace(), float64(x.Dim()), 0)
	}
	valid := batch(sym(2, 1, 0.3, 0.3, 1))
	check(t, Nearest(ctx, valid, valid, NearestOptions{Correlation: true}))
	nearValue(t, "a valid matrix stays", valid.At(0).At(0, 1), 0.3, 0)
}

func TestNearestKeepsSmallUnits(t *testing.T) {
	rng := testmat.Rand(2)
	valid, invalid := inUnits(testmat.SPD(rng, 6)), inUnits(testmat.WithSpectrum(rng, []float64{-0.01, 1, 1, 1, 1, 2}))
	x := batch(valid, invalid)
	check(t, Nearest(ctx, x, x, NearestOptions{}))
	check(t, Validate(ctx, x, Options{}))
	nearInUnits(t, "valid", x.At(0), valid, 0)
	nearInUnits(t, "invalid", x.At(1), invalid, 0.02)
	zero := batch(scalar(2, 0))
	if err := Nearest(ctx, zero, zero, NearestOptions{}); err == nil || !math.IsNaN(zero.Data()[0]) {
		t.Errorf("the zero matrix gives %v and %v", zero.Data(), err)
	}
}
