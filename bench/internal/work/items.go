package work

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// items returns the rows of operations on two batches, item by item, and their like.
func items() (rows []Row) {
	sizes := [][2]int{{20_000, 3}, {1000, 22}, {128, 64}}
	for _, size := range sizes {
		rows = append(rows, itemDistances(spd.Riemann, size[0], size[1]).as("I1"))
	}
	rows = append(rows, itemDistances(spd.Wasserstein, 1000, 22).as("I1"), itemDistances(spd.Euclid, 1000, 22).as("I1"))
	for _, size := range sizes {
		rows = append(rows, geodesics(spd.Riemann, size[0], size[1]).as("I2"))
	}
	rows = append(rows, neighbourMeans(200).as("I3"))
	for _, size := range [][2]int{{10_000, 6}, {1000, 22}} {
		rows = append(rows, solves(size[0], size[1], false).as("I4"), solves(size[0], size[1], true).as("I4"))
	}
	return append(rows, derivatives(20_000, 3).as("G1"), derivatives(4000, 8).as("G1"), derivatives(1000, 22).as("G1"))
}

// pairedRow is metricRow for the two halves of a batch.
func pairedRow(work, peer string, m spd.Metric, count, n int, prepare func(e *kernels.Engine, a, b *linalg.Batch) (func(), []float64)) Row {
	row := metricRow(work, peer, m, 2*count, n, func(e *kernels.Engine, both *linalg.Batch) (func(), []float64) {
		return prepare(e, both.Slice(0, count), both.Slice(count, 2*count))
	})
	row.Batch, row.Items = count, count
	return row
}

func itemDistances(m spd.Metric, count, n int) Row {
	return pairedRow("%v distances of pairs", "item_distances", m, count, n, func(e *kernels.Engine, a, b *linalg.Batch) (func(), []float64) {
		dst := make([]float64, count)
		return func() { check(spd.ItemDistances(context.Background(), dst, m, a, b, spd.Options{Engine: e})) }, dst
	})
}

func geodesics(m spd.Metric, count, n int) Row {
	return pairedRow("%v geodesics of pairs", "item_geodesics", m, count, n, func(e *kernels.Engine, a, b *linalg.Batch) (func(), []float64) {
		dst := linalg.MakeBatch(count, n)
		return func() {
			check(spd.Geodesics(context.Background(), dst, m, a, b, []float64{0.3}, spd.Options{Engine: e}))
		}, dst.Data()
	})
}

// neighbourMeans takes the weighted mean of each 3×3 matrix and the six that follow it, to 10⁻⁸.
func neighbourMeans(count int) Row {
	row := metricRow("weighted %v means of 7", "neighbour_means", spd.Riemann, count+6, 3, func(e *kernels.Engine, a *linalg.Batch) (func(), []float64) {
		dst, lists := linalg.MakeBatch(count, 3), make([][]int, count)
		for i := range lists {
			lists[i] = []int{i, i + 1, i + 2, i + 3, i + 4, i + 5, i + 6}
		}
		weights := slices.Repeat([][]float64{{2, 1, 1, 1, 1, 1, 1}}, count)
		return func() {
			check(spd.Means(context.Background(), dst, spd.Riemann, a, lists, weights, spd.MeanOptions{Engine: e, Tol: 1e-8}))
		}, dst.Data()
	})
	row.Batch, row.Items = count, count
	return row
}

// solves gives each matrix the first row of the next as its vector.
func solves(count, n int, distances bool) Row {
	work, peer, size := "solve", "solves", n
	if distances {
		work, peer, size = "Mahalanobis distance", "mahalanobis", 1
	}
	return batchRow(work, peer, count, n, size, func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error {
		x, solved := mat.NewDense(count, n, nil), mat.NewDense(count, size, dst)
		for i := range count {
			x.SetRow(i, a.Data()[(i+1)%count*n*n:][:n])
		}
		if distances {
			return func() error { return w.MahalanobisBatch(context.Background(), dst, a, x) }
		}
		return func() error { return w.SolveBatch(context.Background(), solved, a, x) }
	}, nil, nil)
}

func derivatives(count, n int) Row {
	row := pairedRow("%v", "log_derivatives", spd.Riemann, count, n, func(e *kernels.Engine, a, h *linalg.Batch) (func(), []float64) {
		w, dst := must(linalg.NewWorkspace(e)), linalg.MakeBatch(count, n)
		return func() { check(w.DerivativeBatch(context.Background(), dst, linalg.Log, a, h)) }, dst.Data()
	})
	row.Work, row.Option = "derivative of the logarithm", ""
	return row
}
