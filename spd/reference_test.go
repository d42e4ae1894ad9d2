package spd

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/reference"
	"github.com/spdkit/spdkit/linalg"
)

func TestAgainstPyRiemann(t *testing.T) {
	array := reference.Arrays(t, "data/reference/pyriemann-bci.npz")
	x := must(linalg.NewBatch(40, 22, array("X")))
	for _, e := range engines(t) {
		for m := Riemann; m <= Euclid; m++ {
			want := mat.NewDense(40, 40, array("dist_"+m.String()))
			var all, block mat.Dense
			check(t, Distances(ctx, &all, m, x, nil, Options{Engine: e}))
			check(t, Distances(ctx, &block, m, x, x.Slice(0, 3), Options{Engine: e}))
			for _, got := range []*mat.Dense{&all, &block} {
				got.Apply(func(i, j int, v float64) float64 {
					// The reference has rounding noise on its diagonal.
					if i == j && v != 0 || i != j && !(math.Abs(v/want.At(i, j)-1) < 1e-9) {
						t.Fatalf("%s %v (%d, %d): got %v, want %v", e.Backend(), m, i, j, v, want.At(i, j))
					}
					return v
				}, got)
			}
		}
		for _, m := range []Metric{Riemann, LogEuclid, Stein, Wasserstein, LogChol, Harmonic} {
			var got mat.SymDense
			must(Mean(ctx, &got, m, x, MeanOptions{Engine: e}))
			near(t, m.String()+" mean", &got, mat.NewDense(22, 22, array("mean_"+m.String())), 1e-9)
		}
		var vectors mat.Dense
		check(t, must(NewTangentSpace(Riemann, mat.NewSymDense(22, array("mean_riemann")), e)).Vectors(ctx, &vectors, x))
		near(t, "tangent vectors", &vectors, mat.NewDense(40, 253, array("tangent_riemann")), 1e-9)
	}
}

// The values are those of an independent NumPy program, for sets 0 and 1 and for
// sets 0 and 10.
func TestETH80(t *testing.T) {
	type values map[Metric][2]float64
	for file, wants := range map[string]values{
		"eth80.npz": {LogEuclid: {111.4599989, 331.3733369}},
		"eth80-bicubic.npz": {
			Riemann: {136.165251, 424.021889}, Stein: {14.366521, 37.165078}, LogEuclid: {86.127054, 336.411247},
		},
	} {
		images := mat.NewDense(80*41, 400, reference.Arrays(t, "data/eth80/"+file)("X"))
		images.Scale(1.0/255, images)
		set := func(i int) mat.Matrix { return images.Slice(41*i, 41*i+41, 0, 400) }
		for _, e := range engines(t) {
			low := must(Embed(ctx, SetsOf(set(0), set(1), set(10)), EmbedOptions{Engine: e}))
			if rank := low.(linalg.LowRanks)[0].Rank(); rank != 42 {
				t.Errorf("the rank is %d", rank)
			}
			forms := []linalg.Collection{low}
			if !testing.Short() {
				forms = append(forms, dense(low))
			}
			for _, x := range forms {
				for m, want := range wants {
					var got mat.Dense
					check(t, SqDistances(ctx, &got, m, x.Range(0, 1), linalg.Select(x, []int{1, 2}), Options{Engine: e}))
					if !(math.Abs(got.At(0, 0)-want[0]) < 5e-7 && math.Abs(got.At(0, 1)-want[1]) < 5e-7) {
						t.Errorf("%s %s %v %T: got %v, want %v", e.Backend(), file, m, x, got.RawRowView(0), want)
					}
				}
			}
		}
	}
}
