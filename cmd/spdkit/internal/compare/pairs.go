package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

type pair = pairing.Pair

// A measure compares items i and j. It is safe for concurrent use.
type measure func(w *linalg.Workspace, i, j int) (float64, error)

// along returns the measure of each pair.
func (m measure) along(ctx context.Context, w *linalg.Workspace, pairs []pair) ([]float64, error) {
	return collect(ctx, w, len(pairs), func(w *linalg.Workspace, p int) (float64, error) {
		return m(w, pairs[p].I, pairs[p].J)
	})
}

// table returns the measure of every row item against every column item.
func (m measure) table(ctx context.Context, w *linalg.Workspace, rows, cols []int) (matrix, error) {
	t := mats.Zeros(len(rows), len(cols))
	return t, w.Each(ctx, len(rows), func(w *linalg.Workspace, r int) (err error) {
		for c := 0; c < len(cols) && err == nil; c++ {
			t.Row(r)[c], err = m(w, rows[r], cols[c])
			err = cmp.Or(err, ctx.Err())
		}
		return err
	})
}

// square returns the measure, which is symmetric, between all of n items.
func (m measure) square(ctx context.Context, w *linalg.Workspace, n int) (matrix, error) {
	t := mats.Zeros(n, n)
	err := w.Each(ctx, n, func(w *linalg.Workspace, i int) (err error) {
		for j := i; j < n && err == nil; j++ {
			t.Row(i)[j], err = m(w, i, j)
			err = cmp.Or(err, ctx.Err())
		}
		return err
	})
	w.Kernels().Mirror(t)
	return t, err
}

// euclidean measures the squared distances between the rows of x.
func euclidean(x matrix) measure {
	return func(w *linalg.Workspace, i, j int) (float64, error) {
		return w.Kernels().SqDistance(x.Row(i), x.Row(j)), nil
	}
}

// neighbourPairs returns, in index order, the pairs in which either item is among
// the other's same nearest of its own class or its other nearest of the rest.
func neighbourPairs(distances matrix, labels []int, same, other int) []pair {
	var pairs []pair
	for i, label := range labels {
		row, order := distances.Row(i), partition.Range(0, len(labels))
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(row[a], row[b]) })
		room := map[bool]int{true: same, false: other}
		for _, j := range order {
			if alike := labels[j] == label; j != i && room[alike] > 0 {
				room[alike]--
				pairs = append(pairs, pair{I: min(i, j), J: max(i, j), Same: alike})
			}
		}
	}
	slices.SortFunc(pairs, pairing.IndexOrder)
	return slices.Compact(pairs)
}
