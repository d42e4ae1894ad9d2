package compare

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/fixedrank"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// itmlPairs is the most pairs drawn from a gallery's labels.
const itmlPairs = 1000

var gammas = []float64{1, 0.1, 10, 0.01, 100}

// itmlLEM is ITML on vectorised logarithms (Vemulapalli and Jacobs, 2015). Its
// updates never leave the span of the training items, so it works there, and
// the distance stays log-Euclidean on the rest.
func itmlLEM(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error) {
	table, err := t.Data.SqDistances(ctx, spd.LogEuclid)
	if err != nil {
		return nil, err
	}
	all := kernels.ViewOf(table)
	coordinates, err := spanOf(w, all, t.Items)
	if err != nil {
		return nil, err
	}
	z := coordinates(w, t.Items)
	// fit returns the F of A = Fᵀ·F, learned from the given rows of z. With an
	// error it returns the starting point, I.
	fit := func(rows []int, gamma float64) (matrix, error) {
		x := mats.Rows(z, rows)
		opts := fixedrank.ITMLOptions{Engine: t.Data.Engine, Gamma: gamma, Seed: t.Data.Seed}
		var result *fixedrank.Metric
		var err error
		if t.Labels != nil {
			opts.MaxPairs = itmlPairs
			result, err = fixedrank.FitITML(ctx, x, partition.Pick(t.Labels, rows), opts)
		} else {
			result, err = fixedrank.FitITMLPairs(ctx, x, slices.DeleteFunc(slices.Clone(t.Pairs), func(p pair) bool { return p.I == p.J }), opts)
		}
		if err != nil {
			return identity(x.RawMatrix().Cols, x.RawMatrix().Cols), err
		}
		return kernels.ViewOf(result.Factor()), nil
	}
	best, err := tune(ctx, w, t, func(w *linalg.Workspace, fold partition.Fold) ([][]int, error) {
		return collect(ctx, w, len(gammas), func(w *linalg.Workspace, g int) ([]int, error) {
			f, err := fit(fold.Train, gammas[g])
			if err != nil && !errors.Is(err, fixedrank.ErrPairs) {
				return nil, err
			}
			return euclidean(product(w, kernels.ViewOf(z), f.T())).nearest(ctx, w, fold.Held, fold.Train, t.Labels)
		})
	})
	if err != nil {
		return nil, err
	}
	t.Choose("gamma", gammas[best])
	f, err := fit(partition.Range(0, len(t.Items)), gammas[best])
	if errors.Is(err, fixedrank.ErrPairs) {
		t.Warn("the distance stays log-Euclidean: " + err.Error())
	} else if err != nil {
		return nil, err
	}
	return func(_ context.Context, w *linalg.Workspace, items []int) (measure, error) {
		before := kernels.ViewOf(coordinates(w, items))
		after := product(w, before, f.T())
		return func(w *linalg.Workspace, i, j int) (float64, error) {
			outside := all.Row(items[i])[items[j]] - w.Kernels().SqDistance(before.Row(i), before.Row(j))
			return outside + w.Kernels().SqDistance(after.Row(i), after.Row(j)), nil
		}, nil
	}, nil
}

// spanOf returns a function that gives items orthonormal coordinates in the affine
// span of the training items, from all squared distances D.
//
// Centred on both sides, −D/2 is the Gram matrix V·Λ·Vᵀ of the training items. An
// item at squared distances d from them lies at −Λ^(−1/2)·Vᵀ·(d − mean d)/2.
func spanOf(w *linalg.Workspace, all matrix, training []int) (func(*linalg.Workspace, []int) *mat.Dense, error) {
	gram := submatrix(all, training, training)
	means := mats.Centre(w.Kernels(), gram)
	halve := func(rows matrix) matrix {
		for i := range height(rows) {
			row := rows.Row(i)
			floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
			floats.Scale(-0.5, row)
		}
		return rows
	}
	s, err := rangeOf(w, halve(gram))
	if err != nil {
		return nil, err
	}
	if len(s.energy) == 0 {
		return nil, kernel.ErrInseparable
	}
	for i, e := range s.energy {
		floats.Scale(1/math.Sqrt(e), s.basis.Row(i))
	}
	return func(w *linalg.Workspace, items []int) *mat.Dense {
		rows := submatrix(all, items, training)
		for i := range items {
			floats.Sub(rows.Row(i), means)
		}
		return dense(w, product(w, halve(rows), s.basis.T()))
	}, nil
}
