package compare

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func TestLassoIsOptimal(t *testing.T) {
	w := workspace(t)
	for seed := range uint64(60) {
		// With fewer dimensions than atoms K is singular, and an offset makes all
		// atoms nearly parallel. One is repeated, and one is zero.
		rng, n := testmat.Rand(seed), 25
		x := random(rng, n+1, []int{2, 6, 40}[seed%3])
		for i := range n + 1 {
			floats.AddConst(float64(seed%4)*3, x.Row(i))
		}
		copy(x.Row(1), x.Row(0))
		clear(x.Row(2))
		all := product(w, unitRows(x), x.T())
		gram, target := all.Slice(0, n, 0, n), all.Row(n)[:n]
		code := newLasso(w.Kernels(), gram)
		code.reset(target)
		for _, lambda := range lambdas {
			if err := code.solve(lambda); err != nil {
				t.Fatal(seed, err)
			}
			v := make([]float64, n)
			for a, i := range code.atoms {
				v[i] = code.coef[a]
			}
			for i := range n {
				r := target[i] - floats.Dot(gram.Row(i), v)
				violation := math.Abs(r) - lambda/2
				if v[i] != 0 {
					violation = math.Abs(r - math.Copysign(lambda/2, v[i]))
				}
				if !(violation <= 2*lassoTol) {
					t.Fatalf("seed %d, λ = %g: atom %d is off by %g", seed, lambda, i, violation)
				}
			}
		}
	}
}

func TestNearestPointsHaveNoGap(t *testing.T) {
	w := workspace(t)
	for seed := range uint64(200) {
		rng := testmat.Rand(seed)
		split, dim := 1+rng.IntN(30), 1+rng.IntN(20)
		points := random(rng, split+1+rng.IntN(30), dim)
		for i := range split {
			points.Row(i)[0] += float64(seed % 8) // the hulls overlap or not
		}
		copy(points.Row(split-1), points.Row(0))
		scale := math.Pow(1e40, float64(seed%3)-1)
		points = mapped(points, func(x float64) float64 { return scale * x })
		x, z, err := nearestPoints(w.Kernels(), points, split)
		if err != nil {
			t.Fatal(seed, err)
		}
		if !(slices.Min(x) >= 0 && math.Abs(floats.Sum(x[:split])-1) < 1e-9 && math.Abs(floats.Sum(x[split:])-1) < 1e-9) {
			t.Fatalf("seed %d: weights %v are not feasible", seed, x)
		}
		var sum, slopes mat.VecDense
		sum.MulVec(dense(w, points).T(), mat.NewVecDense(len(x), x))
		slopes.MulVec(dense(w, points), &sum)
		s := slopes.RawVector().Data
		gap := mat.Dot(&sum, &sum) - slices.Min(s[:split]) - slices.Min(s[split:])
		if !(gap <= 1e-9*scale*scale) || !(floats.Distance(z, sum.RawVector().Data, 2) <= 1e-12*scale) {
			t.Fatalf("seed %d: gap %g", seed, gap/(scale*scale))
		}
	}
}

func TestHullDistances(t *testing.T) {
	w := workspace(t)
	for _, c := range []struct {
		name           string
		a, b           []float64 // points in space
		affine, convex float64
	}{
		{"two points", []float64{1, 2, 3}, []float64{1, 0, 4}, 5, 5},
		{"a point beyond a segment", []float64{5, 2, 0}, []float64{0, 0, 0, 1, 0, 0}, 4, 20},
		{"skew segments", []float64{-1, 0, 0, 1, 0, 0}, []float64{0, 1, 3, 0, 2, 3}, 9, 10},
		{"parallel segments", []float64{0, 0, 0, 1, 1, 0}, []float64{3, 3, 1, 4, 4, 1}, 1, 9},
		{"a segment through a triangle", []float64{0, 0, -1, 0, 0, 1}, []float64{-1, -1, 0, 1, -1, 0, 0, 1, 0}, 0, 0},
		{"a repeated point", []float64{.1, .1, .1, .1, .1, .1, .1, .1, .1}, []float64{.1, .1, 1.1}, 1, 1},
	} {
		a := must(newHull(w, kernels.View(len(c.a)/3, 3, 3, c.a)))(t)
		b := must(newHull(w, kernels.View(len(c.b)/3, 3, 3, c.b)))(t)
		for range 2 {
			affine, convex := must(affineSqDist(w, a, b))(t), must(convexSqDist(w, a, b))(t)
			if !(math.Abs(affine-c.affine) < 1e-12 && math.Abs(convex-c.convex) < 1e-12) {
				t.Errorf("%s: got %g and %g, want %g and %g", c.name, affine, convex, c.affine, c.convex)
			}
			a, b = b, a
		}
	}
}

func TestMetricBySVMSeparates(t *testing.T) {
	// One long "different" vector and one "same" vector on another axis: the dual is
	// 2α − α²·(16 + 1)/2, so α = 2/17, and clipping leaves α·4 on the first axis.
	w := workspace(t)
	l := must(metricBySVM(t.Context(), w, kernels.View(2, 2, 2, []float64{2, 0, 0, 1}), []float64{1, -1}))(t)
	if e := testmat.RelativeError(dense(w, product(w, l.T(), l)), mat.NewDense(2, 2, []float64{8.0 / 17, 0, 0, 0})); e > 1e-12 {
		t.Errorf("M is off by %g", e)
	}
}

func TestRidgeHullsSolveTheConstrainedSystem(t *testing.T) {
	w := workspace(t)
	for _, shape := range [][3]int{{4, 6, 20}, {1, 5, 9}, {1, 1, 4}, {12, 9, 5}} {
		rng, na, n, f := testmat.Rand(1), shape[0], shape[0]+shape[1], shape[2]
		x, l := mapped(random(rng, n, f), func(x float64) float64 { return x / 20 }), random(rng, f-1, f)
		a := must(newRidgeHull(w, clone(w, rowRange(x, 0, na))))(t)
		b := must(newRidgeHull(w, clone(w, rowRange(x, na, n))))(t)
		got := difference(w, a, b, must(ridgeWeights(w, a.through(w, l), b.through(w, l)))(t))

		// The weights and two multipliers, with b's sign turned.
		y := product(w, x, l.T())
		system, sums := mat.NewDense(n+2, n+2, nil), mat.NewVecDense(n+2, nil)
		system.Copy(dense(w, product(w, y, y.T())))
		for i := range n {
			system.Set(i, i, system.At(i, i)+hullRidge)
			system.Set(i, n+min(i/na, 1), 1)
			system.Set(n+min(i/na, 1), i, 1)
		}
		sums.SetVec(n, 1)
		sums.SetVec(n+1, -1)
		var weights, want mat.VecDense
		if err := weights.SolveVec(system, sums); err != nil {
			t.Fatal(err)
		}
		want.MulVec(dense(w, x).T(), weights.SliceVec(0, n))
		if e := testmat.RelativeError(mat.NewVecDense(f, got), &want); e > 1e-9 {
			t.Errorf("%v: z is off by %g", shape, e)
		}
	}
}

// reductions returns small SPDML problems of order 7, in both forms and for both
// divergences.
func reductions(t *testing.T, w *linalg.Workspace) map[string]*reduction {
	rng, lows := testmat.Rand(3), make(linalg.LowRanks, 6)
	for i := range lows {
		lows[i] = must(w.Compress(1, []float64{-0.02, 0.5, 1}[:2+i%2], testmat.Dense(rng, 2+i%2, 7)))(t)
	}
	pairs, problems := pairing.All([]int{0, 0, 0, 1, 1, 1})[:12], map[string]*reduction{}
	for name, d := range map[string]divergence{"aim": squaredAIM, "stein": steinDivergence} {
		for _, x := range []linalg.Collection{lows, must(w.Dense(t.Context(), lows))(t)} {
			problems[fmt.Sprintf("%s %T", name, x)] = newReduction(t.Context(), d, x, pairs)
		}
	}
	return problems
}

func TestReductionValue(t *testing.T) {
	w := workspace(t)
	at := testmat.Dense(testmat.Rand(4), 3, 7)
	for name, r := range reductions(t, w) {
		x, want := must(w.Dense(t.Context(), r.x))(t), 0.0
		for i, links := range r.own {
			for k, j := range links.items {
				var a, b, c mat.Dense
				a.Product(at, x.At(i), at.T())
				b.Product(at, x.At(j), at.T())
				if name[0] == 's' {
					c.Add(&a, &b)
					want += links.signs[k] * math.Log(mat.Det(&c)/8/math.Sqrt(mat.Det(&a)*mat.Det(&b)))
					continue
				}
				root := testmat.Apply(func(x float64) float64 { return 1 / math.Sqrt(x) }, testmat.Sym(&a))
				c.Product(root, &b, root)
				want += links.signs[k] * math.Pow(mat.Norm(testmat.Apply(math.Log, testmat.Sym(&c)), 2), 2)
			}
		}
		if got := must(r.value(w, kernels.ViewOf(at)))(t); !(math.Abs(got-want) < 1e-10) {
			t.Errorf("%s: value %g, want %g", name, got, want)
		}
	}
}

func TestReductionGradient(t *testing.T) {
	const h = 1e-5
	w, rng := workspace(t), testmat.Rand(5)
	for name, r := range reductions(t, w) {
		at := random(rng, 3, 7)
		gradient := must(r.gradient(w, at))(t)
		for range 5 {
			d := random(rng, 3, 7)
			want := (must(r.value(w, combine(w, 1, at, h, d)))(t) - must(r.value(w, combine(w, 1, at, -h, d)))(t)) / (2 * h)
			if got := mats.Inner(w.Kernels(), gradient, d); !(math.Abs(got-want) < 1e-6*(1+math.Abs(want))) {
				t.Errorf("%s: slope %g, want %g", name, got, want)
			}
		}
	}
}

func TestMinimiseEndsAtAStationaryPoint(t *testing.T) {
	w := workspace(t)
	for name, r := range reductions(t, w) {
		start := identity(3, 7)
		end := must(minimise(w, r, start, 300))(t)
		if e := testmat.RelativeError(dense(w, product(w, end, end.T())), dense(w, identity(3, 3))); e > 1e-12 {
			t.Errorf("%s: the rows are %g from orthonormal", name, e)
		}
		steepness := func(at matrix) float64 {
			return mat.Norm(dense(w, tangent(w, at, must(r.gradient(w, at))(t))), 2)
		}
		if !(must(r.value(w, end))(t) < must(r.value(w, start))(t)) || !(steepness(end) < 1e-5*steepness(start)) {
			t.Errorf("%s: the gradient went from %g to %g", name, steepness(start), steepness(end))
		}
	}
}

func TestCanonicalScatterMatchesItsDefinition(t *testing.T) {
	const n, r, p, q = 5, 3, 12, 8
	w, rng := workspace(t), testmat.Rand(6)
	bases := make([]matrix, n)
	for i := range bases {
		bases[i] = must(orthonormal(w, random(rng, r, p)))(t)
	}
	transform, pairs := must(orthonormal(w, random(rng, q, p)))(t), pairing.All([]int{0, 0, 1, 1, 1})
	phi, lifted, err := newFrames(w, bases, r).through(t.Context(), w, transform)
	if err != nil {
		t.Fatal(err)
	}

	// By QR and SVD, with vectors in columns.
	var phis, primes [n]mat.Dense
	for i, basis := range bases {
		var qr mat.QR
		var upper, inverse mat.Dense
		qr.Factorize(dense(w, product(w, transform, basis.T())))
		qr.RTo(&upper)
		if err := inverse.Inverse(upper.Slice(0, r, 0, r)); err != nil {
			t.Fatal(err)
		}
		primes[i].Mul(dense(w, basis).T(), &inverse)
		phis[i].Mul(dense(w, transform), &primes[i])
	}
	want := map[bool]*mat.SymDense{true: mat.NewSymDense(p, nil), false: mat.NewSymDense(p, nil)}
	for _, pair := range pairs {
		var svd mat.SVD
		var cross, u, v, e, other mat.Dense
		cross.Mul(phis[pair.I].T(), &phis[pair.J])
		svd.Factorize(&cross, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		e.Mul(&primes[pair.I], &u)
		other.Mul(&primes[pair.J], &v)
		e.Sub(&e, &other)
		want[pair.Same].SymRankK(want[pair.Same], 1, &e)
		if got := must(phi.dissimilarity(w, pair.I, pair.J))(t); !(math.Abs(got*r+floats.Sum(svd.Values(nil))) < 1e-10) {
			t.Errorf("%v: dissimilarity %g, with correlations %v", pair, got, svd.Values(nil))
		}
	}
	for same, want := range want {
		if e := testmat.RelativeError(dense(w, must(scatter(t.Context(), w, phi, lifted, pairs, same))(t)), want); e > 1e-9 {
			t.Errorf("same = %t: the scatter is off by %g", same, e)
		}
	}
}

func TestDiscriminantsMaximiseTheRatio(t *testing.T) {
	// The best T gives tr((T·W·Tᵀ)⁻¹·T·B·Tᵀ) the sum of the largest eigenvalues of W⁻¹·B.
	const p, count = 9, 4
	w, rng := workspace(t), testmat.Rand(7)
	between, within := testmat.SPD(rng, p), testmat.SPD(rng, p)
	transform := dense(w, must(discriminants(w, viewOfSym(between), viewOfSym(within), count))(t))
	root := testmat.Apply(func(x float64) float64 { return 1 / math.Sqrt(x) }, within)
	var whitened, b, c, ratio mat.Dense
	whitened.Product(root, between, root)
	var e mat.EigenSym
	e.Factorize(testmat.Sym(&whitened), false)
	b.Product(transform, between, transform.T())
	c.Product(transform, within, transform.T())
	if err := ratio.Solve(&c, &b); err != nil {
		t.Fatal(err)
	}
	if got, want := mat.Trace(&ratio), floats.Sum(e.Values(nil)[p-count:]); !(math.Abs(got-want) < 1e-10*want) {
		t.Errorf("ratio %g, want %g", got, want)
	}
}
