package bench

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// rivals is some work done by us and, unless that is nil, by gonum.
type rivals struct {
	work  string
	ours  func() error
	gonum func()
}

func race(b *testing.B, n int, all []rivals) {
	for _, r := range all {
		name := fmt.Sprintf("work=%s/n=%d/data=generated/backend=", r.work, n)
		b.Run(name+oneThread().Backend(), func(b *testing.B) { measure(b, 0, func() { must(0, r.ours()) }) })
		if r.gonum != nil {
			b.Run(name+"gonum", func(b *testing.B) { measure(b, 0, r.gonum) })
		}
	}
}

func oneThread() *kernels.Engine { return must(kernels.NewEngine(kernels.Options{Workers: 1})) }

func BenchmarkUpdate(b *testing.B) {
	const n = 400
	rng, w := testmat.Rand(1), must(linalg.NewWorkspace(oneThread()))
	a, stream, values, turn := testmat.SPD(rng, n), testmat.Dense(rng, 2*n, n), make([]float64, n), 0
	x := func() []float64 { turn++; return stream.RawRowView(turn % (2 * n)) }
	var f linalg.Factor
	var c mat.Cholesky
	var eigen mat.EigenSym
	var inverse mat.SymDense
	var vectors, top mat.Dense
	var solved mat.VecDense
	must(c.Factorize(a), errors.Join(w.Factorize(&f, a), f.Inverse(&inverse), w.Eigen(values, &vectors, a)))
	rows, ten := stream.Slice(0, 8, 0, n), make([]float64, 10)
	race(b, n, []rivals{
		{"factorize", func() error { return w.Factorize(&f, a) }, func() { c.Factorize(a) }},
		{"update", func() error { return f.Update(0.999, 0.001, x()) }, func() { c.Scale(0.999, &c); c.SymRankOne(&c, 0.001, mat.NewVecDense(n, x())) }},
		{"update and downdate", func() error { v := x(); return errors.Join(f.Update(1, 0.01, v), f.Update(1, -0.01, v)) },
			func() { v := mat.NewVecDense(n, x()); c.SymRankOne(&c, 0.01, v); c.SymRankOne(&c, -0.01, v) }},
		{"update of rank 8", func() error { return f.UpdateRows(1, 0.001, rows) }, nil},
		{"Mahalanobis", func() error { f.Mahalanobis(x()); return nil }, func() { must(0, c.SolveVecTo(&solved, mat.NewVecDense(n, x()))) }},
		{"update of an inverse", func() error { return w.UpdateInverse(&inverse, 0.999, 0.001, x()) }, func() { must(0, c.InverseTo(&inverse)) }},
		{"update of eigenpairs", func() error { return w.UpdateEigen(values, &vectors, 0.999, 0.001, x()) }, nil},
		{"all eigenpairs", func() error { return w.Eigen(values, &vectors, a) }, func() { eigen.Factorize(a, true) }},
		{"largest ten eigenpairs", func() error { return w.EigenLargest(ten, &top, a) }, nil},
		{"generalised eigenpairs", func() error { return w.GeneralizedEigen(values, &vectors, a, &inverse) }, nil},
	})
}

// BenchmarkOnline takes steps of LEML that all move Q.
func BenchmarkOnline(b *testing.B) {
	sets, _, _ := work.Gallery("")
	low := must(spd.Embed(b.Context(), sets, spd.EmbedOptions{Log: true}))
	dense, d := must(must(linalg.NewWorkspace(nil)).Dense(b.Context(), low)), low.Dim()
	steps := func(logs linalg.Collection, same bool) func() error {
		learner, turn := must(leml.NewOnline(d, leml.OnlineOptions{Engine: oneThread(), Eta: 1e-9, Near: 1, Far: 1})), 0
		return func() error {
			turn++
			_, err := learner.Update(logs.Matrix(turn%40), logs.Matrix((turn+7)%40), same)
			return err
		}
	}
	q, product, delta := mat.DenseCopyOf(dense.At(0)), new(mat.Dense), mat.DenseCopyOf(dense.At(1))
	race(b, d, []rivals{
		{"dense step", steps(dense, true), func() { product.Mul(q, delta); new(mat.SymDense).SymOuterK(1, product) }},
		{"low-rank step", steps(low, true), nil},
		{"dense pair that is on target", steps(dense, false), nil},
		{"low-rank pair that is on target", steps(low, false), nil},
	})
}

func BenchmarkLive(b *testing.B) {
	const n = 64
	rng, w := testmat.Rand(1), must(spd.NewWorkspace(oneThread()))
	window, x := testmat.Dense(rng, 250, n), must(linalg.NewBatch(8, n, work.Logarithms(8, n).Input().Float))
	mdm := must(classify.FitMDM(b.Context(), x, []int{0, 1, 0, 1, 0, 1, 0, 1}, classify.MDMOptions{}))
	covariance, mean, centre, scores, first, second := mat.NewSymDense(n, nil), testmat.SPD(rng, n), make([]float64, n), make([]float64, 2), x.At(0), x.At(1)
	packed, volume := make([]float32, 6*1000), linalg.MakeBatch(1000, 3)
	race(b, n, []rivals{
		{"covariance of 250 samples", func() error { return w.Covariance(covariance, window, spd.EmbedOptions{Estimator: spd.OAS}) },
			func() { stat.CovarianceMatrix(covariance, window, nil) }},
		{"running covariance", func() error { return w.UpdateCovariance(covariance, centre, window.RawRowView(rng.IntN(250)), 0.01) },
			func() {
				covariance.ScaleSym(0.99, covariance)
				covariance.SymRankOne(covariance, 0.01, window.RowView(rng.IntN(250)))
			}},
		{"running mean", func() error { first, second = second, first; return w.UpdateMean(mean, first, 0.1) }, nil},
		{"recentring", func() error { return w.Recenter(covariance, first, second) }, nil},
		{"distance", func() error { _, err := w.Distance(spd.Riemann, first, second); return err }, nil},
		{"MDM of two classes", func() error { _, err := mdm.Score(w, scores, first); return err }, nil},
	})
	race(b, 3, []rivals{{"1000 from triangles", func() error { return linalg.FromTriangles(volume, packed, linalg.UpperByRows) }, nil}})
}

// BenchmarkNearest finds the ten nearest of 100,000 covariances of 22 channels. The clusters have
// a mixing matrix each. Nothing can be ruled out under the Thompson metric in one cluster, nor
// among equal matrices.
func BenchmarkNearest(b *testing.B) {
	const n, d = 100_000, 22
	for _, c := range []struct {
		metric             spd.Metric
		clusters, distinct int
	}{{spd.Riemann, 200, n}, {spd.Riemann, 1, n}, {spd.Riemann, 1, 1}, {spd.Thompson, 1, n}} {
		build := sync.OnceValues(func() (*linalg.Batch, *spd.Index) {
			rng, k, all := testmat.Rand(1), must(kernels.NewWorkspace(nil)), linalg.MakeBatch(n+16, d)
			mixes, samples := testmat.Normal(rng, c.clusters*d*d), kernels.ViewOf(mat.NewDense(d, 200, nil))
			for at := range mixes {
				mixes[at] = mixes[at]*0.5/math.Sqrt(d) + float64(1-min(1, at%(d*d)%(d+1)))
			}
			for i := range all.Len() {
				k.Mul(samples, 1, kernels.View(d, d, d, mixes[i%c.clusters*d*d:]), kernels.ViewOf(testmat.Dense(rng, d, 200)), 0)
				if k.Gram(kernels.ViewOfSym(all.At(i)), samples); i < n {
					all.At(i).CopySym(all.At(i % c.distinct))
				}
			}
			return all, must(spd.NewIndex(b.Context(), c.metric, all.Slice(0, n), spd.Options{Engine: oneThread()}))
		})
		for _, method := range []string{"index", "table"} {
			b.Run(fmt.Sprintf("metric=%v/clusters=%d/distinct=%d/data=generated/method=%s", c.metric, c.clusters, c.distinct, method), func(b *testing.B) {
				all, index := build()
				ids, row, q := make([]int, 10), mat.NewDense(1, n, nil), 0
				measure(b, 0, func() {
					if q = n + (q+1)%16; method == "index" {
						must(0, index.Nearest(b.Context(), ids, nil, all.At(q)))
					} else {
						must(0, spd.Distances(b.Context(), row, c.metric, all.Slice(q, q+1), all.Slice(0, n), spd.Options{Engine: oneThread()}))
					}
				})
			})
		}
	}
}
