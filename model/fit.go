package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// Options configure a fit. The zero value is the default, and a method ignores the
// parameters that it has no use for.
type Options struct {
	// Engine runs the fit and the model. Nil is the default engine.
	Engine *kernels.Engine
	// Method is one of [Methods]. Empty means leml.
	Method string
	// Pipeline, in place of a method and its parameters, is steps as [pipeline.Parse] takes them.
	Pipeline string
	// Steps, in place of either, is steps as [pipeline.New] takes them.
	Steps []pipeline.Step
	// Embedding turns sets into matrices, unless a pipeline has its own step for that. Only its
	// Plain, Estimator, Amount and Units are read.
	Embedding spd.EmbedOptions
	// Eta, Zeta, Tol and Solver are those of [leml.Options].
	Eta, Zeta, Tol float64
	Solver         leml.Solver
	// NoMargin sets ζ to 0, where a Zeta of 0 has it chosen.
	NoMargin bool
	// Sweeps bounds the passes of LEML's cyclic solver, of itml and of fixedrank.
	Sweeps int
	// Rank is the order of the matrices that LEML maps to, the rank of fixedrank,
	// or the number of principal directions that euclid and itml keep.
	Rank int
	// Neighbors is how many gallery items vote. Zero means 1.
	Neighbors int
	// Metric is that of mdm and tangent-lr.
	Metric spd.Metric
	// Columns names the features, if they came from the columns of a table. They are kept with the model.
	Columns []string
	// Classes[i] is the name of label i. If it is nil, labels are their own names.
	Classes []string
	// Preprocessing is kept with the model. Fit takes data to which it has been applied.
	Preprocessing Preprocessing
	// Seed fixes the folds of cross-validation and any sampling of pairs.
	Seed uint64
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// Fit learns from items and their labels, which must be of two classes or more. The labels may
// be nil if no step learns from them.
func Fit(ctx context.Context, data Data, labels []int, opts Options) (*Model, error) {
	return fit(ctx, data, nil, labels, opts)
}

// FitPairs learns a distance from pairs alone, which mdm, tangent-lr and the PLS
// methods cannot do. If labels is not nil, all the items then become the gallery of
// nearest neighbours; otherwise the model cannot predict.
func FitPairs(ctx context.Context, data Data, pairs []Pair, labels []int, opts Options) (*Model, error) {
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%w: there are no pairs", ErrData)
	}
	return fit(ctx, data, pairs, labels, opts)
}

func fit(ctx context.Context, data Data, pairs []Pair, labels []int, opts Options) (*Model, error) {
	shape, err := data.Shape()
	if err != nil {
		return nil, err
	}
	steps, err := opts.Build(shape.Kind, pairs != nil)
	if err != nil {
		return nil, err
	}
	about := meta{Method: cmp.Or(opts.Pipeline, opts.Method, presets[0].name), Kind: shape.Kind, Dim: shape.Dim,
		Columns: slices.Clone(opts.Columns), Preprocessing: opts.Preprocessing, Classes: []string{}, Labels: []int{}} // Never null in the file.
	if opts.Steps != nil {
		about.Method = steps.String()
	}
	about.Preprocessing.Scale = cmp.Or(opts.Preprocessing.Scale, 1)
	if err := about.Preprocessing.check(shape); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOption, err)
	}
	targets := pipeline.Targets{Pairs: pairs}
	if labels != nil {
		about.Labels, targets.Labels = partition.Classes(labels)
	}
	for _, label := range about.Labels {
		name := strconv.Itoa(label)
		if opts.Classes != nil {
			if label < 0 || label >= len(opts.Classes) {
				return nil, fmt.Errorf("%w: label %d has no name among the %d classes", ErrData, label, len(opts.Classes))
			}
			name = opts.Classes[label]
		}
		about.Classes = append(about.Classes, name)
	}
	if p := opts.Preprocessing; opts.Embedding.Units == nil && (p.EightBit || p.Height > 0) {
		opts.Embedding.Units = []float64{1} // Pixels share one unit.
	}
	fitted, err := steps.Fit(ctx, data, targets, pipeline.Options{Engine: opts.Engine, Embedding: opts.Embedding,
		Width: opts.Preprocessing.Width, Seed: opts.Seed, Progress: opts.Progress})
	if err != nil {
		return nil, err
	}
	about.Steps, about.Units, about.Parameters = fitted.String(), fitted.Shape().Units, fitted.Report().Parameters
	m := &Model{about: about, fitted: fitted}
	if pairs == nil && steps.NeedsLabels() {
		m.warnings = partition.Measurements(about.Classes, len(labels))
	}
	return m, nil
}
