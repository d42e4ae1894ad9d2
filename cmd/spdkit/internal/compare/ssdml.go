package compare

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/svm"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

const (
	ssdmlCost   = 0.5 // of the SVM: the paper's λ₂
	ssdmlSame   = 10  // neighbours of each set in its class
	ssdmlOther  = 20  // and in the others
	ssdmlRounds = 3   // at most
)

var errNoMetric = errors.New("the training pairs give no direction a positive weight")

// ssdml is set-to-set distance metric learning (Zhu, Zhang, Zuo and Zhang, 2013).
// It alternates between finding the nearest points of pairs of sets under a
// metric M = Lᵀ·L, and fitting M to their differences by an SVM.
func ssdml(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error) {
	// The candidates are images of unit length and, given labels, as they are.
	unit, err := perSet(ctx, w, t.Data, "regularised hulls of unit-length images", func(w *linalg.Workspace, x matrix) (ridgeHull, error) {
		return newRidgeHull(w, unitRows(x))
	})
	scalings := [][]ridgeHull{unit, nil}
	if err == nil && t.Labels != nil {
		scalings[1], err = perSet(ctx, w, t.Data, "regularised hulls", newRidgeHull)
	}
	if err != nil {
		return nil, err
	}
	best, err := tune(ctx, w, t, func(w *linalg.Workspace, fold partition.Fold) ([][]int, error) {
		predicted := make([][]int, len(scalings)*ssdmlRounds)
		for s, hulls := range scalings {
			raw := partition.Pick(hulls, t.Items)
			now := raw
			for round := range ssdmlRounds {
				l, err := ssdmlRound(ctx, w, partition.Pick(raw, fold.Train), partition.Pick(now, fold.Train), partition.Pick(t.Labels, fold.Train), nil)
				if errors.Is(err, errNoMetric) || errors.Is(err, linalg.ErrNoConvergence) {
					break
				}
				if err == nil {
					now, err = allThrough(ctx, w, raw, l)
				}
				if err == nil {
					predicted[s*ssdmlRounds+round], err = ridgeDistance(now).nearest(ctx, w, fold.Held, fold.Train, t.Labels)
				}
				if err != nil {
					return nil, err
				}
			}
		}
		return predicted, nil
	})
	if err != nil {
		return nil, err
	}
	hulls, rounds := scalings[best/ssdmlRounds], best%ssdmlRounds+1
	t.Choose("unit_length", float64(1-best/ssdmlRounds))
	t.Choose("rounds", float64(rounds))

	var l matrix // empty while M = I
	raw := partition.Pick(hulls, t.Items)
	for range rounds {
		now, err := allThrough(ctx, w, raw, l)
		if err != nil {
			return nil, err
		}
		next, err := ssdmlRound(ctx, w, raw, now, t.Labels, t.Pairs)
		if errors.Is(err, errNoMetric) {
			t.Warn("learning stopped early: " + err.Error())
			break
		} else if err != nil {
			return nil, err
		}
		l = next
	}
	return func(ctx context.Context, w *linalg.Workspace, items []int) (measure, error) {
		now, err := allThrough(ctx, w, partition.Pick(hulls, items), l)
		return ridgeDistance(now), err
	}, nil
}

// ssdmlRound returns the next L, given the hulls as they are and under the present
// one. It learns from each set's neighbours by label or, with no labels, from pairs.
func ssdmlRound(ctx context.Context, w *linalg.Workspace, raw, now []ridgeHull, labels []int, pairs []pair) (matrix, error) {
	if labels != nil {
		pairs = pairing.All(labels)
	}
	weights, err := collect(ctx, w, len(pairs), func(w *linalg.Workspace, p int) ([]float64, error) {
		return ridgeWeights(w, now[pairs[p].I], now[pairs[p].J])
	})
	if err != nil {
		return matrix{}, err
	}
	if labels != nil {
		distances := mats.Zeros(len(raw), len(raw))
		for c, p := range pairs {
			z := difference(w, now[p.I], now[p.J], weights[c])
			distances.Row(p.I)[p.J] = w.Kernels().Dot(z, z)
		}
		w.Kernels().Mirror(distances)
		near := neighbourPairs(distances, labels, ssdmlSame, ssdmlOther)
		places := make([]int, len(near))
		for c, p := range near {
			places[c], _ = slices.BinarySearchFunc(pairs, p, pairing.IndexOrder)
		}
		pairs, weights = near, partition.Pick(weights, places)
	}
	z, y := mats.Zeros(len(pairs), len(raw[0].mean)), make([]float64, len(pairs))
	for c, p := range pairs {
		copy(z.Row(c), difference(w, raw[p.I], raw[p.J], weights[c]))
		y[c] = plusIf(!p.Same)
	}
	return metricBySVM(ctx, w, z, y)
}

// metricBySVM trains an SVM with the kernel (zₚᵀ·z_q)² on the rows of z, and returns
// the L for which Lᵀ·L is Σ αₚ·yₚ·zₚ·zₚᵀ without its negative eigenvalues.
func metricBySVM(ctx context.Context, w *linalg.Workspace, z matrix, y []float64) (matrix, error) {
	k, gram := w.Kernels(), mats.Zeros(len(y), len(y))
	k.Gram(gram, z)
	for p := range y {
		floats.Mul(gram.Row(p), gram.Row(p))
	}
	c, _, err := svm.OnGram(gram, y, slices.Repeat([]float64{ssdmlCost}, len(y))).Solve(ctx, k, nil)
	if err != nil {
		return matrix{}, err
	}
	support := slices.DeleteFunc(partition.Range(0, len(c)), func(p int) bool { return c[p] == 0 })
	if len(support) == 0 {
		return matrix{}, errNoMetric
	}
	m, err := w.Compress(0, partition.Pick(c, support), dense(w, submatrix(z, support, partition.Range(0, width(z)))))
	if err != nil {
		return matrix{}, err
	}
	_, values, vectors := m.Parts() // ascending
	floor := negligible * max(-values[0], values[len(values)-1])
	first := slices.IndexFunc(values, func(v float64) bool { return v > floor })
	if first < 0 {
		return matrix{}, errNoMetric
	}
	l := clone(w, rowRange(kernels.ViewOf(vectors), first, len(values)))
	for i, v := range values[first:] {
		k.Scale(l.Row(i), math.Sqrt(v), l.Row(i))
	}
	return l, nil
}

// allThrough maps hulls by l, unless that is empty.
func allThrough(ctx context.Context, w *linalg.Workspace, hulls []ridgeHull, l matrix) ([]ridgeHull, error) {
	if height(l) == 0 {
		return hulls, nil
	}
	return collect(ctx, w, len(hulls), func(w *linalg.Workspace, i int) (ridgeHull, error) { return hulls[i].through(w, l), nil })
}

// unitRows scales the rows of x that are not zero to unit length, and returns x.
func unitRows(x matrix) matrix {
	for i := range height(x) {
		if length := floats.Norm(x.Row(i), 2); length > 1e-300 {
			floats.Scale(1/length, x.Row(i))
		}
	}
	return x
}
