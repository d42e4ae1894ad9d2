package fixedrank

import (
	"errors"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestOjaFollowsTheFormula(t *testing.T) {
	for _, s := range []float64{0.01, 0.2, 5} {
		rng, start := testmat.Rand(1), RandomFactor(3, 10, 1)
		o, v := must(NewOja(start, OnlineOptions{Raw: true, Step: s})), qf(start.T())
		for range 30 {
			x := testmat.Normal(rng, 10)
			residual := plus(column(x), -1, mul(v, v.T(), column(x)))
			closeTo(t, "residual", scalar(must(o.Update(x))), full(residual), 1e-9)
			v = qf(plus(v, s, mul(residual, column(x).T(), v)))
		}
		closeTo(t, "basis", o.Basis(), v.T(), 1e-9)
	}
}

func TestOjaFindsThePrincipalSubspace(t *testing.T) {
	const r, d = 3, 15
	rng := testmat.Rand(2)
	axes := qf(testmat.Dense(rng, d, d))
	o := must(NewOja(RandomFactor(r, d, 1), OnlineOptions{Decay: 500}))
	for range 10_000 {
		x := testmat.Normal(rng, d)
		for j := range r {
			x[j] *= float64(6 - j)
		}
		v := mul(axes, column(x))
		v.Scale(1e5, v)
		must(o.Update(v.RawMatrix().Data))
	}
	closeTo(t, "projector", full(o.Basis()), full(axes.Slice(0, d, 0, r).T()), 0.05)
}

func TestOjaDiverges(t *testing.T) {
	o := must(NewOja(RandomFactor(2, 3, 1), OnlineOptions{Raw: true, Step: 1e200}))
	before := o.Basis()
	if _, err := o.Update([]float64{1, 2, 3}); !errors.Is(err, ErrDiverged) || !mat.Equal(o.Basis(), before) {
		t.Errorf("error %v, basis %v", err, o.Basis())
	}
}
