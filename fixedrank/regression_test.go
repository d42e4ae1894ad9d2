package fixedrank

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func TestStepsFollowTheFormulas(t *testing.T) {
	const r, d, lambda = 3, 11, 0.3
	for _, backend := range kernels.Backends() {
		eachGeometry(t, func(t *testing.T, geometry Geometry) {
			rng, start := testmat.Rand(1), RandomFactor(r, d, 1)
			const s = 0.004
			l := must(NewRegression(start, OnlineOptions{Engine: engine(backend, 1), Geometry: geometry, Raw: true, Step: s, Decay: 50, Lambda: new(lambda)}))
			g := mat.DenseCopyOf(start.T())
			u := qf(g)
			rr := mul(u.T(), g)
			for i := range 60 {
				v, rel, y := testmat.Normal(rng, d), Relation(i%3), 4*rng.Float64()
				if i == 57 && geometry == Polar {
					rel, y = Equal, 200 // turns the subspace a long way
				}
				x := outer(v)
				var got float64
				switch i % 7 {
				case 0:
					x = testmat.Sym(testmat.Dense(rng, d, d))
					got = must(l.UpdateSym(x, rel, y))
				case 1:
					b := testmat.Normal(rng, d)
					got = must(l.UpdatePair(floats.AddTo(make([]float64, d), v, b), b, rel, y))
				default:
					got = must(l.Update(v, rel, y))
				}
				want := mul(g.T(), x, g).Trace()
				closeTo(t, "prediction", scalar(got), scalar(want), 1e-9)
				se := s / (1 + float64(i)/50) * (want - y)
				if rel == AtMost && want <= y || rel == AtLeast && want >= y {
					continue
				}
				if geometry == Flat {
					g = plus(g, -2*se, mul(x, g))
					continue
				}
				n, m := mul(x, g, rr.T()), mul(g.T(), x, g)
				u = qf(plus(u, -2*lambda*se, plus(n, -1, mul(u, u.T(), n))))
				rr = mul(rr, testmat.Apply(func(v float64) float64 { return math.Exp(-(1 - lambda) * se * v / 2) }, testmat.Sym(m)))
				g = mul(u, rr)
			}
			closeTo(t, "factor", l.Factor(), g.T(), 1e-10)
		})
	}
}

// A short step moves at the velocity of the gradient,
// which finite differences give along an orthonormal basis of each geometry.
func TestOnlineGradientMatchesFiniteDifferences(t *testing.T) {
	const r, d, y, s, h, lambda = 2, 5, 3.0, 1e-8, 1e-5, 0.3
	rng, start := testmat.Rand(2), RandomFactor(r, d, 2)
	x := testmat.Sym(testmat.Dense(rng, d, d))
	loss := func(g mat.Matrix) float64 { return math.Pow(mul(g.T(), x, g).Trace()-y, 2) / 2 }
	slopes := func(rows, cols int, at func(delta *mat.Dense) mat.Matrix) *mat.Dense {
		out := mat.NewDense(rows, cols, nil)
		out.Apply(func(i, j int, _ float64) float64 {
			delta := mat.NewDense(rows, cols, nil)
			delta.Set(i, j, h)
			up := loss(at(delta))
			delta.Set(i, j, -h)
			return (up - loss(at(delta))) / (2 * h)
		}, out)
		return out
	}
	velocity := func(after, before mat.Matrix) *mat.Dense {
		v := plus(before, -1, after)
		v.Scale(1/s, v)
		return v
	}

	l := must(NewRegression(start, OnlineOptions{Raw: true, Step: s}))
	must(l.UpdateSym(x, Equal, y))
	closeTo(t, "G", velocity(l.Factor().T(), start.T()), slopes(d, r, func(e *mat.Dense) mat.Matrix { return plus(start.T(), 1, e) }), 1e-6)

	l = must(NewRegression(start, OnlineOptions{Raw: true, Step: s, Geometry: Polar, Lambda: new(lambda)}))
	u, rr := l.Parts()
	must(l.UpdateSym(x, Equal, y))
	nextU, nextR := l.Parts()
	closeTo(t, "U", velocity(nextU.T(), u.T()), slopes(d, r, func(e *mat.Dense) mat.Matrix {
		return mul(plus(u.T(), lambda, plus(e, -1, mul(u.T(), u, e))), rr)
	}), 1e-6)
	closeTo(t, "R", velocity(full(nextR.T()), full(rr.T())), mul(rr, slopes(r, r, func(e *mat.Dense) mat.Matrix {
		exp := testmat.Apply(func(v float64) float64 { return math.Exp((1 - lambda) * v / 4) }, testmat.Sym(plus(e, 1, e.T())))
		return mul(u.T(), rr, exp)
	}), rr.T()), 1e-6)
}

func TestConvergesAndRecoversFromAPerturbation(t *testing.T) {
	const r, d = 3, 12
	eachGeometry(t, func(t *testing.T, g Geometry) {
		for i, c := range []struct {
			general      bool
			units, truth float64
		}{{false, 1, 1}, {true, 1, 1}, {true, 1, 100}, {false, 1e6, 30}, {false, 1e-6, 0.03}} {
			if testing.Short() && i > 0 {
				break
			}
			rng, planted := testmat.Rand(3), RandomFactor(r, d, 3)
			planted.Scale(c.truth, planted)
			l := must(NewRegression(RandomFactor(r, d, 4), OnlineOptions{Geometry: g}))
			for range 2 {
				w := full(planted)
				if testmat.RelativeError(full(l.Factor()), w) < 0.1 {
					t.Fatal("there is nothing to learn")
				}
				for range 8000 {
					if c.general {
						x := testmat.Sym(testmat.Dense(rng, d, d))
						must(l.UpdateSym(x, Equal, mul(w, x).Trace()))
						continue
					}
					x := testmat.Normal(rng, d)
					floats.Scale(c.units, x)
					must(l.Update(x, Equal, quadratic(planted, x)))
				}
				closeTo(t, "W", full(l.Factor()), w, 1e-4)
				planted = plus(planted, 0.3*c.truth, RandomFactor(r, d, 5))
			}
		}
	})
}

func TestLambdaFreezesOnePart(t *testing.T) {
	for _, lambda := range []float64{0, 1} {
		rng := testmat.Rand(4)
		l := must(NewRegression(RandomFactor(3, 9, 1), OnlineOptions{Geometry: Polar, Lambda: &lambda}))
		u, r := l.Parts()
		for range 300 {
			must(l.Update(testmat.Normal(rng, 9), Equal, 5))
			must(l.UpdateSym(testmat.SPD(rng, 9), Equal, 5))
		}
		nextU, nextR := l.Parts()
		if mat.Equal(u, nextU) != (lambda == 0) || mat.Equal(r, nextR) != (lambda == 1) {
			t.Errorf("λ = %v moves the wrong parts", lambda)
		}
	}
}

func TestLongNoisyRunKeepsRankAndOrthonormality(t *testing.T) {
	const r, d = 4, 20
	steps := 50_000
	if testing.Short() {
		steps = 3000
	}
	eachGeometry(t, func(t *testing.T, g Geometry) {
		rng, planted := testmat.Rand(5), RandomFactor(r, d, 6)
		l := must(NewRegression(RandomFactor(r, d, 7), OnlineOptions{Geometry: g}))
		for i := range steps {
			x := testmat.Normal(rng, d)
			must(l.Update(x, Equal, quadratic(planted, x)*(0.5+rng.Float64())))
			if p, ok := l.point.(*polar); ok && i%997 == 0 {
				// Parts would mend any drift, so look at the frame as it is.
				u := mats.Product(p.w, p.u.t, p.u.y.current())
				closeTo(t, "UᵀU", full(u.T()), mats.Eye(r, r), 1e-12)
			}
		}
		if c := mat.Cond(l.Factor(), 2); !(c < 10) {
			t.Errorf("the factor's condition number is %g", c)
		}
	})
}

func TestWideStepsMatchPlainOnesOnAnyWorkers(t *testing.T) {
	const r, d, s = 7, 19_001, 1e-6
	start := RandomFactor(r, d, 1)
	want := mat.DenseCopyOf(start)
	var got []*mat.Dense
	for _, workers := range []int{1, 3} {
		rng := testmat.Rand(6)
		l := must(NewRegression(start, OnlineOptions{Engine: engine("", workers), Raw: true, Step: s}))
		a, b := make([]float64, d), testmat.Normal(rng, d)
		for range 4 {
			x := testmat.Normal(rng, d)
			must(l.UpdatePair(floats.AddTo(a, x, b), b, Equal, 1))
			clear(a) // the deferred update must not need it
			if workers == 1 {
				want = plus(want, -2*s*(quadratic(want, x)-1), mul(mul(want, column(x)), column(x).T()))
			}
		}
		got = append(got, l.Factor())
	}
	closeTo(t, "factor", got[0], want, 1e-12)
	closeTo(t, "three workers", got[1], got[0], 0)
}

func TestDivergenceIsAnErrorThatChangesNothing(t *testing.T) {
	eachGeometry(t, func(t *testing.T, g Geometry) {
		for _, step := range []float64{3, 1e30, 1e308} {
			for _, general := range []bool{false, true} {
				rng := testmat.Rand(7)
				l := must(NewRegression(RandomFactor(2, 8, 1), OnlineOptions{Geometry: g, Raw: true, Step: step}))
				var before *mat.Dense
				var err error
				for i := 0; i < 100 && err == nil; i++ {
					before = l.Factor()
					if x := testmat.Normal(rng, 8); general {
						_, err = l.UpdateSym(outer(x), Equal, 10)
					} else {
						_, err = l.Update(x, Equal, 10)
					}
				}
				if !errors.Is(err, ErrDiverged) {
					t.Fatalf("step %g: %v", step, err)
				}
				closeTo(t, "factor", l.Factor(), before, 0)
			}
		}
	})
}

func TestBadObservationsAreNotLearned(t *testing.T) {
	eachGeometry(t, func(t *testing.T, g Geometry) {
		l := must(NewRegression(RandomFactor(2, 3, 1), OnlineOptions{Geometry: g}))
		twin := must(NewRegression(RandomFactor(2, 3, 1), OnlineOptions{Geometry: g}))
		good := []float64{1, 2, 3}
		for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e200} {
			must(l.Update(good, Equal, 1))
			must(twin.Update(good, Equal, 1))
			_, vector := l.Update([]float64{0, bad, 0}, AtMost, 1)
			_, matrix := l.UpdateSym(outer([]float64{0, bad, 0}), Equal, 1)
			_, target := l.Update(good, AtMost, bad*bad)
			_, predict := l.Predict([]float64{bad, 0, 0})
			for _, err := range []error{vector, matrix, target, predict} {
				if !errors.Is(err, linalg.ErrNotFinite) {
					t.Errorf("%g: %v", bad, err)
				}
			}
			must(l.Update(make([]float64, 3), Equal, 1))
		}
		closeTo(t, "factor", l.Factor(), twin.Factor(), 1e-13)
		closeTo(t, "prediction", scalar(must(l.PredictSym(outer(good)))), scalar(must(twin.Predict(good))), 1e-12)
	})
}

func TestBadStartsAndOptions(t *testing.T) {
	for _, c := range []struct {
		start *mat.Dense
		want  error
	}{
		{mat.NewDense(2, 3, []float64{1, 2, 3, 2, 4, 6}), ErrRank},
		{mat.NewDense(1, 3, nil), ErrRank},
		{RandomFactor(3, 2, 1), ErrRank},
		{mat.NewDense(1, 2, []float64{1, math.NaN()}), linalg.ErrNotFinite},
	} {
		if _, err := NewRegression(c.start, OnlineOptions{}); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	for _, opts := range []OnlineOptions{{Step: -1}, {Step: 2}, {Step: math.NaN()}, {Raw: true}, {Decay: -1}, {Geometry: 2}, {Lambda: new(1.5)}} {
		if _, err := NewRegression(RandomFactor(1, 2, 1), opts); err == nil {
			t.Errorf("%+v is accepted", opts)
		}
	}
}

func TestUpdatesDoNotAllocate(t *testing.T) {
	for _, d := range []int{30, 20_000} {
		rng, start := testmat.Rand(8), RandomFactor(8, d, 1)
		a, b := testmat.Normal(rng, d), testmat.Normal(rng, d)
		sym, y := testmat.SPD(rng, 30), 1.0
		lms, perceptron := must(NewLMS(d, OnlineOptions{})), must(NewPerceptron(d, OnlineOptions{}))
		oja := must(NewOja(start, OnlineOptions{}))
		steps := map[string]func(){
			"LMS":        func() { must(lms.Update(a, y)) },
			"perceptron": func() { must(perceptron.Update(a, y)) },
			"Oja":        func() { must(oja.Update(a)) },
		}
		for _, g := range []Geometry{Flat, Polar} {
			l := must(NewRegression(start, OnlineOptions{Geometry: g}))
			steps[g.String()] = func() {
				must(l.Update(a, Equal, 2+y))
				must(l.UpdatePair(a, b, Equal, 2-y))
				if d == 30 {
					must(l.UpdateSym(sym, Equal, 2+y))
				}
			}
		}
		for name, step := range steps {
			// Each run is long enough to multiply a frame out.
			count, runs := maxTurns+1, 3
			if d > 30 {
				count, runs = 1, 20
			}
			allocs := testing.AllocsPerRun(runs, func() {
				for range count {
					y, a, b = -y, b, a
					step()
				}
			})
			if allocs != 0 {
				t.Errorf("%s at d = %d allocates %v times", name, d, allocs)
			}
		}
	}
}
