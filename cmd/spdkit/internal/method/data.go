package method

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// Data is items without labels, and the work on them that is done at most once,
// when it is first asked for. It is safe for concurrent use. Nobody may modify
// what its methods return.
type Data struct {
	pipeline.Items
	pipeline.Options

	slots sync.Map // From name to *slot.
	pairs sync.Map // From a measuredPair to its distance.
	heads sync.Map // From the text of a pipeline to the halves of its Split, which reads the data.
}

// halves are the first steps of a pipeline that need no training, and the rest.
type halves struct {
	head *pipeline.Fitted
	rest *pipeline.Pipeline
}

func (d *Data) split(ctx context.Context, p *pipeline.Pipeline, pairs bool) (h halves, err error) {
	name := fmt.Sprint(p, pairs)
	if known, ok := d.heads.Load(name); ok {
		return known.(halves), nil
	}
	if h.head, h.rest, err = p.Split(ctx, d.Items, pairs, d.Options); err == nil {
		d.heads.Store(name, h)
	}
	return h, err
}

// after returns the items after the first steps of a pipeline.
func (d *Data) after(ctx context.Context, head *pipeline.Fitted) (pipeline.Items, error) {
	if head.Name() == "" {
		return d.Items, nil
	}
	return Shared(ctx, d, head.Name(), func(ctx context.Context) (pipeline.Items, error) {
		return head.Transform(ctx, d.Items, pipeline.TransformOptions{Log: true})
	})
}

// through returns the matrices that a step gives, which learns nothing.
func (d *Data) through(ctx context.Context, step pipeline.Step) (linalg.Collection, error) {
	p, err := pipeline.New(step)
	if err != nil {
		return nil, err
	}
	h, err := d.split(ctx, p, false)
	if err != nil {
		return nil, err
	} else if len(h.rest.Steps()) > 0 {
		return nil, errors.New("the matrices share a null space, which only the methods that have steps can leave out")
	}
	x, err := d.after(ctx, h.head)
	return x.SPD, err
}

// Matrices returns the SPD matrix of every item: its embedding, if it is a set.
func (d *Data) Matrices(ctx context.Context) (x linalg.Collection, err error) {
	x = d.SPD
	if d.Kind() == pipeline.Sets {
		if x, err = d.through(ctx, pipeline.Embedding(d.Embedding)); err != nil || !d.Embedding.Plain {
			return x, err
		}
	}
	// Checked here, so that an error gives the index in the data and not in a split.
	return Shared(ctx, d, "check of the matrices", func(ctx context.Context) (linalg.Collection, error) {
		return x, spd.Validate(ctx, x, spd.Options{Engine: d.Engine})
	})
}

// Logs returns the logarithms of [Data.Matrices], in the same form.
func (d *Data) Logs(ctx context.Context) (linalg.Collection, error) {
	return d.through(ctx, &pipeline.Log{})
}

// SqDistances returns the squared distances between all pairs of items. For
// spd.Stein that is the Stein divergence.
func (d *Data) SqDistances(ctx context.Context, m spd.Metric) (*mat.Dense, error) {
	name, items := m.String()+" distances", d.Matrices
	if m == spd.LogEuclid {
		items, m = d.Logs, spd.Euclid
	}
	return Shared(ctx, d, name, func(ctx context.Context) (*mat.Dense, error) {
		x, err := items(ctx)
		if err = cmp.Or(err, memory.Check("the table of "+name, 2, d.Len(), d.Len())); err != nil {
			return nil, err
		}
		dst := mat.NewDense(x.Len(), x.Len(), nil)
		return dst, spd.SqDistances(ctx, dst, m, x, nil, spd.Options{Engine: d.Engine})
	})
}

type measuredPair struct {
	spd.Metric
	pairing.Pair
}

// pairDistances returns the distance of each pair. It computes only those that no earlier call
// asked for, and their time counts for the caller that first needs them.
func (d *Data) pairDistances(ctx context.Context, m spd.Metric, pairs []pairing.Pair) ([]float64, error) {
	x, err := d.Matrices(ctx)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(pairs), func(p pairing.Pair) bool {
		_, known := d.pairs.Load(measuredPair{m, p})
		return known
	})
	distances := make([]float64, len(pairs))
	if err := spd.PairDistances(ctx, distances[:len(missing)], m, x, pairing.Ends(missing), spd.Options{Engine: d.Engine}); err != nil {
		return nil, err
	}
	for k, p := range missing {
		d.pairs.Store(measuredPair{m, p}, distances[k])
	}
	for k, p := range pairs {
		known, _ := d.pairs.Load(measuredPair{m, p})
		distances[k] = known.(float64)
	}
	return distances, nil
}

// Renumber makes an error about an item of a selection name it by its index in
// the data, where items is the selection.
func Renumber(err error, items []int) error {
	return linalg.Renumber(err, func(i int) int { return items[i] })
}
