package classify

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

type fitFunc func(ctx context.Context, x linalg.Collection, labels []int, e *kernels.Engine) (Classifier, error)

func with[C Classifier, O any](fit func(context.Context, linalg.Collection, []int, O) (C, error), opts func(e *kernels.Engine) O) fitFunc {
	return func(ctx context.Context, x linalg.Collection, labels []int, e *kernels.Engine) (Classifier, error) {
		return fit(ctx, x, labels, opts(e))
	}
}

var fits = map[string]fitFunc{
	"knn":           with(FitKNN, func(e *kernels.Engine) KNNOptions { return KNNOptions{Engine: e, Neighbors: 3} }),
	"knn-logeuclid": with(FitKNN, func(e *kernels.Engine) KNNOptions { return KNNOptions{Engine: e, Metric: spd.LogEuclid} }),
	"mdm":           with(FitMDM, func(e *kernels.Engine) MDMOptions { return MDMOptions{Engine: e} }),
	"mdm-logeuclid": with(FitMDM, func(e *kernels.Engine) MDMOptions { return MDMOptions{Engine: e, Metric: spd.LogEuclid} }),
	"tangent-lr":    with(FitTangentLR, func(e *kernels.Engine) TangentLROptions { return TangentLROptions{Engine: e} }),
	"cdl-lda":       with(FitCDLLDA, func(e *kernels.Engine) CDLLDAOptions { return CDLLDAOptions{Engine: e} }),
	"cdl-pls":       with(FitCDLPLS, func(e *kernels.Engine) CDLPLSOptions { return CDLPLSOptions{Engine: e} }),
}

func eachFit(t *testing.T, test func(t *testing.T, fit fitFunc)) {
	for name, fit := range fits {
		t.Run(name, func(t *testing.T) { test(t, fit) })
	}
}

// must panics on an error, which fails the test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// sample returns n matrices of order 12 in both forms, times scale. Those of the
// classes 40, 3 and 17 are large along the first, second and third axis.
func sample(seed uint64, n int, scale float64) (linalg.LowRanks, *linalg.Batch, []int) {
	rng, w := testmat.Rand(seed), must(linalg.NewWorkspace(nil))
	low, labels := make(linalg.LowRanks, n), make([]int, n)
	for i := range low {
		vectors := testmat.Dense(rng, 2, 12)
		vectors.Scale(0.3, vectors)
		vectors.Set(0, i%3, 5)
		low[i] = must(w.Compress(scale, []float64{scale, scale}, vectors))
		labels[i] = []int{40, 3, 17}[i%3]
	}
	return low, must(w.Dense(context.Background(), low)), labels
}

func scalars(values ...float64) *linalg.Batch {
	return must(linalg.NewBatch(len(values), 1, values))
}

func scoresOf(t *testing.T, c Classifier, x linalg.Collection) *mat.Dense {
	var scores mat.Dense
	must(c.Scores(t.Context(), &scores, x))
	return &scores
}

func TestEitherFormAndAnyScale(t *testing.T) {
	eachFit(t, func(t *testing.T, fit fitFunc) {
		var want *mat.Dense
		for _, scale := range []float64{1, 1e-14, 1e14} {
			low, dense, labels := sample(1, 14, scale)
			lowProbes, denseProbes, truth := sample(2, 9, scale)
			for _, x := range []linalg.Collection{dense, low} {
				c := must(fit(t.Context(), x, labels, nil))
				if !slices.Equal(c.Classes(), []int{3, 17, 40}) || c.Dim() != 12 {
					t.Fatalf("classes %v, order %d", c.Classes(), c.Dim())
				}
				for _, probes := range []linalg.Collection{denseProbes, lowProbes} {
					got, scores := must(c.Predict(t.Context(), probes)), scoresOf(t, c, probes)
					if want == nil {
						want = scores
					}
					if e := testmat.RelativeError(scores, want); e > 1e-6 || !slices.Equal(got, truth) {
						t.Errorf("%T then %T at scale %g: scores off by %g, labels %v", x, probes, scale, e, got)
					}
					for i, label := range got {
						if c.Classes()[floats.MaxIdx(scores.RawRowView(i))] != label {
							t.Errorf("probe %d: label %d, scores %v", i, label, scores.RawRowView(i))
						}
					}
				}
			}
		}
	})
}

func TestIndependentOfInputsWorkersAndCallers(t *testing.T) {
	eachFit(t, func(t *testing.T, fit fitFunc) {
		_, probes, _ := sample(4, 9, 1)
		var want *mat.Dense
		for _, workers := range []int{1, 3} {
			_, x, labels := sample(3, 20, 1)
			before := slices.Clone(x.Data())
			c := must(fit(t.Context(), x, labels, must(kernels.NewEngine(kernels.Options{Workers: workers}))))
			if !slices.Equal(before, x.Data()) {
				t.Error("the input was modified")
			}
			if want == nil {
				want = scoresOf(t, c, probes)
			}
			clear(x.Data())
			clear(labels)
			clear(c.Classes())
			var wg sync.WaitGroup
			for range 3 {
				wg.Go(func() {
					if !mat.Equal(scoresOf(t, c, probes), want) || c.Classes()[0] != 3 {
						t.Errorf("%d workers: the scores changed", workers)
					}
				})
			}
			wg.Wait()
		}
	})
}

func TestSmallestProblems(t *testing.T) {
	eachFit(t, func(t *testing.T, fit fitFunc) {
		c := must(fit(t.Context(), scalars(1, 20, 400), []int{5, 0, 9}, nil))
		if got := must(c.Predict(t.Context(), scalars(0.9, 500))); !slices.Equal(got, []int{5, 9}) {
			t.Errorf("got %v", got)
		}
		if got := must(c.Predict(t.Context(), linalg.LowRanks{})); len(got) != 0 {
			t.Errorf("no matrices gave %v", got)
		}
	})
}

func TestNegativeLabels(t *testing.T) {
	eachFit(t, func(t *testing.T, fit fitFunc) {
		_, x, labels := sample(5, 9, 1)
		want := must(must(fit(t.Context(), x, labels, nil)).Predict(t.Context(), x))
		for i := range labels {
			labels[i] -= 1000
			want[i] -= 1000
		}
		if got := must(must(fit(t.Context(), x, labels, nil)).Predict(t.Context(), x)); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBadInput(t *testing.T) {
	eachFit(t, func(t *testing.T, fit fitFunc) {
		_, x, labels := sample(5, 9, 1)
		c := must(fit(t.Context(), x, labels, nil))
		for _, bad := range []struct {
			labels []int
			want   error
		}{
			{labels[1:], ErrLabels},
			{nil, ErrLabels},
			{slices.Repeat([]int{4}, 9), ErrOneClass},
		} {
			if _, err := fit(t.Context(), x, bad.labels, nil); !errors.Is(err, bad.want) {
				t.Errorf("labels %v: %v", bad.labels, err)
			}
		}
		for _, none := range []linalg.Collection{nil, (*linalg.Batch)(nil), linalg.LowRanks{}} {
			if _, err := fit(t.Context(), none, nil, nil); !errors.Is(err, ErrOneClass) {
				t.Errorf("fitting to an empty %T: %v", none, err)
			}
			if got, err := c.Predict(t.Context(), none); len(got) != 0 || err != nil {
				t.Errorf("predicting an empty %T: %v, %v", none, got, err)
			}
		}
		if _, err := c.Predict(t.Context(), scalars(1)); !errors.Is(err, ErrDim) {
			t.Errorf("wrong order: %v", err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := fit(ctx, x, labels, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled fit: %v", err)
		}
		if _, err := c.Predict(ctx, x); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled prediction: %v", err)
		}

		for value, want := range map[float64]error{-1: linalg.ErrNotPositiveDefinite, math.NaN(): linalg.ErrNotFinite} {
			x.At(7).SetSym(4, 4, value)
			_, fitErr := fit(t.Context(), x, labels, nil)
			_, predictErr := c.Predict(t.Context(), x)
			for _, err := range []error{fitErr, predictErr} {
				if m, ok := errors.AsType[*linalg.MatrixError](err); !ok || m.Index != 7 || !errors.Is(err, want) {
					t.Errorf("%g in matrix 7: %v", value, err)
				}
			}
		}
	})
}

func TestBadOptions(t *testing.T) {
	ctx := t.Context()
	_, x, y := sample(6, 6, 1)
	second := func(_ any, err error) error { return err }
	for i, err := range []error{
		second(FitKNN(ctx, x, y, KNNOptions{Neighbors: 7})),
		second(FitKNN(ctx, x, y, KNNOptions{Neighbors: -1})),
		second(FitKNN(ctx, x, y, KNNOptions{Metric: 99})),
		second(FitMDM(ctx, x, y, MDMOptions{Metric: spd.Thompson})),
		second(FitTangentLR(ctx, x, y, TangentLROptions{Metric: spd.Stein})),
		second(FitTangentLR(ctx, x, y, TangentLROptions{C: -1})),
		second(FitTangentLR(ctx, x, y, TangentLROptions{C: math.NaN()})),
		second(FitCDLLDA(ctx, x, y, CDLLDAOptions{Ridge: math.NaN()})),
		second(FitCDLPLS(ctx, x, y, CDLPLSOptions{Components: -1})),
		second(FitKMeans(ctx, x, 0, KMeansOptions{})),
		second(FitKMeans(ctx, x, 7, KMeansOptions{})),
		second(FitKMeans(ctx, x, 2, KMeansOptions{Starts: -1})),
	} {
		if !errors.Is(err, spd.ErrOption) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestBlocks(t *testing.T) {
	_, x, labels := sample(7, 11, 1)
	c := must(FitMDM(t.Context(), x, labels, MDMOptions{}))
	var scores mat.Dense
	got := must(c.scoreBlocks(t.Context(), &scores, x, 4))
	if !slices.Equal(got, labels) || !mat.EqualApprox(&scores, scoresOf(t, c, x), 1e-12) {
		t.Errorf("labels %v, scores %v", got, scores)
	}
	x.At(9).SetSym(0, 0, -1)
	_, err := c.scoreBlocks(t.Context(), &scores, x, 4)
	if m, ok := errors.AsType[*linalg.MatrixError](err); !ok || m.Index != 9 {
		t.Errorf("bad matrix 9: %v", err)
	}
}

func TestMDMProbability(t *testing.T) {
	c := must(FitMDM(t.Context(), scalars(math.E, math.Exp(-2)), []int{0, 1}, MDMOptions{}))
	if p := scoresOf(t, c, scalars(1)).RawRowView(0); !(math.Abs(p[0]-0.952574) <= 5e-7) || !(math.Abs(p[0]+p[1]-1) <= 1e-15) {
		t.Errorf("distances 1 and 2 give %v", p)
	}
	if p := scoresOf(t, c, scalars(1e-200)).RawRowView(0); !slices.Equal(p, []float64{0, 1}) {
		t.Errorf("a distant matrix gives %v", p)
	}
}

func TestMDMDecidesWhenProbabilitiesRoundToATie(t *testing.T) {
	c := must(FitMDM(t.Context(), scalars(1e-12, 5e-12), []int{0, 1}, MDMOptions{Metric: spd.Euclid}))
	if got := must(c.Predict(t.Context(), scalars(4e-12, 2e-12))); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestKNNMeasuresFromTheProbe(t *testing.T) {
	// KL(2, 1) = 0.153 and KL(2, 4) = 0.097; the other way round they swap.
	c := must(FitKNN(t.Context(), scalars(1, 4), []int{0, 1}, KNNOptions{Metric: spd.KL}))
	if got := must(c.Predict(t.Context(), scalars(2))); got[0] != 1 {
		t.Errorf("got %v", got)
	}
}

func TestCDLOnLogarithms(t *testing.T) {
	ctx := t.Context()
	_, x, labels := sample(9, 12, 0.5)
	logs := linalg.MakeBatch(x.Len(), x.Dim())
	for i := range x.Len() {
		logs.At(i).CopySym(testmat.Apply(math.Log, x.At(i)))
	}
	for _, c := range [][2]Classifier{
		{must(FitCDLLDA(ctx, x, labels, CDLLDAOptions{})), must(FitCDLLDA(ctx, logs, labels, CDLLDAOptions{Logs: true}))},
		{must(FitCDLPLS(ctx, x, labels, CDLPLSOptions{})), must(FitCDLPLS(ctx, logs, labels, CDLPLSOptions{Logs: true}))},
	} {
		if e := testmat.RelativeError(scoresOf(t, c[1], logs), scoresOf(t, c[0], x)); e > 1e-7 {
			t.Errorf("%T: error %g", c[0], e)
		}
	}
	if _, err := FitCDLPLS(ctx, scalars(3, 3, 3), []int{0, 1, 1}, CDLPLSOptions{}); !errors.Is(err, ErrInseparable) {
		t.Errorf("equal matrices: %v", err)
	}
}

func TestKMeans(t *testing.T) {
	low, dense, _ := sample(10, 18, 1e-12)
	for _, metric := range []spd.Metric{spd.Riemann, spd.LogEuclid, spd.Euclid} {
		for _, x := range []linalg.Collection{low, dense} {
			done := 0
			c := must(FitKMeans(t.Context(), x, 3, KMeansOptions{Metric: metric, Starts: 4, Progress: func(n, _ int) { done = n }}))
			if want := slices.Repeat([]int{0, 1, 2}, 6); !slices.Equal(c.Labels(), want) || done != 4 {
				t.Errorf("%v: clusters %v after %d starts", metric, c.Labels(), done)
			}
		}
	}
}

func TestKMeansReachesAFixedPoint(t *testing.T) {
	ctx, rng := t.Context(), testmat.Rand(11)
	x := linalg.MakeBatch(60, 3)
	for i := range x.Len() {
		x.At(i).CopySym(testmat.SPD(rng, 3))
	}
	for seed := range uint64(4) {
		c := must(FitKMeans(ctx, x, 4, KMeansOptions{Starts: 2, Seed: seed}))
		if !slices.Equal(must(c.Predict(ctx, x)), c.Labels()) {
			t.Error("a matrix is not with its nearest mean")
		}
		// At a Karcher mean the members' whitened logarithms sum to 0.
		inertia, means, pulls := 0.0, c.Means(), linalg.MakeBatch(4, 3)
		for i, cluster := range c.Labels() {
			white := testmat.Apply(func(v float64) float64 { return 1 / math.Sqrt(v) }, means.At(cluster))
			var m mat.Dense
			m.Product(white, x.At(i), white)
			log := testmat.Apply(math.Log, testmat.Sym(&m))
			floats.Add(pulls.At(cluster).RawSymmetric().Data, log.RawSymmetric().Data)
			inertia += math.Pow(mat.Norm(log, 2), 2)
		}
		if pull := floats.Norm(pulls.Data(), 2); !(pull <= 1e-7) || !(math.Abs(c.Inertia()/inertia-1) <= 1e-10) {
			t.Errorf("gradient %g; inertia %g, want %g", pull, c.Inertia(), inertia)
		}
		if again := must(FitKMeans(ctx, x, 4, KMeansOptions{Starts: 2, Seed: seed})); again.Inertia() != c.Inertia() {
			t.Error("the seed does not determine the result")
		}
	}
}

func TestKMeansLeavesNoClusterEmpty(t *testing.T) {
	for k, inertia := range map[int]float64{1: 0.75 * math.Ln2 * math.Ln2, 3: 0, 4: 0} {
		c := must(FitKMeans(t.Context(), scalars(1, 1, 2, 1), k, KMeansOptions{}))
		if slices.Max(c.Labels()) != k-1 || !(math.Abs(c.Inertia()-inertia) <= 1e-12) {
			t.Errorf("k = %d: clusters %v, inertia %g", k, c.Labels(), c.Inertia())
		}
	}
}

func TestEuclideanLearnersAtExtremeScales(t *testing.T) {
	labels := []int{0, 0, 1, 1}
	for _, unit := range []float64{1e-200, 1e160} {
		x := scalars(0, unit, 10*unit, 11*unit)
		mdm, errMDM := FitMDM(t.Context(), x, labels, MDMOptions{Metric: spd.Euclid})
		knn, errKNN := FitKNN(t.Context(), x, labels, KNNOptions{Metric: spd.Euclid})
		clusters, err := FitKMeans(t.Context(), x, 2, KMeansOptions{Metric: spd.Euclid})
		if err := errors.Join(err, errMDM, errKNN); err != nil {
			t.Fatal(err)
		}
		for _, c := range []Classifier{mdm, knn, clusters} {
			if got, err := c.Predict(t.Context(), x); err != nil || !slices.Equal(got, labels) {
				t.Errorf("%T at %g: %v, %v", c, unit, got, err)
			}
		}
	}
}

func TestMDMScoresOneMatrixWithoutAllocating(t *testing.T) {
	_, x, labels := sample(1, 12, 1)
	c, w := must(FitMDM(t.Context(), x, labels, MDMOptions{})), must(spd.NewWorkspace(nil))
	scores, probe := make([]float64, len(c.Classes())), x.At(5)
	var label int
	allocs := testing.AllocsPerRun(2, func() { label = must(c.Score(w, scores, probe)) })
	if want := scoresOf(t, c, x).RawRowView(5); !floats.EqualApprox(scores, want, 1e-9) || label != must(c.Predict(t.Context(), x))[5] || allocs > 0 {
		t.Errorf("class %d with the scores %v after %v allocations, want %v", label, scores, allocs, want)
	}
}
