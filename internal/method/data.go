package method

import (
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Data is items without labels, and the work on them that is done at most once,
// when it is first asked for. It is safe for concurrent use. Nobody may modify
// what its methods return.
type Data struct {
	// Exactly one of Sets, SPD and Vectors holds the items.
	Sets    spd.Sets
	SPD     linalg.Collection
	Vectors *mat.Dense // A row for each item.

	// Embedding turns sets into SPD matrices. Its Engine and Log are not read.
	Embedding spd.EmbedOptions
	Engine    *kernels.Engine

	slots sync.Map // From name to *slot.
	pairs sync.Map // From name to *pairTable.
}

// Kind returns what the items are.
func (d *Data) Kind() Kind {
	switch {
	case d.Sets != nil:
		return Sets
	case d.SPD != nil:
		return SPD
	}
	return Vectors
}

// Len returns the number of items.
func (d *Data) Len() int {
	switch d.Kind() {
	case Sets:
		return d.Sets.Len()
	case SPD:
		return d.SPD.Len()
	}
	return d.Vectors.RawMatrix().Rows
}

// Set returns a new copy of set i, with a row for each image.
func (d *Data) Set(i int) *mat.Dense {
	samples, features := d.Sets.Dims(i)
	return mat.DenseCopyOf(mat.NewDense(samples, features, d.Sets.Set(nil, i)))
}

// Matrices returns the SPD matrix of every item: its embedding, if it is a set.
func (d *Data) Matrices(ctx context.Context) (linalg.Collection, error) {
	if d.SPD != nil {
		// Checked here, so that an error gives the index in the data and not in a split.
		return Shared(ctx, d, "check of the matrices", func(ctx context.Context) (linalg.Collection, error) {
			return d.SPD, spd.Validate(ctx, d.SPD, spd.Options{Engine: d.Engine})
		})
	}
	return Shared(ctx, d, "embedding", func(ctx context.Context) (linalg.Collection, error) {
		return d.embed(ctx, false)
	})
}

// Logs returns the logarithms of [Data.Matrices], in the same form.
func (d *Data) Logs(ctx context.Context) (linalg.Collection, error) {
	return Shared(ctx, d, "logarithms", func(ctx context.Context) (logs linalg.Collection, err error) {
		if d.Sets != nil {
			return d.embed(ctx, true)
		}
		err = linalg.With(d.Engine, func(w *linalg.Workspace) error {
			logs, err = w.ApplyAll(ctx, linalg.Log, d.SPD)
			return err
		})
		return logs, err
	})
}

func (d *Data) embed(ctx context.Context, log bool) (linalg.Collection, error) {
	opts := d.Embedding
	opts.Engine, opts.Log = d.Engine, log
	return spd.Embed(ctx, d.Sets, opts)
}

// Gram returns tr(log Xᵢ·log Xⱼ) for all pairs of items.
func (d *Data) Gram(ctx context.Context) (*mat.Dense, error) {
	return d.ofLogs(ctx, "inner products of logarithms", (*linalg.Workspace).Gram)
}

// SqDistances returns the squared distances between all pairs of items. For
// spd.Stein that is the Stein divergence.
func (d *Data) SqDistances(ctx context.Context, m spd.Metric) (*mat.Dense, error) {
	name := m.String() + " distances"
	if m == spd.LogEuclid {
		return d.ofLogs(ctx, name, (*linalg.Workspace).SqDistances)
	}
	return Shared(ctx, d, name, func(ctx context.Context) (*mat.Dense, error) {
		x, err := d.Matrices(ctx)
		if err != nil {
			return nil, err
		}
		dst := mat.NewDense(x.Len(), x.Len(), nil)
		return dst, spd.SqDistances(ctx, dst, m, x, nil, spd.Options{Engine: d.Engine})
	})
}

// ofLogs shares a table over all pairs of logarithms.
func (d *Data) ofLogs(ctx context.Context, name string,
	fill func(w *linalg.Workspace, ctx context.Context, dst *mat.Dense, a, b linalg.Collection) error,
) (*mat.Dense, error) {
	return Shared(ctx, d, name, func(ctx context.Context) (*mat.Dense, error) {
		logs, err := d.Logs(ctx)
		if err != nil {
			return nil, err
		}
		dst := mat.NewDense(logs.Len(), logs.Len(), nil)
		return dst, linalg.With(d.Engine, func(w *linalg.Workspace) error { return fill(w, ctx, dst, logs, nil) })
	})
}

// Renumber makes an error about a matrix of a selection name it by its index in
// the data, where items is the selection.
func Renumber(err error, items []int) error {
	if m, ok := errors.AsType[*linalg.MatrixError](err); ok && m.Index >= 0 && m.Index < len(items) {
		return m.Renumbered(func(i int) int { return items[i] })
	}
	return err
}
