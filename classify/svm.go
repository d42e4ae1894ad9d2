package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/internal/svm"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// SVMOptions configure FitSVM. The zero value is the default.
type SVMOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// C weighs the violations of the margin. Zero means 1.
	C float64
	// RBF asks for the kernel exp(−γ·‖a − b‖²) in place of the inner product. 1/γ is the number
	// of features times the variance of all the training values.
	RBF bool
	// Balanced weighs the items so that every class counts alike.
	Balanced bool
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// SVM is a support vector machine for each two classes, as in scikit-learn's SVC. Of two classes,
// each scores the decision value in its favour. More score their wins plus s/(3·(|s| + 1)), where s is
// the sum of the decision values in their favour. The class with most wins is chosen, and the first of
// equals, whatever their s. It is safe for concurrent use.
type SVM struct {
	Engine  *kernels.Engine
	Classes []int
	// Map gives the decision values of the classes (0, 1), (0, 2), … (1, 2), …, positive for the
	// later one. It takes a vector or, with Support, its kernel values against those rows.
	kernel.Map
	Support *mat.Dense
	Gamma   float64
}

// FitSVM fits the machines to the rows of x. Linear ones take time linear in the items, once those
// are over a thousand and over four times the features.
func FitSVM(ctx context.Context, x *mat.Dense, labels []int, opts SVMOptions) (c *SVM, err error) {
	if err := checkCost(opts.C); err != nil {
		return nil, err
	}
	err = withLabelled(x, labels, opts.Balanced, opts.Engine, func(w *linalg.Workspace, t labelled) error {
		n, d := x.Dims()
		c = &SVM{Engine: opts.Engine, Classes: t.classes}
		if all := t.x.RawMatrix().Data; opts.RBF {
			spread := floats.Dot(all, all)/float64(n) + float64(d)*stat.PopVariance(t.mean, nil)
			c.Gamma = 1 / cmp.Or(spread, 1)
		}
		// A machine has a coefficient for each item, or if it is linear a weight for each feature.
		inputs, classes := d, float64(len(t.classes))
		if opts.RBF {
			inputs = n
		}
		if err := memory.Check(fmt.Sprintf("a machine for each two of %v classes", classes), classes*(classes-1)/2, float64(2*inputs+8)); err != nil {
			return err
		}
		members, duels := partition.Members(labels), combin.Combinations(len(t.classes), 2)
		c.Coef, c.Offset = mat.NewDense(inputs, len(duels), nil), make([]float64, len(duels))
		w.Progress = opts.Progress
		var tell progress.Func // The steps of a machine show only if it is alone.
		if len(duels) == 1 {
			tell = opts.Progress
		}
		err := w.Each(ctx, len(duels), func(w *linalg.Workspace, j int) (err error) {
			k, items := w.Kernels(), slices.Concat(members[duels[j][0]], members[duels[j][1]])
			rows, y, cost := kernels.ViewOf(mats.Rows(t.x, items)), slices.Repeat([]float64{1}, len(items)), partition.Pick(t.weights, items)
			floats.Scale(-1, y[:len(members[duels[j][0]])])
			floats.Scale(cmp.Or(opts.C, 1), cost)
			var found []float64
			if opts.RBF {
				found, c.Offset[j], err = svm.OnRows(k, rows, c.Gamma, y, cost).Solve(ctx, k, tell)
				for place, v := range found {
					c.Coef.Set(items[place], j, v)
				}
			} else if found, c.Offset[j], err = svm.Linear(ctx, k, rows, y, cost, tell); err == nil {
				c.Coef.SetCol(j, found)
				c.Offset[j] -= k.Dot(found, t.mean)
			}
			return err
		})
		if err == nil && opts.RBF {
			support := slices.DeleteFunc(partition.Range(0, n), func(i int) bool { return floats.Norm(c.Coef.RawRowView(i), 1) == 0 })
			c.Support, c.Coef = mats.Rows(x, support), mats.Rows(c.Coef, support)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Scores sets dst, which is resized if it is empty, to a row for each row of x and a column for
// each class. It returns the labels that win most often.
func (c *SVM) Scores(ctx context.Context, dst, x *mat.Dense) ([]int, error) {
	n, d := x.Dims()
	inputs, length := c.Coef.RawMatrix().Rows, c.Coef.RawMatrix().Rows
	if c.Support != nil {
		_, length = c.Support.Dims()
	}
	if err := checkVectors(x, length); err != nil {
		return nil, err
	}
	if err := resize(dst, n, len(c.Classes)); err != nil {
		return nil, err
	}
	dst.Zero()
	labels, sums := make([]int, n), make([]float64, len(c.Classes))
	err := linalg.With(c.Engine, func(w *linalg.Workspace) error {
		height := max(1, min(256, 1<<24/len(c.Offset)))
		for lo, duels := 0, combin.Combinations(len(c.Classes), 2); lo < n && ctx.Err() == nil; lo += height {
			rows := x.Slice(lo, min(lo+height, n), 0, d).(*mat.Dense)
			if c.Support != nil {
				values := mat.NewDense(min(height, n-lo), inputs, nil)
				svm.Kernel(w.Kernels(), kernels.ViewOf(values), kernels.ViewOf(rows), kernels.ViewOf(c.Support), c.Gamma)
				rows = values
			}
			decisions := c.Apply(w, rows)
			if err := checkFinite(decisions, linalg.ErrOverflow); err != nil {
				return linalg.Renumber(err, func(i int) int { return lo + i })
			}
			for i := range min(height, n-lo) {
				scores := dst.RawRowView(lo + i)
				clear(sums)
				for j, v := range decisions.RawRowView(i) {
					earlier, later := duels[j][0], duels[j][1]
					sums[earlier] -= v
					sums[later] += v
					if v > 0 {
						scores[later]++
					} else {
						scores[earlier]++
					}
				}
				labels[lo+i] = c.Classes[floats.MaxIdx(scores)]
				if len(duels) == 1 {
					copy(scores, sums)
					continue
				}
				for class, s := range sums {
					scores[class] += s / (math.Abs(s) + 1) / 3
				}
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}
