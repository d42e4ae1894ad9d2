package classify

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// MDMOptions configure FitMDM. The zero value is the default.
type MDMOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Metric gives both the means and the distances. It must be one that
	// [spd.Mean] takes.
	Metric spd.Metric
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// MDM is the minimum distance to mean classifier: it predicts the class whose mean
// is nearest, or the first of those equally near. Its scores are the probabilities
// softmax(−d²) of the distances d to the means.
type MDM struct {
	base
	metric spd.Metric
	batch  *linalg.Batch
	means  []*mat.SymDense // those of batch
}

// FitMDM finds the mean of each class.
func FitMDM(ctx context.Context, x linalg.Collection, labels []int, opts MDMOptions) (*MDM, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	classes, _ := partition.Classes(labels)
	means := linalg.MakeBatch(len(classes), x.Dim())
	for c, items := range partition.Members(labels) {
		if err := meanOf(ctx, means.At(c), opts.Metric, x, items, spd.MeanOptions{Engine: opts.Engine, Progress: progress.Func(opts.Progress).Part(c, len(classes))}); err != nil {
			return nil, fmt.Errorf("mean of class %d: %w", classes[c], err)
		}
	}
	return newMDM(means, classes, opts), nil
}

// Means returns a copy of the means, in the order of Classes.
func (c *MDM) Means() *linalg.Batch {
	return linalg.Select(c.batch, partition.Range(0, len(c.classes)))
}

// meanOf sets dst to the mean of the given items of x.
func meanOf(ctx context.Context, dst *mat.SymDense, m spd.Metric, x linalg.Collection, items []int, opts spd.MeanOptions) error {
	_, err := spd.Mean(ctx, dst, m, linalg.Select(x, items), opts)
	return linalg.Renumber(err, func(i int) int { return items[i] })
}

// NewMDM returns the classifier of the given means, which it copies. Their labels count from 0.
func NewMDM(ctx context.Context, means *linalg.Batch, opts MDMOptions) (*MDM, error) {
	classes := partition.Range(0, argument.Len(means))
	if err := checkLabels(len(classes), classes); err != nil {
		return nil, err
	}
	if err := opts.Metric.Check(ctx, means, opts.Engine); err != nil {
		return nil, err
	}
	return newMDM(linalg.Select(means, classes), classes, opts), nil
}

func newMDM(means *linalg.Batch, classes []int, opts MDMOptions) *MDM {
	c := &MDM{base: base{engine: opts.Engine, classes: classes, dim: means.Dim(), width: len(classes)}, metric: opts.Metric, batch: means}
	for i := range means.Len() {
		c.means = append(c.means, means.At(i))
	}
	c.evaluate = func(ctx context.Context, _ *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		if err := spd.Distances(ctx, scores, opts.Metric, x, means, spd.Options{Engine: opts.Engine}); err != nil {
			return nil, err
		}
		labels := make([]int, x.Len())
		for i := range labels {
			labels[i] = c.decide(scores.RawRowView(i))
		}
		return labels, nil
	}
	return c
}

// decide returns the nearest class, and replaces the distances d by the softmax of −d², with
// no square that could leave the range of float64.
func (c *MDM) decide(row []float64) (label int) {
	nearest := floats.MinIdx(row)
	for j, least := 0, row[nearest]; j < len(row); j++ {
		row[j] = (least - row[j]) * (least/2 + row[j]/2) * 2
	}
	softmax(row)
	return c.classes[nearest]
}

// Score is Scores for one matrix, on a workspace and without allocating. It stores a score for
// each of Classes, and returns the predicted label.
func (c *MDM) Score(w *spd.Workspace, scores []float64, x mat.Symmetric) (label int, err error) {
	if len(scores) != len(c.means) {
		panic(mat.ErrShape)
	}
	if err := c.checkDim(x.SymmetricDim()); err != nil {
		return 0, err
	}
	for i, mean := range c.means {
		if scores[i], err = w.Distance(c.metric, x, mean); err != nil {
			return 0, err
		}
	}
	return c.decide(scores), nil
}
