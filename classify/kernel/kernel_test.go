package kernel

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func workspace(t *testing.T) *linalg.Workspace {
	w, err := linalg.NewWorkspace(nil)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// clouds returns n points of d features around one centre for each class.
func clouds(seed uint64, n, d, classes int) (*mat.Dense, []int) {
	rng := testmat.Rand(seed)
	centres, x := testmat.Dense(rng, classes, d), testmat.Dense(rng, n, d)
	labels := make([]int, n)
	for i := range labels {
		labels[i] = i % classes
		floats.Add(x.RawRowView(i), centres.RawRowView(labels[i]))
		floats.AddConst(3, x.RawRowView(i))
	}
	return x, labels
}

func product(factors ...mat.Matrix) *mat.Dense {
	out := mat.DenseCopyOf(factors[0])
	for _, f := range factors[1:] {
		next := new(mat.Dense)
		next.Mul(out, f)
		out = next
	}
	return out
}

// minusMeans returns x less the column means of from.
func minusMeans(x, from *mat.Dense) *mat.Dense {
	n, _ := from.Dims()
	var out mat.Dense
	out.Apply(func(_, j int, v float64) float64 { return v - mat.Sum(from.ColView(j))/float64(n) }, x)
	return &out
}

func oneHot(labels []int, classes int) *mat.Dense {
	y := mat.NewDense(len(labels), classes, nil)
	for i, c := range labels {
		y.Set(i, c, 1)
	}
	return y
}

func TestLDASolvesItsEigenproblem(t *testing.T) {
	for _, shape := range [][3]int{{23, 40, 4}, {50, 6, 3}, {31, 2, 5}} {
		n, d, classes := shape[0], shape[1], shape[2]
		x, labels := clouds(2, n, d, classes)
		const ridge = 30
		m, _, err := FitLDA(t.Context(), workspace(t), product(x, x.T()), labels, LDAOptions{Ridge: ridge, Absolute: true})
		if err != nil {
			t.Fatal(err)
		}
		if len(m.Offset) != min(classes-1, d) {
			t.Fatalf("%v: %d features", shape, len(m.Offset))
		}
		xc, y := minusMeans(x, x), oneHot(labels, classes)
		k := product(xc, xc.T())
		var counts mat.Dense
		if err := counts.Inverse(product(y.T(), y)); err != nil {
			t.Fatal(err)
		}
		between, total := product(k, y, &counts, y.T(), k), product(k, k)
		for i := range n {
			total.Set(i, i, total.At(i, i)+ridge)
		}
		last := 1.0
		for j := range m.Offset {
			a := m.Coef.ColView(j)
			value := mat.Inner(a, between, a) / mat.Inner(a, total, a)
			want := product(total, a)
			want.Scale(value, want)
			if e := testmat.RelativeError(product(between, a), want); e > 1e-9 || !(value <= last) || !(math.Abs(mat.Inner(a, k, a)-1) <= 1e-10) {
				t.Errorf("%v, feature %d: residual %g, λ = %g after %g, αᵀKα = %g", shape, j, e, value, last, mat.Inner(a, k, a))
			}
			last = value
		}
	}
}

// naivePLS is PLS2 on the features themselves, with explicit deflation.
func naivePLS(x *mat.Dense, labels []int, classes, components int, probes *mat.Dense) *mat.Dense {
	y := oneHot(labels, classes)
	xr, yr, pr := minusMeans(x, x), minusMeans(y, y), minusMeans(probes, x)
	n, _ := probes.Dims()
	out := minusMeans(mat.NewDense(n, classes, nil), y)
	out.Scale(-1, out)
	for range components {
		var svd mat.SVD
		svd.Factorize(product(xr.T(), yr), mat.SVDThin)
		var left mat.Dense
		svd.UTo(&left)
		score, probeScore := product(xr, left.ColView(0)), product(pr, left.ColView(0))
		length := mat.Norm(score, 2)
		score.Scale(1/length, score)
		probeScore.Scale(1/length, probeScore)
		xLoad, yLoad := product(score.T(), xr), product(score.T(), yr)
		xr.Sub(xr, product(score, xLoad))
		pr.Sub(pr, product(probeScore, xLoad))
		yr.Sub(yr, product(score, yLoad))
		out.Add(out, product(probeScore, yLoad))
	}
	return out
}

func TestPLSMatchesExplicitDeflation(t *testing.T) {
	w := workspace(t)
	for _, c := range []struct{ n, d, classes, asked, want int }{
		{25, 40, 4, 1, 1}, {25, 40, 4, 7, 7}, {12, 40, 4, 99, 11}, {41, 5, 3, 99, 5}, {30, 9, 2, 4, 4}, {110, 70, 50, 12, 12},
	} {
		x, labels := clouds(3, c.n, c.d, c.classes)
		probes, _ := clouds(4, 6, c.d, c.classes)
		p, components, err := FitPLS(t.Context(), w, product(x, x.T()), labels, PLSOptions{Components: c.asked})
		if err != nil {
			t.Fatal(err)
		}
		want := naivePLS(x, labels, c.classes, c.want, probes)
		rows := product(probes, x.T())
		if e := testmat.RelativeError(p.Apply(w, rows), want); components != c.want || e > 1e-8 {
			t.Errorf("%+v: %d components, error %g", c, components, e)
		}
		if classes := partition.Range(0, c.classes); !slices.Equal(mats.Best(p.Apply(w, rows), classes), mats.Best(want, classes)) {
			t.Errorf("%+v: predictions differ", c)
		}
	}
}

func TestPLSChoosesLeastHeldOutError(t *testing.T) {
	for seed := range uint64(4) {
		const classes, d = 4, 14
		x, labels := clouds(seed, 43, d, classes)
		x.Apply(func(_, j int, v float64) float64 { return v * float64(1+j) }, x)
		features := make([]int, d)
		for j := range features {
			features[j] = j
		}
		errs := make([]float64, d)
		for _, f := range partition.Folds(labels, 5, seed) {
			for j := range errs {
				r := naivePLS(mats.Sub(x, f.Train, features), partition.Pick(labels, f.Train), classes, j+1, mats.Sub(x, f.Held, features))
				r.Sub(r, oneHot(partition.Pick(labels, f.Held), classes))
				errs[j] += math.Pow(mat.Norm(r, 2), 2)
			}
		}
		_, components, err := FitPLS(t.Context(), workspace(t), product(x, x.T()), labels, PLSOptions{Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		if want := floats.MinIdx(errs) + 1; components != want {
			t.Errorf("seed %d: chose %d components, want %d", seed, components, want)
		}
	}
}

func TestTopEigenOfLowRank(t *testing.T) {
	v := testmat.Dense(testmat.Rand(5), 80, 1)
	value, vector, err := topEigen(workspace(t), kernels.ViewOf(product(v, v.T())))
	length := mat.Norm(v, 2)
	if cosine := floats.Dot(vector, v.RawMatrix().Data) / length; err != nil || !(math.Abs(value/length/length-1) <= 1e-12) || !(math.Abs(math.Abs(cosine)-1) <= 1e-12) {
		t.Errorf("λ = %g, want %g; cosine %g; %v", value, length*length, cosine, err)
	}
}

func chain(labels []int, classes int) (pairs []pairing.Pair) {
	for i := range len(labels) - classes {
		pairs = append(pairs, pairing.Pair{I: i, J: i + classes, Same: true}, pairing.Pair{I: i, J: i + 1, Same: false})
	}
	return pairs
}

func TestPairLDAMatchesFeatureSpace(t *testing.T) {
	const n, d, classes, ridge = 40, 6, 3, 0.2
	x, labels := clouds(6, n, d, classes)
	pairs := chain(labels, classes)
	within, between := mat.NewSymDense(d, nil), mat.NewSymDense(d, nil)
	for _, p := range pairs {
		var v mat.VecDense
		v.SubVec(x.RowView(p.I), x.RowView(p.J))
		s := between
		if p.Same {
			s = within
		}
		s.SymRankOne(s, 2/float64(len(pairs)), &v)
	}
	shift := ridge * mat.Trace(between) / d
	for j := range d {
		within.SetSym(j, j, within.At(j, j)+shift)
		between.SetSym(j, j, between.At(j, j)+shift)
	}
	white := testmat.Apply(func(v float64) float64 { return 1 / math.Sqrt(v) }, within)
	weights := testmat.Apply(func(v float64) float64 { return max(0, 1-1/v) }, testmat.Sym(product(white, between, white)))

	w := workspace(t)
	m, err := FitPairLDA(t.Context(), w, product(x, x.T()), pairs, ridge)
	if err != nil {
		t.Fatal(err)
	}
	probes, _ := clouds(7, 5, d, classes)
	features, pc := m.Apply(w, product(probes, x.T())), minusMeans(probes, x)
	if e := testmat.RelativeError(product(features, features.T()), product(pc, white, weights, white, pc.T())); e > 1e-10 {
		t.Errorf("error %g", e)
	}
}

type learner func(ctx context.Context, gram mat.Matrix, labels []int) (Map, error)

func learners(w *linalg.Workspace) map[string]learner {
	return map[string]learner{
		"lda": func(ctx context.Context, gram mat.Matrix, labels []int) (Map, error) {
			m, _, err := FitLDA(ctx, w, gram, labels, LDAOptions{Ridge: defaultRidge})
			return m, err
		},
		"pls": func(ctx context.Context, gram mat.Matrix, labels []int) (Map, error) {
			m, _, err := FitPLS(ctx, w, gram, labels, PLSOptions{})
			return m, err
		},
		"pairs": func(ctx context.Context, gram mat.Matrix, labels []int) (Map, error) {
			return FitPairLDA(ctx, w, gram, chain(labels, 3), 0)
		},
	}
}

func TestScaleChangesNothing(t *testing.T) {
	w := workspace(t)
	x, labels := clouds(8, 24, 30, 3)
	for name, fit := range learners(w) {
		var want *mat.Dense
		for _, scale := range []float64{1, 1e-28, 1e28} {
			gram := product(x, x.T())
			gram.Scale(scale, gram)
			m, err := fit(t.Context(), gram, labels)
			if err != nil {
				t.Fatal(name, scale, err)
			}
			out := m.Apply(w, gram)
			got := product(out, out.T())
			got.Scale(1/mat.Trace(got), got)
			if want == nil {
				want = got
			} else if e := testmat.RelativeError(got, want); e > 1e-6 {
				t.Errorf("%s at scale %g: error %g", name, scale, e)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	w := workspace(t)
	x, labels := clouds(9, 9, 4, 3)
	gram := product(x, x.T())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, fit := range learners(w) {
		for value, want := range map[float64]error{0: ErrInseparable, 0.1: ErrInseparable, math.Inf(1): errGramOverflow} {
			if _, err := fit(t.Context(), mat.NewDense(9, 9, slices.Repeat([]float64{value}, 81)), labels); !errors.Is(err, want) {
				t.Errorf("%s, all entries %g: %v", name, value, err)
			}
		}
		if _, err := fit(cancelled, gram, labels); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", name, err)
		}
		if name == "pairs" {
			continue
		}
		if _, err := fit(t.Context(), gram, make([]int, 9)); !errors.Is(err, ErrOneClass) {
			t.Errorf("%s, one class: %v", name, err)
		}
		cross := mat.NewDense(4, 2, []float64{0.1, 0.3, 0.7, 0.9, 0.1, 0.9, 0.7, 0.3})
		if _, err := fit(t.Context(), product(cross, cross.T()), []int{0, 0, 1, 1}); !errors.Is(err, ErrInseparable) {
			t.Errorf("%s, equal class means: %v", name, err)
		}
	}
	if _, err := FitPairLDA(t.Context(), w, gram, []pairing.Pair{{I: 0, J: 3, Same: true}}, 0); !errors.Is(err, errOneKind) {
		t.Errorf("one kind of pair: %v", err)
	}
}

func TestChooseRidge(t *testing.T) {
	// With about as many features as training items, interpolating the labels
	// fits the noise. With classes far apart, every ridge is as good.
	for _, noisy := range []bool{true, false} {
		rng := testmat.Rand(10)
		x, labels := testmat.Dense(rng, 150, 118), make([]int, 150)
		for i := range labels {
			labels[i] = i % 2
			x.RawRowView(i)[0] += float64(labels[i]) * map[bool]float64{true: 4, false: 400}[noisy]
		}
		_, ridge, err := FitLDA(t.Context(), workspace(t), product(x, x.T()), labels, LDAOptions{})
		if err != nil || (ridge > defaultRidge) != noisy {
			t.Errorf("noisy = %v: ridge %g, %v", noisy, ridge, err)
		}
	}
}

func TestTuningFolds(t *testing.T) {
	for n, want := range map[int]int{40: 5, 1000: 3, 3000: 1} {
		if got := len(tuningFolds(make([]int, n), 0)); got != want {
			t.Errorf("%d items: %d folds, want %d", n, got, want)
		}
	}
}

func TestRidgeMatchesRefitting(t *testing.T) {
	const n, d = 18, 6
	x, labels := clouds(4, n, d, 3)
	// refit returns the scores of item i after a ridge regression on the others, or on all.
	refit := func(i int, ridge float64, without bool) []float64 {
		rows := slices.DeleteFunc(partition.Range(0, n), func(j int) bool { return without && j == i })
		train, y := mats.Rows(x, rows), oneHot(partition.Pick(labels, rows), 3)
		z := minusMeans(train, train)
		normal := product(z.T(), z)
		mats.AddDiagonal(kernels.ViewOf(normal), ridge*math.Pow(mat.Norm(minusMeans(x, x), 2), 2)/n)
		var weights mat.Dense
		if err := weights.Solve(normal, product(z.T(), y)); err != nil {
			t.Fatal(err)
		}
		scores := product(minusMeans(mats.Rows(x, []int{i}), train), &weights).RawRowView(0)
		for c := range scores {
			scores[c] += stat.Mean(mat.Col(nil, c, y), nil)
		}
		return scores
	}
	best, least := 0.0, math.Inf(1)
	for step := range 9 {
		ridge, sum := math.Pow(10, float64(step)/2-3), 0.0
		for i := range n {
			sum += math.Pow(floats.Distance(refit(i, ridge, true), oneHot(labels, 3).RawRowView(i), 2), 2)
		}
		if sum < least {
			best, least = ridge, sum
		}
	}
	w, gram := workspace(t), product(x, x.T())
	m, lambda, err := FitRidge(t.Context(), w, gram, labels)
	if err != nil || lambda != best || !floats.EqualApprox(m.Apply(w, gram).RawRowView(5), refit(5, best, false), 1e-9) {
		t.Errorf("λ is %v, want %v: %v", lambda, best, err)
	}
}
