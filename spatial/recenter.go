package spatial

import (
	"cmp"
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Recenter whitens the matrices of each group, such as a session or a subject, by their own mean
// under m. It needs no labels, so it serves new sessions too. A group must have two matrices or more.
func Recenter(ctx context.Context, x linalg.Collection, groups []int, m spd.Metric, e *kernels.Engine) (*linalg.Batch, error) {
	if err := argument.Labels(argument.Len(x), groups); err != nil || len(groups) == 0 {
		return nil, cmp.Or(err, spd.ErrEmpty)
	}
	if err := memory.Check("recentring the matrices", x.Len(), x.Dim(), x.Dim()); err != nil {
		return nil, err
	}
	whitened, size := linalg.MakeBatch(x.Len(), x.Dim()), x.Dim()*x.Dim()
	for _, items := range partition.Members(groups) {
		if len(items) == 1 {
			return nil, &linalg.MatrixError{Index: items[0], Indices: items, Err: errAlone, Detail: "whitened by its own mean, it would be the identity"}
		}
		var mean mat.SymDense
		some, part := linalg.Select(x, items), linalg.MakeBatch(len(items), x.Dim())
		_, err := spd.Mean(ctx, &mean, m, some, spd.MeanOptions{Engine: e})
		if err == nil {
			err = spd.Recenter(ctx, part, some, &mean, nil, spd.Options{Engine: e})
		}
		if err != nil {
			return nil, linalg.Renumber(err, func(i int) int { return items[i] })
		}
		for j, i := range items {
			copy(whitened.Data()[i*size:][:size], part.Data()[j*size:])
		}
	}
	return whitened, nil
}

var errAlone = errors.New("is alone in its group")
