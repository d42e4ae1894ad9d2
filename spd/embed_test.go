package spd

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// samples returns n samples of d correlated features around 0.5·scale.
func samples(seed uint64, n, d int, scale float64) *mat.Dense {
	x := testmat.Dense(testmat.Rand(seed), n, d)
	x.Apply(func(i, j int, v float64) float64 { return scale * (0.5 + 0.1*v + 0.2*math.Sin(float64(i*(1+j%3)))) }, x)
	return x
}

// naiveCovariance follows the published formulas entry by entry.
func naiveCovariance(x *mat.Dense, e Estimator) (cov *mat.SymDense, mean []float64) {
	rows, cols := x.Dims()
	n, d := float64(rows), float64(cols)
	for j := range cols {
		mean = append(mean, stat.Mean(mat.Col(nil, j, x), nil))
	}
	cov = &mat.SymDense{}
	stat.CovarianceMatrix(cov, x, nil)
	if e == LedoitWolf || e == OAS {
		cov.ScaleSym((n-1)/n, cov)
	}
	mu, a := cov.Trace()/d, 0.0
	var spread, noise, norm float64
	for i := range cols {
		for j := range cols {
			s := cov.At(i, j)
			norm += s * s
			for p := range rows {
				noise += math.Pow((x.At(p, i)-mean[i])*(x.At(p, j)-mean[j])-s, 2) / (n * n)
			}
			if i == j {
				s -= mu
			}
			spread += s * s
		}
	}
	switch e {
	case Shrinkage:
		a = 0.1
	case LedoitWolf:
		a = min(1, noise/spread)
	case OAS:
		a = min(1, (norm+mu*mu*d*d)/((n+1)*spread))
	}
	ridge := a * mu
	if e == Ridge {
		ridge = 1e-3 * cov.Trace()
	}
	cov.ScaleSym(1-a, cov)
	for i := range cols {
		cov.SetSym(i, i, cov.At(i, i)+ridge)
	}
	return cov, mean
}

func naiveEmbedding(x *mat.Dense, opts EmbedOptions) *mat.SymDense {
	s, mean := naiveCovariance(x, opts.Estimator)
	if d := len(mean); !opts.Plain {
		logDet, _ := mat.LogDet(s)
		s = s.GrowSym(1).(*mat.SymDense)
		s.SymRankOne(s, 1, mat.NewVecDense(d+1, append(mean, 1)))
		s.ScaleSym(math.Exp(-logDet/float64(d+1)), s)
	}
	if opts.Log {
		return testmat.Apply(math.Log, s)
	}
	return s
}

func TestEmbedMatchesFormulas(t *testing.T) {
	few := []*mat.Dense{samples(1, 9, 37, 1), samples(2, 3, 37, 1), samples(3, 20, 37, 1)}
	many := []*mat.Dense{samples(4, 30, 5, 1), samples(5, 7, 5, 1)}
	for e := Ridge; e <= OAS; e++ {
		for flags := range 4 {
			for form, sets := range [][]*mat.Dense{many, few} {
				if e == Sample && form == 1 {
					continue
				}
				opts := EmbedOptions{Estimator: e, Plain: flags&1 != 0, Log: flags&2 != 0}
				for i, x := range sets {
					want := naiveEmbedding(x, opts)
					for _, opts.Engine = range engines(t) {
						c := must(Embed(ctx, SetsOf(sets...), opts))
						if _, low := c.(linalg.LowRanks); low != (form == 1) {
							t.Fatalf("%+v: the form is %T", opts, c)
						}
						near(t, e.String(), dense(c).At(i), want, 1e-11)
					}
				}
			}
		}
	}
}

// The inverse of the Gaussian embedding has the closed form
// [S⁻¹, −S⁻¹m; ·, 1 + mᵀS⁻¹m]/c, whose corner shows the least eigenvalue, and the
// determinant, which is 1, shows the rest.
func TestEmbedFarFromUnitScale(t *testing.T) {
	for _, shape := range [][2]int{{12, 60}, {41, 100}, {50, 20}} {
		for _, scale := range []float64{1e-4, 1e-2, 255, 1000} {
			x, d := samples(6, shape[0], shape[1], scale), shape[1]
			s, mean := naiveCovariance(x, Ridge)
			m, solved := mat.NewVecDense(d, mean), &mat.VecDense{}
			check(t, solved.SolveVec(s, m))
			logDet, _ := mat.LogDet(s)
			want := (1 + mat.Dot(m, solved)) * math.Exp(logDet/float64(d+1))

			log := dense(must(Embed(ctx, SetsOf(x), EmbedOptions{Log: true}))).At(0)
			got := testmat.Apply(func(v float64) float64 { return math.Exp(-v) }, log).At(d, d)
			if !(math.Abs(got/want-1) <= 1e-9) || !(math.Abs(log.Trace()) <= 1e-9) {
				t.Errorf("%v at scale %g: corner off by %.2g, trace %.2g", shape, scale, got/want-1, log.Trace())
			}
		}
	}
}

func TestPlainEmbeddingCommutesWithScaling(t *testing.T) {
	for e := Ridge; e <= OAS; e++ {
		for _, shape := range [][2]int{{8, 40}, {30, 4}} {
			if e == Sample && shape[0] < shape[1] {
				continue
			}
			embed := func(scale float64) *mat.SymDense {
				x := samples(7, shape[0], shape[1], scale)
				s := dense(must(Embed(ctx, SetsOf(x), EmbedOptions{Estimator: e, Plain: true}))).At(0)
				s.ScaleSym(1/(scale*scale), s)
				return s
			}
			for _, scale := range []float64{1e-100, 1e-14, 1e14, 1e100} {
				near(t, e.String(), embed(scale), embed(1), 1e-13)
			}
		}
	}
}

func TestEmbedNamesTheBadSet(t *testing.T) {
	for _, d := range []int{3, 40} {
		with := func(v float64) *mat.Dense {
			x := samples(1, 5, d, 1)
			x.Set(4, 2, v)
			return x
		}
		same, offset := mat.NewDense(7, d, nil), samples(1, 5, d, 1)
		offset.Apply(func(_, _ int, v float64) float64 { return v + 1e10 }, offset)
		same.Apply(func(_, j int, _ float64) float64 { return 0.1 * float64(j+1) }, same)
		for _, c := range []struct {
			set  *mat.Dense
			want error
			text string
		}{
			{with(math.NaN()), linalg.ErrNotFinite, "feature 2 of sample 4"},
			{with(math.Inf(-1)), linalg.ErrNotFinite, "-Inf"},
			{with(1e200), linalg.ErrOverflow, "rescale"},
			{samples(1, 5, d, 1e-200), linalg.ErrOverflow, "rescale"},
			{offset, linalg.ErrNotPositiveDefinite, "rescale"},
			{samples(1, 1, d, 1), ErrTooFewSamples, "at least 2"},
			{&mat.Dense{}, ErrTooFewSamples, "it has 0"},
			{same, ErrNoVariance, "identical"},
			{samples(1, 5, d+1, 1), ErrFeatures, "the first set has"},
		} {
			for _, log := range []bool{false, true} {
				_, err := Embed(ctx, SetsOf(with(1), c.set, with(2)), EmbedOptions{Log: log})
				refused(t, c.text, err, c.want, 1)
				if err != nil && (!strings.HasPrefix(err.Error(), "set 1 ") || !strings.Contains(err.Error(), c.text)) {
					t.Errorf("%q should name set 1 and say %q", err, c.text)
				}
			}
		}
		for _, plain := range []bool{false, true} {
			// Ledoit and Wolf's rule does not shrink two samples at all.
			for _, opts := range []EmbedOptions{{Estimator: Sample}, {Estimator: LedoitWolf}, {Amount: 1e-18}} {
				opts.Plain, opts.Log = plain, plain
				_, err := Embed(ctx, SetsOf(samples(1, 2, d, 1)), opts)
				refused(t, opts.Estimator.String(), err, linalg.ErrNotPositiveDefinite, 0)
			}
		}
	}
}

func TestEmbedOptions(t *testing.T) {
	sets := SetsOf(samples(1, 5, 3, 1))
	for _, opts := range []EmbedOptions{
		{Amount: -1}, {Amount: math.NaN()}, {Amount: math.Inf(1)}, {Estimator: 9},
		{Estimator: Shrinkage, Amount: 1.5}, {Estimator: OAS, Amount: 0.1},
	} {
		if _, err := Embed(ctx, sets, opts); !errors.Is(err, ErrOption) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
	if _, err := Embed(ctx, SetsOf[*mat.Dense](), EmbedOptions{}); err != ErrEmpty {
		t.Errorf("no sets: %v", err)
	}
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := Embed(ended, sets, EmbedOptions{}); err != context.Canceled {
		t.Errorf("cancelled: %v", err)
	}
	for _, d := range []int{3, 40} {
		last, x := 0, samples(1, 5, d, 1)
		must(Embed(ctx, SetsOf(x, x, x), EmbedOptions{
			Engine: must(kernels.NewEngine(kernels.Options{Workers: 3})),
			Progress: func(done, total int) {
				if done < last || total != 3 {
					t.Errorf("progress %d of %d after %d", done, total, last)
				}
				last = done
			},
		}))
		if last != 3 {
			t.Errorf("progress ended at %d", last)
		}
	}
}

func TestEmpiricalDividesByTheCount(t *testing.T) {
	x := samples(1, 20, 5, 1)
	var want mat.SymDense
	stat.CovarianceMatrix(&want, x, nil)
	want.ScaleSym(19.0/20, &want)
	got, err := Embed(t.Context(), SetsOf(x), EmbedOptions{Estimator: Empirical, Plain: true})
	check(t, err)
	near(t, "covariance", got.(*linalg.Batch).At(0), &want, 1e-13)
}
