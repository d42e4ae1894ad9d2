package method

import (
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// countedSets counts how often a set is read.
type countedSets struct {
	spd.Sets
	reads atomic.Int64
}

func (s *countedSets) Set(dst []float64, i int) []float64 {
	s.reads.Add(1)
	return s.Sets.Set(dst, i)
}

func someTrials() *countedSets {
	rng, trials := testmat.Rand(1), make([]*mat.Dense, 12)
	for i := range trials {
		trials[i] = testmat.Dense(rng, 20, 3)
	}
	return &countedSets{Sets: spd.SetsOf(trials...)}
}

func foldOf(d *Data) *Training {
	return &Training{Data: d, Splits: 2, Items: []int{0, 1, 2, 3, 4, 5}, Targets: pipeline.Targets{Labels: []int{0, 1, 0, 1, 0, 1}}}
}

func scoresBy(t *testing.T, text string, fold *Training) *mat.Dense {
	t.Helper()
	m, err := FromOptions(model.Options{Pipeline: text})
	if err != nil {
		t.Fatal(err)
	}
	classify, err := m.Train(t.Context(), fold)
	if err != nil {
		t.Fatal(err)
	}
	_, scores, err := classify(t.Context(), []int{6, 7, 8})
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func TestLaterFoldsReadNoTrial(t *testing.T) {
	for _, text := range []string{"cov(estimator=oas) | mdm", "cov(estimator=sample) | lda", "knn"} {
		trials := someTrials()
		d := &Data{Items: pipeline.Items{Sets: trials}}
		scoresBy(t, text, foldOf(d))
		first := trials.reads.Load()
		scoresBy(t, text, foldOf(d))
		if again := trials.reads.Load() - first; first == 0 || again != 0 {
			t.Errorf("%s: the first fold read %d trials, and the second %d", text, first, again)
		}
	}
}

func TestMethodsOfAFoldShareTheirFirstSteps(t *testing.T) {
	d := &Data{Items: pipeline.Items{Sets: someTrials()}}
	fold := foldOf(d)
	scoresBy(t, "cov | tangent | lda", fold)
	got := scoresBy(t, "cov | tangent | logistic(c=[1,2])", fold)
	if kept := len(fold.memos["cov"].Steps); kept != 1 || !mat.Equal(got, scoresBy(t, "cov | tangent | logistic(c=[1,2])", foldOf(d))) {
		t.Errorf("the fold keeps %d steps, and gave %v", kept, got)
	}
}
