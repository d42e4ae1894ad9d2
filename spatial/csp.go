package spatial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// CSP is common spatial patterns: filters whose variances tell the classes apart.
type CSP struct {
	Engine  *kernels.Engine
	Filters *mat.Dense // a row for each, the best first
}

// FitCSP finds count filters, or as many as the matrices span, from the arithmetic mean of each
// class. For two classes they are the eigenvectors of C₁ against C₀ + C₁ whose eigenvalues are
// farthest from ½. For more they diagonalise the means jointly, and are ranked by their mutual
// information with the class (Grosse-Wentrup and Buss, 2008).
func FitCSP(ctx context.Context, x linalg.Collection, labels []int, count int, e *kernels.Engine) (csp *CSP, err error) {
	members, err := classesOf(argument.Len(x), labels)
	if err = cmp.Or(err, checkCount("filters", count)); err != nil {
		return nil, err
	}
	d := x.Dim()
	if err := memory.Check("the means of the classes", 2*len(members)+x.Len(), d, d); err != nil {
		return nil, err
	}
	means, total := linalg.MakeBatch(len(members), d), mat.NewSymDense(d, nil)
	for c, items := range members {
		if _, err := spd.Mean(ctx, means.At(c), spd.Euclid, linalg.Select(x, items), spd.MeanOptions{Engine: e}); err != nil {
			return nil, linalg.Renumber(err, func(i int) int { return items[i] })
		}
		total.AddSym(total, means.At(c))
	}
	err = linalg.With(e, func(w *linalg.Workspace) error {
		whitener, err := whiten(w, kernels.ViewOfSym(total))
		if err != nil {
			return err
		}
		rank, _ := whitener.Dims()
		frame := mat.NewDense(rank, d, nil)
		if w.Kernels().Copy(kernels.ViewOf(frame), whitener); len(members) > 2 && rank == d {
			frame = mats.Eye(d, d) // The sweeps are few, so their start matters.
		}
		inner := linalg.MakeBatch(len(members), rank)
		if err := w.CongruenceBatch(ctx, inner, frame, means); err != nil {
			return err
		}
		var rows *mat.Dense
		var merits []float64
		if len(members) == 2 {
			merits, rows, err = mats.Spectrum(w, mat.DenseCopyOf(inner.At(1)))
			for j, v := range merits {
				merits[j] = math.Abs(v - 0.5)
			}
		} else if err = w.Check(ctx, linalg.Log, inner); err != nil {
			return errors.New("the mean of a class is singular; estimate the covariances with shrinkage")
		} else if rows, err = diagonalise(ctx, w.Kernels(), inner); err == nil {
			merits = information(rows, inner, members)
		}
		if err != nil {
			return err
		}
		order := partition.Range(0, rank)
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(merits[b], merits[a]) })
		csp = &CSP{e, mats.Product(w.Kernels(), kernels.ViewOf(mats.Rows(rows, order[:min(count, rank)])), kernels.ViewOf(frame))}
		return nil
	})
	return csp, err
}

// information scales each filter to a mean variance of 1 over the classes, and returns
// −Σ p·log √v − 3/16·(Σ p·(v² − 1))² for its variance v in each class of share p. filtered holds
// the class means after the filters.
func information(filters *mat.Dense, filtered *linalg.Batch, members [][]int) []float64 {
	merits, variances, n := make([]float64, filtered.Dim()), make([]float64, len(members)), len(slices.Concat(members...))
	for j := range merits {
		for c := range members {
			variances[c] = filtered.At(c).At(j, j)
		}
		mean, excess := stat.Mean(variances, nil), 0.0
		floats.Scale(1/math.Sqrt(mean), filters.RawRowView(j))
		for c, items := range members {
			p, v := float64(len(items))/float64(n), variances[c]/mean
			merits[j] -= p * math.Log(v) / 2
			excess += p * (v*v - 1)
		}
		merits[j] -= 3.0 / 16 * excess * excess
	}
	return merits
}

// Transform returns a row for each matrix: the logarithms of its variances along the filters.
func (c *CSP) Transform(ctx context.Context, x linalg.Collection) (*mat.Dense, error) {
	count, d := c.Filters.Dims()
	if err := checkOrder(x, d); err != nil {
		return nil, err
	}
	if err := memory.Check("the filtered matrices", x.Len(), count, count+1); err != nil {
		return nil, err
	}
	filtered := linalg.MakeBatch(x.Len(), count)
	err := linalg.With(c.Engine, func(w *linalg.Workspace) error {
		dense, err := w.Dense(ctx, x)
		if err = cmp.Or(err, w.Check(ctx, linalg.Sqrt, x)); err != nil {
			return err
		}
		return w.CongruenceBatch(ctx, filtered, c.Filters, dense)
	})
	if err != nil {
		return nil, err
	}
	features := make([]float64, x.Len()*count)
	for at := range features {
		i, j := at/count, at%count
		v := filtered.Data()[at*count+j]
		if features[at] = math.Log(v); !(v > 0) {
			return nil, &linalg.MatrixError{Index: i, Indices: []int{i}, Err: linalg.ErrNotPositiveDefinite, Detail: fmt.Sprint("it has no variance along filter ", j)}
		}
	}
	return mat.NewDense(x.Len(), count, features), nil
}
