package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

type tangentCmd struct {
	Input  string `arg:"" help:"SPD matrices or sets."`
	Metric string `default:"riemann" placeholder:"NAME" choices:"${tangents}" help:"One of ${tangents}. The default is the first."`
	Base   string `placeholder:"FILE" help:"One matrix to use as the base point, such as the mean of the training data."`
	outputFlag
	keepGoingFlag
	sourceFlags

	base mat.Symmetric // What --base holds.
}

var tangentMetrics = []string{"riemann", "logeuclid", "wasserstein", "euclid"}

func (tangentCmd) Help() string {
	return examples("tangent train.npy --metric riemann -o vectors.npy", "tangent test.npy --base train-mean.npy -o vectors.csv")
}

func (c *tangentCmd) Run(a *app) error {
	if !slices.Contains(tangentMetrics, strings.ToLower(c.Metric)) {
		return fmt.Errorf("--metric %s has no tangent vectors; choose from %s", c.Metric, strings.Join(tangentMetrics, ", "))
	}
	metric, err := spd.ParseMetric(c.Metric)
	if err = cmp.Or(err, c.check()); err != nil {
		return err
	}
	matrices, failed, err := c.load(a)
	if err != nil {
		return err
	}
	// Items that fail are left out of the base point too.
	var vectors *mat.Dense
	d, rest := failed.data, failed.rest()
	for vectors == nil && len(rest) > 0 {
		some, err := matrices(rest)
		if err == nil {
			vectors, err = c.vectors(a, metric, some)
		}
		if e := itemFault(err); e != nil {
			failed.add(e.Renumbered(func(i int) int { return rest[i] }))
			rest = failed.rest()
		} else if err != nil {
			return fmt.Errorf("%s: %w", c.Input, err)
		}
		if !c.KeepGoing && failed.first != nil {
			break
		}
	}
	if err := failed.settle(a, nil); err != nil {
		return err
	}
	values, width := flat(vectors), vectors.RawMatrix().Cols
	if len(rest) < d.N {
		values = make([]float64, d.N*width)
		for k, i := range rest {
			copy(values[i*width:], vectors.RawRowView(k))
		}
		failed.blank(values)
	}
	return a.save(c.Output, withLabels(perItem("X", d, values, width), d)...)
}

// load returns a function that gives the matrices of some of the items.
func (c *tangentCmd) load(a *app) (matrices func(items []int) (linalg.Collection, error), failed *failures, err error) {
	embedding, err := c.embedFlags.options(a)
	if err != nil {
		return nil, nil, err
	}
	opts := c.labelOptions(a)
	opts.Prefer = dataset.SPD
	d, err := a.load(c.Input, c.dataFlags, c.imageFlags, opts)
	if err != nil {
		return nil, nil, err
	}
	failed = &failures{keepGoingFlag: c.keepGoingFlag, path: c.Input, data: d}
	side := d.Dim
	if d.Kind == dataset.Sets {
		if !c.Plain {
			side++
		}
		_, err = itemsOf(c.Input, d)
		embedding = a.withUnits(embedding, d)
		matrices = func(items []int) (linalg.Collection, error) {
			return spd.Embed(a.ctx, model.Data{Sets: d.Sets()}.Select(items).Sets, embedding)
		}
	} else if err = checkSquare(c.Input, d); err == nil {
		a.ignore(c.Input+" holds no sets", embedFlagNames...)
		batch, bad := matricesOf(d)
		err = failed.add(bad)
		matrices = func(items []int) (linalg.Collection, error) {
			if len(items) == d.N {
				return batch, nil
			}
			return linalg.Select(batch, items), nil
		}
	}
	if err = cmp.Or(err, fits(d.N, side*(side+1)/2)); err == nil && c.Base != "" {
		c.base, err = c.loadBase(a, side)
	}
	return matrices, failed, err
}

func (c *tangentCmd) vectors(a *app, metric spd.Metric, matrices linalg.Collection) (*mat.Dense, error) {
	base, err := c.base, error(nil)
	if base == nil {
		if base, err = a.centre(metric, matrices, false); err != nil {
			return nil, err
		}
		if matrices.Len() == 1 {
			return nil, errors.New("one matrix is its own mean, where its tangent vector is zero; give a base point with --base, such as the mean of the training data")
		}
	}
	space, err := spd.NewTangentSpace(metric, base, a.engine)
	if err != nil {
		return nil, err
	}
	var vectors mat.Dense
	if err := a.bar.spin("tangent vectors", func() error { return space.Vectors(a.ctx, &vectors, matrices) }); err != nil {
		return nil, err
	}
	return &vectors, nil
}

func (c *tangentCmd) loadBase(a *app, side int) (mat.Symmetric, error) {
	d, batch, err := a.loadBatch(c.Base, dataFlags{}, dataset.Options{SkipLabels: true})
	if err != nil {
		return nil, err
	}
	if d.N != 1 || d.Dim != side {
		return nil, fmt.Errorf("%s: holds %s; --base needs one of %d×%d", c.Base, describe(d), side, side)
	}
	if !strings.EqualFold(c.Metric, "euclid") {
		err = blame(c.Base, d, spd.Validate(a.ctx, batch, spd.Options{Engine: a.engine})) // At the file's precision.
	}
	return batch.At(0), err
}
