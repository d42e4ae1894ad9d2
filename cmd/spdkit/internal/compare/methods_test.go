package compare

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// The generated data has three classes that are easy to tell apart. Item i is of
// class i mod 3.
const items = 18

func cyclicLabels() []int {
	labels := partition.Range(0, items)
	for i := range labels {
		labels[i] %= 3
	}
	return labels
}

// easySets returns sets of least to most images, each class near an affine subspace
// of its own.
func easySets(features, least, most int, scale float64) setList {
	rng, sets := testmat.Rand(1), make(setList, items)
	rank := max(1, min(10, features/3))
	classes := testmat.Dense(rng, 3*rank, features)
	for i := range sets {
		n := least + rng.IntN(most-least+1)
		weights := testmat.Dense(rng, n, rank)
		weights.SetCol(0, slices.Repeat([]float64{6}, n))
		var signal mat.Dense
		signal.Mul(weights, classes.Slice(i%3*rank, (i%3+1)*rank, 0, features))
		x := testmat.Dense(rng, n, features)
		x.Apply(func(r, c int, noise float64) float64 { return scale * (signal.At(r, c) + 0.1*noise) }, x)
		sets[i] = x
	}
	return sets
}

// easyMatrices returns SPD matrices scattered about one for each class.
func easyMatrices(t *testing.T, order int, scale float64) *linalg.Batch {
	rng, matrices := testmat.Rand(2), make([]*mat.SymDense, items)
	centres := []*mat.SymDense{testmat.SPD(rng, order), testmat.SPD(rng, order), testmat.SPD(rng, order)}
	for i := range matrices {
		m := testmat.SPD(rng, order)
		m.ScaleSym(0.05, m)
		m.AddSym(m, centres[i%3])
		m.ScaleSym(scale, m)
		matrices[i] = m
	}
	return must(linalg.BatchOf(matrices...))(t)
}

func applying(d *method.Data, pairs bool) []method.Method {
	return slices.DeleteFunc(Methods(), func(m method.Method) bool { return m.Check(d.Kind(), pairs) != nil })
}

func TestEasyDataOfEveryShape(t *testing.T) {
	for _, c := range []struct {
		name    string
		data    *method.Data
		gallery int
	}{
		{"unequal sets", &method.Data{Items: pipeline.Items{Sets: easySets(36, 4, 12, 1)}}, 9},
		{"more images than pixels", &method.Data{Items: pipeline.Items{Sets: easySets(12, 20, 40, 1)}}, 9},
		{"more pixels than images in all", &method.Data{Items: pipeline.Items{Sets: easySets(60, 4, 6, 1)}}, 6},
		{"large values", &method.Data{Items: pipeline.Items{Sets: easySets(36, 4, 12, 100)}}, 9},
		{"some classes of one item", &method.Data{Items: pipeline.Items{Sets: easySets(36, 8, 12, 1)}}, 4},
		{"all classes of one item", &method.Data{Items: pipeline.Items{Sets: easySets(36, 8, 12, 1)}}, 3},
		{"tiny matrices", &method.Data{Items: pipeline.Items{SPD: easyMatrices(t, 6, 1e-30)}}, 9},
		{"huge matrices", &method.Data{Items: pipeline.Items{SPD: easyMatrices(t, 6, 1e30)}}, 9},
		{"more matrices than dimensions", &method.Data{Items: pipeline.Items{SPD: easyMatrices(t, 3, 1)}}, 12},
	} {
		for _, m := range applying(c.data, false) {
			t.Run(c.name+"/"+m.Name, func(t *testing.T) {
				if right, total := identify(t, m, c.data, cyclicLabels(), partition.Range(0, c.gallery)); 5*right < 4*total {
					t.Errorf("%d right out of %d", right, total)
				}
			})
		}
	}
}

// scores trains m on the pairs among the first half of the items, and scores those
// among the second.
func scores(t *testing.T, m method.Method, d *method.Data) (same, different []float64) {
	pairs := pairing.All(cyclicLabels()[:items/2])
	training := &method.Training{Data: d}
	training.SetPairs(append(slices.Clone(pairs), pair{I: 2, J: 2, Same: true})) // which teaches nothing
	verify := must(m.TrainPairs(t.Context(), training))(t)
	if training.Report.Warnings != nil {
		t.Errorf("%s: %v", m.Name, training.Report.Warnings)
	}
	unseen := make([]pair, len(pairs))
	for i, p := range pairs {
		unseen[i] = pair{I: p.I + items/2, J: p.J + items/2}
	}
	for i, score := range must(verify(t.Context(), unseen))(t) {
		if pairs[i].Same {
			same = append(same, score)
		} else {
			different = append(different, score)
		}
	}
	return same, different
}

func TestVerification(t *testing.T) {
	var names []string
	for _, d := range []*method.Data{{Items: pipeline.Items{SPD: easyMatrices(t, 6, 1)}}, {Items: pipeline.Items{Sets: easySets(36, 6, 12, 1)}}} {
		names = nil
		for _, m := range applying(d, true) {
			names = append(names, m.Name)
			if same, different := scores(t, m, d); !(slices.Max(same) < slices.Min(different)) {
				t.Errorf("%s on %s: same %.3g, different %.3g", m.Name, d.Kind().Noun(), same, different)
			}
		}
	}
	// The rows with a figure for YouTube Faces.
	if got := strings.Join(names, " "); got != "spdml-aim spdml-stein itml-lem dcc gda ahisd chisd ssdml" {
		t.Errorf("the methods that verify are %s", got)
	}
}

func TestScoresIgnoreWorkersAndOtherItems(t *testing.T) {
	sets := easySets(36, 6, 12, 1)
	one := &method.Data{Items: pipeline.Items{Sets: sets}, Options: pipeline.Options{Engine: must(kernels.NewEngine(kernels.Options{Workers: 1}))(t)}}
	many := &method.Data{Items: pipeline.Items{Sets: sets}, Options: pipeline.Options{Engine: must(kernels.NewEngine(kernels.Options{Workers: 3}))(t)}}
	more := &method.Data{Items: pipeline.Items{Sets: append(slices.Clone(sets), easySets(36, 5, 5, 9)...)}}
	for _, m := range applying(one, true) {
		_, want := scores(t, m, one)
		if _, got := scores(t, m, many); !slices.Equal(got, want) && one.Engine.Backend() != "openblas" {
			t.Errorf("%s depends on the worker count", m.Name)
		}
		_, got := scores(t, m, more)
		if e := testmat.RelativeError(mat.NewVecDense(len(got), got), mat.NewVecDense(len(want), want)); e > 1e-6 {
			t.Errorf("%s changes by %g with items that are in no pair", m.Name, e)
		}
	}
}

func TestCosinesIgnoreTheUnit(t *testing.T) {
	// Against gonum's logarithms, less the gallery's mean diagonal entry.
	w, gallery := workspace(t), partition.Range(0, 9)
	sets := &method.Data{Items: pipeline.Items{Sets: easySets(36, 4, 6, 1)}}
	for _, d := range []*method.Data{{Items: pipeline.Items{SPD: easyMatrices(t, 4, 1e-20)}}, sets} {
		x := must(w.Dense(t.Context(), must(d.Matrices(t.Context()))(t)))(t)
		logs, c := mats.Zeros(items, x.Dim()*x.Dim()), 0.0
		for i := range items {
			log := mat.DenseCopyOf(testmat.Apply(math.Log, x.At(i)))
			copy(logs.Row(i), log.RawMatrix().Data)
			if i < len(gallery) {
				c += mat.Trace(log) / float64(len(gallery)*x.Dim())
			}
		}
		for i := range items {
			mats.AddDiagonal(kernels.View(x.Dim(), x.Dim(), x.Dim(), logs.Row(i)), -c)
		}
		want := product(w, unitRows(logs), top(logs, len(gallery)).T())
		f := must(polynomialKernels(t.Context(), w, training(d, cyclicLabels(), gallery)))(t)
		if e := testmat.RelativeError(dense(w, f.against(partition.Range(0, items))), dense(w, want)); e > 1e-9 {
			t.Errorf("%s: ρ is off by %g", d.Kind().Noun(), e)
		}
	}
}

func TestSteinKernelsAreDefinite(t *testing.T) {
	// Many 2×2 matrices, far apart, make the kernel indefinite for β < ½.
	w, rng, matrices := workspace(t), testmat.Rand(8), make([]*mat.SymDense, 80)
	labels := make([]int, len(matrices))
	for i := range matrices {
		matrices[i], labels[i] = testmat.WithSpectrum(rng, []float64{math.Exp(2 * rng.NormFloat64()), math.Exp(2 * rng.NormFloat64())}), i%2
	}
	d, gallery := &method.Data{Items: pipeline.Items{SPD: must(linalg.BatchOf(matrices...))(t)}}, partition.Range(0, 60)
	f := must(steinKernels(t.Context(), w, training(d, labels, gallery)))(t)
	if !slices.Contains(f.values, 0.5) {
		t.Errorf("no β of %v was raised to ½", f.values)
	}
	for _, beta := range f.values {
		var e mat.EigenSym
		e.Factorize(denseSym(w, f.apply(beta, f.against(gallery))), false)
		if least := e.Values(nil)[0]; !(least >= -1e-12) {
			t.Errorf("β = %g gives the eigenvalue %g", beta, least)
		}
	}
	identify(t, named("rsr"), d, labels, gallery)
}

func TestSpanKeepsDistances(t *testing.T) {
	// Six points span five dimensions, so here they hold the others too.
	w := workspace(t)
	all := must(euclidean(random(testmat.Rand(9), 10, 5)).square(t.Context(), w, 10))(t)
	z := must(spanOf(w, all, []int{9, 1, 2, 3, 7, 5}))(t)(w, partition.Range(0, 10))
	got := must(euclidean(kernels.ViewOf(z)).square(t.Context(), w, 10))(t)
	if e := testmat.RelativeError(dense(w, got), dense(w, all)); e > 1e-10 {
		t.Errorf("distances are off by %g", e)
	}
}

func TestPrincipalDirections(t *testing.T) {
	w := workspace(t)
	for _, features := range []int{6, 40} {
		sets := easySets(features, 2, 7, 1)
		var two, all mat.Dense
		two.Stack(sets[0], sets[4])
		all.Stack(&two, sets[5])
		var want, got mat.SymDense
		stat.CovarianceMatrix(&want, &all, nil)
		s := must(principalDirections(t.Context(), w, &method.Data{Items: pipeline.Items{Sets: sets}}, []int{0, 4, 5}))(t)
		got.ReuseAsSym(features)
		for i, e := range s.energy {
			got.SymRankOne(&got, e/float64(all.RawMatrix().Rows-1), mat.NewVecDense(features, s.basis.Row(i)))
		}
		if e := testmat.RelativeError(&got, &want); e > 1e-10 {
			t.Errorf("%d features: the covariance is off by %g", features, e)
		}
	}
}

func TestNeighbourPairs(t *testing.T) {
	w, labels := workspace(t), []int{0, 0, 0, 1, 1}
	distances := must(euclidean(kernels.View(5, 1, 1, []float64{0, 1, 3, 4, 9})).square(t.Context(), w, 5))(t)
	var got [][2]int
	for _, p := range neighbourPairs(distances, labels, 1, 1) {
		if got = append(got, [2]int{p.I, p.J}); p.Same != (labels[p.I] == labels[p.J]) {
			t.Errorf("%v is of the wrong kind", p)
		}
	}
	if want := [][2]int{{0, 1}, {0, 3}, {1, 2}, {1, 3}, {2, 3}, {2, 4}, {3, 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// run trains m on half of the items and labels the rest.
func run(ctx context.Context, m method.Method, d *method.Data) ([]int, error) {
	classify, err := m.Train(ctx, training(d, cyclicLabels(), partition.Range(0, items/2)))
	if err != nil {
		return nil, err
	}
	return labelsOf(classify(ctx, partition.Range(0, items)[items/2:]))
}

func TestDegenerateDataGivesLabelsOrAReason(t *testing.T) {
	set, blank := easySets(12, 5, 5, 1)[0], easySets(12, 5, 5, 1)
	blank[1].Zero()
	blank[11].Zero()
	for name, d := range map[string]*method.Data{
		"one image a set": {Items: pipeline.Items{Sets: easySets(12, 1, 1, 1)}},
		"one pixel":       {Items: pipeline.Items{Sets: easySets(1, 5, 5, 1)}},
		"equal sets":      {Items: pipeline.Items{Sets: slices.Repeat(setList{set}, items)}},
		"blank sets":      {Items: pipeline.Items{Sets: blank}},
		"all blank":       {Items: pipeline.Items{Sets: easySets(12, 5, 5, 0)}},
		"vast values":     {Items: pipeline.Items{Sets: easySets(12, 5, 5, 1e200)}},
		"huge values":     {Items: pipeline.Items{Sets: easySets(12, 5, 5, 1e100)}},
		"minute values":   {Items: pipeline.Items{Sets: easySets(12, 5, 5, 1e-200)}},
		"1×1 matrices":    {Items: pipeline.Items{SPD: easyMatrices(t, 1, 1)}},
		"identities":      {Items: pipeline.Items{SPD: must(linalg.BatchOf(slices.Repeat([]mat.Matrix{mat.NewDiagDense(2, []float64{1, 1})}, items)...))(t)}},
	} {
		for _, m := range applying(d, false) {
			labels, err := run(t.Context(), m, d)
			if errors.Is(err, linalg.ErrNoConvergence) || errors.Is(err, linalg.ErrNotFinite) || err == nil && len(labels) != items/2 {
				t.Errorf("%s, %s: %v, %v", name, m.Name, labels, err)
			}
		}
	}
}

func TestIndefiniteMatrixIsNamed(t *testing.T) {
	x := easyMatrices(t, 6, 1)
	x.At(13).SetSym(5, 5, -1)
	d := &method.Data{Items: pipeline.Items{SPD: x}}
	for _, m := range applying(d, false) {
		_, err := run(t.Context(), m, d)
		if e, ok := errors.AsType[*linalg.MatrixError](err); !ok || e.Index != 13 || !errors.Is(err, linalg.ErrNotPositiveDefinite) {
			t.Errorf("%s: %v", m.Name, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, m := range Methods() {
		if _, err := run(ctx, m, &method.Data{Items: pipeline.Items{Sets: easySets(12, 5, 5, 1)}}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", m.Name, err)
		}
	}
}

func TestRepeatedGalleryItem(t *testing.T) {
	// It makes every kernel singular, which is not indefinite.
	sets := easySets(36, 8, 12, 1)
	sets[3] = sets[0]
	d := &method.Data{Items: pipeline.Items{Sets: sets}}
	gallery := training(d, cyclicLabels(), partition.Range(0, 9))
	want := must(radialKernels(t.Context(), gallery, spd.Stein))(t).values
	if got := must(steinKernels(t.Context(), workspace(t), gallery))(t).values; !slices.Equal(got, want) {
		t.Errorf("β = %v, want %v", got, want)
	}
	for _, m := range Methods() {
		if right, total := identify(t, m, d, cyclicLabels(), gallery.Items); 5*right < 4*total {
			t.Errorf("%s: %d right out of %d", m.Name, right, total)
		}
	}
}
