package leml

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lbfgs"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// MapOptions configure FitMap. The zero value is the default.
type MapOptions struct {
	// Engine runs the fit and its Map. Nil is the default engine.
	Engine *kernels.Engine
	// Rank is the order k of the mapped matrices, or that of the items if it is less. Zero means 80.
	Rank int
	// MaxIterations bounds the steps of L-BFGS. Stopping early regularises. Zero means 20.
	MaxIterations int
	// Logged is as in [Options].
	Logged bool
	// Seed fixes the sample of neighbours.
	Seed uint64
	// Progress, if set, is told of each iteration.
	Progress func(done, total int)
}

const (
	// sharpness multiplies a squared distance that is relative to the mean of them.
	sharpness = 10
	// neighbourhood is the most items among which an item looks for its neighbours, and kinRun
	// how many of a class stay together when there are more.
	neighbourhood, kinRun = 320, 8
)

// FitMap learns the map T ↦ Wᵀ·T·W itself from labelled logarithms. With Dᵢⱼ = ‖Wᵀ·(Tᵢ − Tⱼ)·W‖²
// and its mean μ, item i picks neighbour j with a probability pᵢⱼ ∝ exp(−10·Dᵢⱼ/μ). W minimises
//
//	−meanᵢ log Σ pᵢⱼ over the j of i's class + ‖W − W₀‖²/k,
//
// where W₀ holds the top k eigenvectors of Σ (Tᵢ − T̄)². Beyond 320 items, an item's neighbours are a
// sample of that many, so that time is linear in the items and the memory is bounded.
func FitMap(ctx context.Context, logs linalg.Collection, labels []int, opts MapOptions) (*Map, error) {
	if err := argument.Labels(argument.Len(logs), labels); err != nil {
		return nil, err
	}
	if members := partition.Members(labels); len(members) < 2 || len(members) == len(labels) {
		return nil, fmt.Errorf("%w: learning a map needs two classes, and two items of one of them", ErrPairs)
	}
	var terms []term
	for _, items := range neighbourhoods(labels, opts.Seed) {
		terms = append(terms, term{items, neighbourLoss(partition.Pick(labels, items), float64(len(items))/float64(len(labels)))})
	}
	return fitMap(ctx, logs, terms, opts)
}

// FitMapPairs is FitMap for pairs of both kinds. With μ halfway between the mean D of each kind, the
// loss is the logistic one of 10·(D/μ − 1), in which the two kinds weigh alike.
func FitMapPairs(ctx context.Context, logs linalg.Collection, pairs []Pair, opts MapOptions) (*Map, error) {
	if _, err := indices(pairs, argument.Len(logs)); err != nil {
		return nil, err
	} else if !pairing.Mixed(pairs) {
		return nil, fmt.Errorf("%w: learning a map needs pairs of the same class and of different ones", ErrPairs)
	}
	items, local := pairing.Compact(pairs)
	return fitMap(ctx, logs, []term{{items, pairLoss(local)}}, opts)
}

// neighbourhoods deals the items to groups of about equal size, in runs of one class.
func neighbourhoods(labels []int, seed uint64) [][]int {
	groups := make([][]int, (len(labels)+neighbourhood-1)/neighbourhood)
	if len(groups) == 1 {
		return [][]int{partition.Range(0, len(labels))}
	}
	var runs [][]int
	rng := seeded(seed)
	for _, items := range partition.Members(labels) {
		items = partition.Pick(items, rng.Perm(len(items)))
		for count, i := (len(items)+kinRun-1)/kinRun, 0; i < count; i++ {
			runs = append(runs, items[i*len(items)/count:(i+1)*len(items)/count])
		}
	}
	dealt := 0
	for _, run := range partition.Pick(runs, rng.Perm(len(runs))) {
		g := dealt * len(groups) / len(labels)
		groups[g], dealt = append(groups[g], run...), dealt+len(run)
	}
	return groups
}

func fitMap(ctx context.Context, logs linalg.Collection, terms []term, opts MapOptions) (m *Map, err error) {
	if opts.Rank < 0 || opts.MaxIterations < 0 {
		return nil, fmt.Errorf("%w: the rank and the iterations cannot be negative", ErrOption)
	}
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		if !opts.Logged {
			if err := checkLogged(ctx, w, logs); err != nil {
				return err
			}
		}
		done, total := 0, cmp.Or(opts.MaxIterations, 20)
		f, lift, err := spanObjective(ctx, w, logs, terms, min(cmp.Or(opts.Rank, 80), logs.Dim()), total)
		if err != nil {
			return err
		}
		var gradient []float64
		rows, err := lbfgs.Problem[[]float64]{
			Value:    func(rows []float64) (value float64) { value, gradient = f.at(ctx, rows); return value },
			Gradient: func([]float64) []float64 { return gradient },
			Move: func(rows, direction []float64, t float64) ([]float64, bool) {
				return floats.AddScaledTo(make([]float64, len(rows)), rows, t, direction), true
			},
			Memory: 5, Iterations: total,
			Step: func(converged bool) {
				if done++; converged {
					done = total
				}
				if opts.Progress != nil {
					opts.Progress(done, total)
				}
			},
		}.Minimise(ctx, w.Kernels(), f.start)
		if err != nil {
			return err
		}
		m = &Map{engine: opts.Engine, rows: lift(mat.NewDense(f.k, f.d, rows))}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}
