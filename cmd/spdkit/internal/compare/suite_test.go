package compare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/shareddata/research"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
)

// must returns a function that gives value, and fails the test on err.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func workspace(t testing.TB) *linalg.Workspace { return must(linalg.NewWorkspace(nil))(t) }

func random(rng *rand.Rand, rows, cols int) matrix {
	return kernels.ViewOf(testmat.Dense(rng, rows, cols))
}

// setList is sets held in memory.
type setList []*mat.Dense

func (s setList) Len() int              { return len(s) }
func (s setList) Dims(i int) (int, int) { return s[i].Dims() }
func (s setList) Set(dst []float64, i int) []float64 {
	return append(dst[:0], s[i].RawMatrix().Data...)
}

// load reads a file of sets from the shared data.
func load(t *testing.T, name string) (setList, []int) {
	d, labels := research.ReadSets(t, name)
	sets := make(setList, d.Len())
	for i := range sets {
		samples, features := d.Dims(i)
		sets[i] = mat.NewDense(samples, features, d.Set(nil, i))
	}
	return sets, labels
}

func named(name string) method.Method {
	all := Methods()
	return all[slices.IndexFunc(all, func(m method.Method) bool { return m.Name == name })]
}

func training(d *method.Data, labels, gallery []int) *method.Training {
	own := partition.Pick(labels, gallery)
	return &method.Training{Data: d, Items: gallery, Targets: pipeline.Targets{Labels: own}, Splits: 10}
}

// identify trains m on the gallery, and returns how many of the other items it
// labels rightly, out of how many.
func identify(t *testing.T, m method.Method, d *method.Data, labels, gallery []int) (right, total int) {
	t.Helper()
	probes := slices.DeleteFunc(partition.Range(0, len(labels)), func(i int) bool { return slices.Contains(gallery, i) })
	classify := must(m.Train(t.Context(), training(d, labels, gallery)))(t)
	for i, label := range must(labelsOf(classify(t.Context(), probes)))(t) {
		if label == labels[probes[i]] {
			right++
		}
	}
	return right, len(probes)
}

func labelsOf(labels []int, _ *mat.Dense, err error) ([]int, error) { return labels, err }
