package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
)

func TestApplyMatchesGonum(t *testing.T) {
	inFixtures(t)
	input := readArray(t, "spd.npz", "X").Floats()
	for words, f := range map[string]func(float64) float64{
		"log": math.Log, "exp": math.Exp, "sqrt": math.Sqrt,
		"invsqrt":           func(x float64) float64 { return 1 / math.Sqrt(x) },
		"inv":               func(x float64) float64 { return 1 / x },
		"pow --power -0.25": func(x float64) float64 { return math.Pow(x, -0.25) },
	} {
		var want []float64
		for m := range slices.Chunk(input, 16) {
			want = append(want, testmat.Apply(f, mat.NewSymDense(4, m)).RawSymmetric().Data...)
		}
		near(t, words, decoded[written](t, "apply "+words+" spd.npz").Values, want, 1e-11)
	}
}

func TestEveryOutputReadsBack(t *testing.T) {
	inFixtures(t)
	for _, out := range []string{"out.npy", "out.npz", "out.mat", "out.csv"} {
		for in, shape := range map[string][]int{"spd.npz": {items, 4, 4}, "a.csv": {2, 2}} {
			succeed(t, "apply log -o "+out, in)
			got := decoded[written](t, "apply exp --kind spd", out)
			if near(t, out, got.Values, decoded[written](t, "apply pow --power 1", in).Values, 1e-12); !slices.Equal(got.Shape, shape) {
				t.Errorf("%s through %s is %v", in, out, got.Shape)
			}
		}
	}
	if got := succeed(t, "apply inv b.csv"); got != "0.2,0\n0,1\n" {
		t.Errorf("standard output is %q", got)
	}
}

// The vectors overwrite the input, on every path of the eigensolver.
func TestEigGivesVectorsInColumns(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := testmat.Rand(2)
	for _, size := range [][2]int{{1, 1}, {37, 3}, {1, 5}, {19, 22}, {3, 70}} {
		n, d := size[0], size[1]
		var input []float64
		for range n {
			input = append(input, testmat.Sym(testmat.Dense(rng, d, d)).RawSymmetric().Data...)
		}
		save(t, "in.npy", dataset.Numbers("X", input, n, d, d))
		for _, backend := range kernels.Backends() {
			succeed(t, "eig in.npy -o out.npz --backend", backend)
			values, vectors := readArray(t, "out.npz", "values").Floats(), readArray(t, "out.npz", "vectors").Floats()
			var rebuilt []float64
			for i := range n {
				lambda, v := values[i*d:][:d], mat.NewDense(d, d, vectors[i*d*d:][:d*d])
				var m mat.Dense
				m.Product(v, mat.NewDiagDense(d, lambda), v.T())
				if rebuilt = append(rebuilt, flat(&m)...); !slices.IsSorted(lambda) {
					t.Errorf("values %v", lambda)
				}
			}
			near(t, "V·Λ·Vᵀ", rebuilt, input, 1e-12)
			near(t, "values only", decoded[written](t, "eig in.npy --values-only").Values, values, 1e-12)
		}
	}
}

func TestGeometryOfTwoMatrices(t *testing.T) {
	inFixtures(t)
	save(t, "ab.npy", dataset.Numbers("X", []float64{2, 1, 1, 2, 5, 0, 0, 1}, 2, 2, 2))
	save(t, "ab.mat", dataset.Numbers("A", []float64{2, 1, 1, 2}, 2, 2), dataset.Numbers("B", []float64{5, 0, 0, 1}, 2, 2))
	writeText(t, "identity.csv", "1,0\n0,1\n")
	writeText(t, "set.csv", "1.5,0\n3.5,2\n2.5,4\n")
	for line, want := range map[string][]float64{
		"dist a.csv b.csv": {1.466717469079009},
		"dist a.csv b.csv --metric logeuclid --squared": {1.4244616830032197 * 1.4244616830032197},
		"dist ab.npy --metric kl":                       {0, 0.4554128118829953, 0.7445871881170044, 0},
		"dist ab.mat --var A --var-b B --metric stein":  {0.5053838262973948},
		"mean ab.npy":                              {2.9553203986, 0.5032059899, 0.5032059899, 1.3961936636},
		"mean ab.npy --metric wasserstein":         {3.3109919708, 0.5875608401, 0.5875608401, 1.4108297307},
		"mean a.csv --median":                      {2, 1, 1, 2},
		"tangent a.csv --base identity.csv":        {0.5493061443340548, 0.7768361992120932, 0.5493061443340548},
		"tangent ab.npy --metric euclid":           {-1.5, math.Sqrt2 / 2, 0.5, 1.5, -math.Sqrt2 / 2, -0.5},
		"embed set.csv --plain --estimator sample": {1, 1, 1, 4},
		"embed set.csv --plain --amount 0.2":       {2, 1, 1, 5},
	} {
		near(t, line, decoded[written](t, line).Values, want, 1e-9)
	}
}

func TestEmbeddingFirstChangesNothing(t *testing.T) {
	inFixtures(t)
	succeed(t, "embed sets.npz -o embedded.mat")
	succeed(t, "embed sets.npz --log -o logs.npz")
	want := decoded[written](t, "dist sets.npz --metric logeuclid").Values
	near(t, "embedded", decoded[written](t, "dist embedded.mat --metric logeuclid").Values, want, 1e-9)
	near(t, "logarithms", decoded[written](t, "apply log embedded.mat").Values, readArray(t, "logs.npz", "X").Floats(), 1e-9)
	if y := readArray(t, "logs.npz", "y").Text; !slices.Equal(slices.Compact(y), classNames) {
		t.Errorf("labels %q", y)
	}
	if out := succeed(t, "eval embedded.mat --method lem"); !strings.Contains(out, "18 matrices of 37×37 in 3 classes") {
		t.Error(out)
	}
}
