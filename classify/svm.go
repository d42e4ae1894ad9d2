package classify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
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
}

// SVM is a support vector machine for each two classes, as in scikit-learn's SVC. Of two classes,
// each scores the decision value in its favour. More score their wins, and the first of equals is
// chosen. It is safe for concurrent use.
type SVM struct {
	Engine  *kernels.Engine
	Classes []int
	// Map gives the decision values of the classes (0, 1), (0, 2), … (1, 2), …, positive for the
	// later one. It takes a vector or, with Support, its kernel values against those rows.
	kernel.Map
	Support *mat.Dense
	Gamma   float64
}

// FitSVM fits the machines to the rows of x.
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
		members, duels := partition.Members(labels), combin.Combinations(len(t.classes), 2)
		coef := mat.NewDense(n, len(duels), nil)
		c.Offset = make([]float64, len(duels))
		err := w.Each(ctx, len(duels), func(w *linalg.Workspace, j int) (err error) {
			items := slices.Concat(members[duels[j][0]], members[duels[j][1]])
			y, cost := slices.Repeat([]float64{1}, len(items)), partition.Pick(t.weights, items)
			floats.Scale(-1, y[:len(members[duels[j][0]])])
			floats.Scale(cmp.Or(opts.C, 1), cost)
			var found []float64
			found, c.Offset[j], err = c.problem(w.Kernels(), kernels.ViewOf(mats.Rows(t.x, items)), y, cost).Solve(ctx, w.Kernels())
			for place, v := range found {
				coef.Set(items[place], j, v)
			}
			return err
		})
		if err != nil {
			return err
		}
		if opts.RBF {
			support := slices.DeleteFunc(partition.Range(0, n), func(i int) bool { return floats.Norm(coef.RawRowView(i), 1) == 0 })
			c.Support, c.Coef = mats.Rows(x, support), mats.Rows(coef, support)
			return nil
		}
		c.Coef = mats.Product(w.Kernels(), kernels.ViewOf(t.x).T(), kernels.ViewOf(coef))
		for j, v := range t.mean {
			floats.AddScaled(c.Offset, -v, c.Coef.RawRowView(j))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// kernelValues bounds the kernel values that a machine holds: 128 MB.
var kernelValues = 1 << 24

// problem returns the dual problem of the rows of x. A kernel matrix too large to hold is
// computed a row at a time, and the oldest rows make room.
func (c *SVM) problem(k *kernels.Workspace, x kernels.Matrix, y, cost []float64) svm.Problem {
	n, d := x.Dims()
	height := n
	if n > kernelValues/n {
		height = 1
	}
	blocks, diagonal := map[int]kernels.Matrix{}, slices.Repeat([]float64{1}, n)
	var held []int
	for i := 0; i < n && c.Gamma == 0; i++ {
		diagonal[i] = k.Dot(x.Row(i), x.Row(i))
	}
	return svm.Problem{Diagonal: diagonal, Y: y, Cost: cost, Row: func(i int) []float64 {
		first := i - i%height
		block, ok := blocks[first]
		if !ok {
			if len(held) > kernelValues/n {
				delete(blocks, held[0])
				held = held[1:]
			}
			block = mats.Zeros(height, n)
			c.between(k, block, x.Slice(first, first+height, 0, d), x)
			blocks[first], held = block, append(held, first)
		}
		return block.Row(i - first)
	}}
}

// between sets dst to the kernel values of the rows of a and b.
func (c *SVM) between(k *kernels.Workspace, dst, a, b kernels.Matrix) {
	if c.Gamma == 0 {
		k.Mul(dst, 1, a, b.T(), 0)
		return
	}
	k.SqDistances(dst, a, b)
	rows, _ := dst.Dims()
	for i := range rows {
		for j, v := range dst.Row(i) {
			dst.Row(i)[j] = math.Exp(-c.Gamma * v)
		}
	}
}

// Scores sets dst, which is resized if it is empty, to a row for each row of x and a column for
// each class. It returns the labels that score highest.
func (c *SVM) Scores(ctx context.Context, dst, x *mat.Dense) ([]int, error) {
	n, d := x.Dims()
	inputs, length := c.Coef.RawMatrix().Rows, c.Coef.RawMatrix().Rows
	if c.Support != nil {
		_, length = c.Support.Dims()
	}
	if err := checkVectors(x, length); err != nil {
		return nil, err
	}
	mats.Resize(dst, n, len(c.Classes))
	dst.Zero()
	err := linalg.With(c.Engine, func(w *linalg.Workspace) error {
		const height = 256
		for lo, duels := 0, combin.Combinations(len(c.Classes), 2); lo < n && ctx.Err() == nil; lo += height {
			rows := x.Slice(lo, min(lo+height, n), 0, d).(*mat.Dense)
			if c.Support != nil {
				values := mat.NewDense(min(height, n-lo), inputs, nil)
				c.between(w.Kernels(), kernels.ViewOf(values), kernels.ViewOf(rows), kernels.ViewOf(c.Support))
				rows = values
			}
			decisions := c.Apply(w, rows)
			if err := checkFinite(decisions, linalg.ErrOverflow); err != nil {
				return linalg.Renumber(err, func(i int) int { return lo + i })
			}
			for i := range min(height, n-lo) {
				scores := dst.RawRowView(lo + i)
				for j, v := range decisions.RawRowView(i) {
					switch {
					case len(duels) == 1:
						scores[0], scores[1] = 0-v, v
					case v > 0:
						scores[duels[j][1]]++
					default:
						scores[duels[j][0]]++
					}
				}
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return mats.Best(dst, c.Classes), nil
}
