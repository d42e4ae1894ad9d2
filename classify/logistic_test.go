package classify

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// At the optimum W = C·(Y − P)ᵀ·X, and the columns of Y − P sum to 0. With two
// classes it is the difference of W's rows that equals C·(y − p)ᵀ·X.
func TestLogisticOptimality(t *testing.T) {
	rng := testmat.Rand(1)
	for _, shape := range [][3]int{{60, 5, 3}, {14, 40, 4}, {50, 8, 2}, {9, 9, 2}, {90, 20, 30}} {
		for _, scale := range []float64{1e-6, 1, 1e3, 1e7} {
			for _, c := range []float64{1e-3, 1, 1e3} {
				n, features, classes := shape[0], shape[1], shape[2]
				x, index := testmat.Dense(rng, n, features), make([]int, n)
				for i := range index {
					index[i] = i % classes
					x.RawRowView(i)[index[i]%features] += 2
				}
				x.Scale(scale, x)
				fit, err := FitLogistic(t.Context(), x, index, LogisticOptions{C: c})
				if err != nil {
					t.Errorf("%v, scale %g, C = %g: %v", shape, scale, c, err)
					continue
				}
				weights, intercepts := mat.DenseCopyOf(fit.Coef.T()), fit.Offset
				var residual, want mat.Dense
				residual.Mul(x, weights.T())
				sums, size := make([]float64, classes), 0.0
				for i, class := range index {
					row := residual.RawRowView(i)
					floats.Add(row, intercepts)
					total := floats.LogSumExp(row)
					for j := range row {
						row[j] = -math.Exp(row[j] - total)
					}
					row[class] = 0
					row[class] = -floats.Sum(row)
					floats.Add(sums, row)
					size += row[class]
				}
				want.Mul(residual.T(), x)
				want.Scale(c, &want)
				if classes == 2 {
					weights.Scale(2, weights)
				}
				want.Sub(&want, weights)
				if e, b := mat.Norm(&want, 2)/(c*scale*size), floats.Norm(sums, 2)/size; !(e < 1e-9 && b < 1e-9) {
					t.Errorf("%v, scale %g, C = %g: relative gradients %g and %g", shape, scale, c, e, b)
				}
			}
		}
	}
}

// The probabilities are those of pyRiemann 0.12's TangentSpace followed by
// scikit-learn's LogisticRegression, run to convergence.
func TestTangentLRMatchesScikitLearn(t *testing.T) {
	x := must(linalg.NewBatch(7, 2, []float64{
		2, 1, 1, 2, 2.5, 1.4, 1.4, 1.8, 1.6, 0.9, 0.9, 2.2,
		2, -1.1, -1.1, 2.1, 1.7, -0.8, -0.8, 1.9, 2.4, -1.3, -1.3, 2,
		2.1, -0.7, -0.7, 2,
	}))
	two, three := []int{0, 0, 0, 1, 1, 1}, []int{0, 0, 2, 1, 1, 1}
	for _, c := range []struct {
		opts   TangentLROptions
		labels []int
		want   []float64
	}{
		{TangentLROptions{}, two, []float64{0.338449399, 0.661550601}},
		{TangentLROptions{C: 10}, three, []float64{0.063368504, 0.870564073, 0.066067423}},
		{TangentLROptions{Metric: spd.LogEuclid}, two, []float64{0.254828852, 0.745171148}},
		{TangentLROptions{Metric: spd.Wasserstein, C: 10}, three, []float64{0.031599848, 0.93771616, 0.030683992}},
	} {
		got := scoresOf(t, must(FitTangentLR(t.Context(), x.Slice(0, 6), c.labels, c.opts)), x.Slice(6, 7)).RawRowView(0)
		if !floats.EqualApprox(got, c.want, 1e-7) {
			t.Errorf("%+v: got %v, want %v", c.opts, got, c.want)
		}
	}
}
