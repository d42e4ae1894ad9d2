package work

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

func geometry() []Row {
	return []Row{embedding(), covariancesOf(288, 500, 22).as("C1"), distances(spd.LogEuclid, 40, 401).as("D1"),
		distances(spd.Riemann, 288, 3).as("D2"), distances(spd.Riemann, 288, 22).as("D2"), distances(spd.Riemann, 72, 64).as("D2"),
		mean(spd.Riemann, 288, 22).as("D3"), mean(spd.Wasserstein, 288, 22).as("D3"), tangents(288, 22).as("D4"),
		mean(spd.LogChol, 288, 22).as("W2"), distances(spd.LogChol, 288, 22).as("W2"),
		mean(spd.Euclid, 288, 22).as("W2"), distance(spd.Euclid, 22).as("W2"),
		distance(spd.KL, 400).as("W3"), distance(spd.Stein, 400).as("W3")}
}

func logsOf(e *kernels.Engine, sets spd.Sets) linalg.Collection {
	return must(spd.Embed(context.Background(), sets, spd.EmbedOptions{Engine: e, Log: true}))
}

func embedding() Row {
	return Row{ID: "S1", Work: "41 images to a logarithm", N: 401, Threads: 1, Peer: "embedding",
		Input: func() *array.Array {
			images := synth.New(synth.Config{Classes: 1, SetsPerClass: 1, Images: 41, Height: 20, Width: 20}).Set(nil, 0)
			return &array.Array{Shape: []int{1, 41, 400}, Float: images}
		},
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			sets, logs := spd.SetsOf(matrixOf(in, 0)), linalg.Collection(nil)
			return Job{Run: func() { logs = logsOf(e, sets) }, Norm: func() float64 {
				return normOf(must(must(linalg.NewWorkspace(e)).Dense(context.Background(), logs)).Data())()
			}}
		}}
}

func covariancesOf(count, samples, n int) Row {
	return Row{Work: fmt.Sprintf("covariance of %d samples", samples), N: n, Batch: count, Threads: 1, Items: count,
		Peer: "sample_covariances", Input: normal(count, samples, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			trials, result := make([]*mat.Dense, count), linalg.Collection(nil)
			for i := range trials {
				trials[i] = matrixOf(in, i)
			}
			return Job{Norm: func() float64 { return normOf(result.(*linalg.Batch).Data())() }, Run: func() {
				result = must(spd.Embed(context.Background(), spd.SetsOf(trials...), spd.EmbedOptions{Engine: e, Estimator: spd.Sample, Plain: true}))
			}}
		}}
}

// metricRow is the row of an operation under a metric. prepare returns it, with its result.
func metricRow(work, peer string, m spd.Metric, count, n int, prepare func(e *kernels.Engine, a *linalg.Batch) (func(), []float64)) Row {
	return Row{Work: fmt.Sprintf(work, m), N: n, Batch: count, Threads: 1, Peer: peer, Option: m.String(), Input: covariances(count, n),
		matrices: count, singular: m == spd.Wasserstein || m == spd.Euclid,
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			run, result := prepare(e, batchOf(in))
			return Job{Run: run, Norm: normOf(result)}
		}}
}

func distance(m spd.Metric, n int) Row {
	row := metricRow("one %v distance", "one_distance", m, 2, n, func(e *kernels.Engine, a *linalg.Batch) (func(), []float64) {
		w, x, y, result := must(spd.NewWorkspace(e)), a.At(0), a.At(1), []float64{0}
		if a.Precision() != linalg.Float64 { // which only a batch carries
			return func() {
				check(spd.ItemDistances(context.Background(), result, m, a.Slice(0, 1), a.Slice(1, 2), spd.Options{Engine: e}))
			}, result
		}
		return func() { result[0] = must(w.Distance(m, x, y)) }, result
	})
	row.Batch = 1
	return row
}

func distances(m spd.Metric, count, n int) Row {
	return metricRow("all %v distances", "all_distances", m, count, n, func(e *kernels.Engine, a *linalg.Batch) (func(), []float64) {
		all := mat.NewDense(count, count, nil)
		return func() { check(spd.Distances(context.Background(), all, m, a, nil, spd.Options{Engine: e})) }, all.RawMatrix().Data
	})
}

// mean iterates to 10⁻⁸.
func mean(m spd.Metric, count, n int) Row {
	return metricRow("%v mean", "mean", m, count, n, func(e *kernels.Engine, a *linalg.Batch) (func(), []float64) {
		c := mat.NewSymDense(n, nil)
		return func() { must(spd.Mean(context.Background(), c, m, a, spd.MeanOptions{Engine: e, Tol: 1e-8})) }, c.RawSymmetric().Data
	})
}

func geodesic(m spd.Metric, n int) Row {
	row := metricRow("%v geodesic", "one_geodesic", m, 2, n, func(e *kernels.Engine, a *linalg.Batch) (func(), []float64) {
		w, x, y, c := must(spd.NewWorkspace(e)), a.At(0), a.At(1), linalg.MakeBatch(1, n)
		if a.Precision() != linalg.Float64 { // which only a batch carries
			return func() {
				check(spd.Geodesics(context.Background(), c, m, a.Slice(0, 1), a.Slice(1, 2), []float64{0.3}, spd.Options{Engine: e}))
			}, c.Data()
		}
		point := c.At(0)
		return func() { check(w.Geodesic(point, m, x, y, 0.3)) }, c.Data()
	})
	row.Batch = 1
	return row
}

// tangents takes the first matrix as the base point.
func tangents(count, n int) Row {
	return metricRow("%v tangent vectors", "tangents", spd.Riemann, count, n, func(e *kernels.Engine, a *linalg.Batch) (func(), []float64) {
		vectors := mat.NewDense(count, n*(n+1)/2, nil)
		return func() {
			check(must(spd.NewTangentSpace(spd.Riemann, a.At(0), e)).Vectors(context.Background(), vectors, a))
		}, vectors.RawMatrix().Data
	})
}
