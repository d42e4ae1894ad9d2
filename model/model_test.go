package model_test

import (
	"bytes"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// sample returns nine items whose class is the feature that stands out.
func sample(t testing.TB, kind model.Kind, seed uint64) (model.Data, []int) {
	rng := rand.New(rand.NewPCG(seed, 0))
	rows, cols := 3, 48 // These embed in the low-rank form.
	if kind != model.Sets {
		rows, cols = 40, 4
	}
	var sets []*mat.Dense
	var labels []int
	vectors := mat.NewDense(9, cols, nil)
	for i := range 9 {
		set := mat.NewDense(rows, cols, nil)
		set.Apply(func(r, c int, _ float64) float64 {
			v := 0.2 * rng.NormFloat64()
			if c == i%3 {
				v += float64(2 + 2*(r%2))
			}
			return v
		}, set)
		sets, labels = append(sets, set), append(labels, 10*(i%3)-10)
		vectors.SetRow(i, set.RawRowView(0))
	}
	switch kind {
	case model.Sets:
		return model.Data{Sets: spd.SetsOf(sets...)}, labels
	case model.Vectors:
		return model.Data{Vectors: vectors}, labels
	}
	x, err := spd.Embed(t.Context(), spd.SetsOf(sets...), spd.EmbedOptions{Plain: true})
	must(t, err)
	return model.Data{SPD: x}, labels
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fit(t testing.TB, name string, kind model.Kind, fromPairs bool) *model.Model {
	data, labels := sample(t, kind, 1)
	opts := model.Options{Method: name, Eta: 1, Zeta: 0.2, Rank: 3}
	if !fromPairs {
		m, err := model.Fit(t.Context(), data, labels, opts)
		must(t, err)
		return m
	}
	var pairs []model.Pair
	for i := range labels {
		for j := range i {
			pairs = append(pairs, model.Pair{I: i, J: j, Same: labels[i] == labels[j]})
		}
	}
	m, err := model.FitPairs(t.Context(), data, pairs, labels, opts)
	must(t, err)
	return m
}

func read(t testing.TB, file []byte) (*model.Model, error) {
	return model.Read(t.Context(), bytes.NewReader(file), int64(len(file)), model.LoadOptions{})
}

// outputs are a model's answers on fixed probes.
type outputs struct {
	Labels            []int
	Scores, Distances []float64
}

func outputsOf(t testing.TB, m *model.Model) outputs {
	probes, _ := sample(t, m.Kind(), 2)
	p, err := m.Predict(t.Context(), probes)
	must(t, err)
	var d mat.Dense
	must(t, m.Distances(t.Context(), &d, probes, model.Data{}))
	return outputs{p.Labels, p.Scores.RawMatrix().Data, d.RawRowView(0)}
}

func (a outputs) matches(b outputs) bool {
	near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-9*(1+math.Abs(y)) }
	return slices.Equal(a.Labels, b.Labels) && slices.EqualFunc(a.Scores, b.Scores, near) && slices.EqualFunc(a.Distances, b.Distances, near)
}

func TestEveryMethodLearnsAndSurvivesSaving(t *testing.T) {
	for i, name := range model.Methods() {
		kinds := []model.Kind{model.Sets, model.SPD}
		if i >= len(model.Methods())-4 {
			kinds = []model.Kind{model.Vectors}
		}
		for _, kind := range kinds {
			for _, fromPairs := range []bool{false, true} {
				if fromPairs && (name == "mdm" || name == "tangent-lr" || strings.HasSuffix(name, "pls") || strings.HasSuffix(name, "ridge")) {
					continue
				}
				t.Run(name+"/"+string(kind), func(t *testing.T) {
					m := fit(t, name, kind, fromPairs)
					before := outputsOf(t, m)
					if _, want := sample(t, kind, 2); !slices.Equal(before.Labels, want) {
						t.Errorf("predicted %v, want %v", before.Labels, want)
					}
					var file bytes.Buffer
					must(t, m.Write(&file))
					loaded, err := read(t, file.Bytes())
					must(t, err)
					if after := outputsOf(t, loaded); !after.matches(before) {
						t.Errorf("loaded: %v\nfitted: %v", after, before)
					}
				})
			}
		}
	}
}

// CDL after LEML maps by its own saved W, which must be that of Transform.
func TestDistancesAreThoseAfterTransform(t *testing.T) {
	for name, kind := range map[string]model.Kind{"leml-cdl-pls": model.Sets, "leml-cdl-lda": model.SPD, "fixedrank-polar": model.Vectors} {
		m := fit(t, name, kind, false)
		probes, _ := sample(t, kind, 2)
		out, err := m.Transform(t.Context(), probes, model.TransformOptions{})
		must(t, err)
		var want float64
		if b, ok := out.SPD.(*linalg.Batch); ok {
			want, err = spd.Distance(spd.LogEuclid, b.At(0), b.At(1))
			must(t, err)
		} else {
			var diff mat.VecDense
			diff.SubVec(out.Vectors.RowView(0), out.Vectors.RowView(1))
			want = diff.Norm(2)
		}
		if got := outputsOf(t, m).Distances[1]; !(math.Abs(got-want) <= 1e-8*want) {
			t.Errorf("%s: distance %v, want %v", name, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	ctx := t.Context()
	sets, labels := sample(t, model.Sets, 1)
	vectors, _ := sample(t, model.Vectors, 1)
	m := fit(t, "euclid", model.Vectors, false)
	unlabelled, err := model.FitPairs(ctx, sets, []model.Pair{{I: 0, J: 1}}, nil, model.Options{Method: "lem"})
	must(t, err)
	errOf := func(_ any, err error) error { return err }
	for text, c := range map[string][2]error{
		"exactly one":       {errOf(m.Predict(ctx, model.Data{SPD: (*linalg.Batch)(nil)})), model.ErrData},
		"matrix 0 is nil":   {errOf(m.Predict(ctx, model.Data{SPD: make(linalg.LowRanks, 1)})), model.ErrData},
		"solver is 7":       {errOf(model.Fit(ctx, sets, labels, model.Options{Solver: 7})), model.ErrOption},
		"rank is -1":        {errOf(model.Fit(ctx, sets, labels, model.Options{Rank: -1})), model.ErrOption},
		"99 neighbors":      {errOf(model.Fit(ctx, sets, labels, model.Options{Method: "lem", Neighbors: 99})), spd.ErrOption},
		"no saved model":    {errOf(model.Options{Method: "dcc"}.Build("", false)), model.ErrMethod},
		"needs vectors":     {errOf(model.Fit(ctx, sets, labels, model.Options{Method: "itml"})), model.ErrMethod},
		"single class":      {errOf(model.Fit(ctx, sets, make([]int, 9), model.Options{})), model.ErrData},
		"2 labels for 9":    {errOf(model.Fit(ctx, sets, labels[:2], model.Options{})), model.ErrData},
		"items 0 and 9":     {errOf(model.FitPairs(ctx, sets, []model.Pair{{J: 9}}, nil, model.Options{})), model.ErrData},
		"no classes":        {errOf(unlabelled.Predict(ctx, sets)), model.ErrMethod},
		"these are sets":    {errOf(m.Predict(ctx, sets)), model.ErrData},
		"vectors of 5":      {errOf(m.Predict(ctx, model.Data{Vectors: mat.NewDense(1, 5, nil)})), model.ErrData},
		"no items":          {errOf(m.Predict(ctx, model.Data{Vectors: &mat.Dense{}})), model.ErrData},
		"NaN":               {errOf(m.Predict(ctx, model.Data{Vectors: mat.NewDense(1, 4, []float64{0, math.NaN(), 0, 0})})), linalg.ErrNotFinite},
		"dimensions, not 2": {errOf(m.Transform(ctx, vectors, model.TransformOptions{Rank: 2})), model.ErrMethod},
	} {
		if !errors.Is(c[0], c[1]) || !strings.Contains(c[0].Error(), text) {
			t.Errorf("got %v, want %v with %q", c[0], c[1], text)
		}
	}
}

func TestPreprocessingOfImages(t *testing.T) {
	p := model.Preprocessing{Height: 1, Width: 3, Equalize: true, Mirror: true, Scale: 255}
	picture := &image.Gray{Pix: []uint8{10, 20, 20}, Stride: 3, Rect: image.Rect(0, 0, 3, 1)}
	data, err := p.Images([]image.Image{picture, image.NewRGBA(image.Rect(0, 0, 9, 5))})
	must(t, err)
	if got := data.Sets.Set(nil, 0); !slices.Equal(got, []float64{0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0}) {
		t.Errorf("got %v", got)
	}
	raw := mat.NewDense(1, 3, []float64{0.5, 1, 2})
	if _, err := p.Apply(model.Data{Sets: spd.SetsOf(raw)}); !errors.Is(err, model.ErrData) {
		t.Errorf("equalising fractions: %v", err)
	}
	data, err = model.Preprocessing{Scale: 2}.Apply(model.Data{Vectors: raw})
	if must(t, err); data.Vectors.At(0, 2) != 1 || raw.At(0, 2) != 2 {
		t.Errorf("got %v from %v", data.Vectors, raw)
	}
}
