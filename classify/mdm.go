package classify

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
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
}

// MDM is the minimum distance to mean classifier: it predicts the class whose mean
// is nearest, or the first of those equally near. Its scores are the probabilities
// softmax(−d²) of the distances d to the means.
type MDM struct {
	base
	metric spd.Metric
	means  []*mat.SymDense
}

// FitMDM finds the mean of each class.
func FitMDM(ctx context.Context, x linalg.Collection, labels []int, opts MDMOptions) (*MDM, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	classes, _ := kernelfit.Classes(labels)
	means := linalg.MakeBatch(len(classes), x.Dim())
	for c, items := range kernelfit.Members(labels) {
		if err := meanOf(ctx, means.At(c), opts.Metric, x, items, opts.Engine); err != nil {
			return nil, fmt.Errorf("mean of class %d: %w", classes[c], err)
		}
	}
	return newMDM(mdmState(opts.Metric, classes, means), opts.Engine)
}

// Means returns a copy of the means, in the order of Classes.
func (c *MDM) Means() *linalg.Batch {
	return linalg.Select(c.state.Matrices.(*linalg.Batch), count(len(c.classes)))
}

// meanOf sets dst to the mean of the given items of x.
func meanOf(ctx context.Context, dst *mat.SymDense, m spd.Metric, x linalg.Collection, items []int, e *kernels.Engine) error {
	_, err := spd.Mean(ctx, dst, m, linalg.Select(x, items), spd.MeanOptions{Engine: e})
	return reindex(err, func(i int) int { return items[i] })
}

func mdmState(m spd.Metric, classes []int, means *linalg.Batch) fitted.State {
	return fitted.State{Params: fitted.Params{Kind: kindMDM, Metric: m.String()}, Labels: classes, Matrices: means}
}

func newMDM(s fitted.State, e *kernels.Engine) (*MDM, error) {
	metric, err := spd.ParseMetric(s.Metric)
	if err != nil {
		return nil, err
	}
	means, ok := s.Matrices.(*linalg.Batch)
	if !ok {
		return nil, errors.New("the means are not dense")
	}
	if err := checkClasses(s.Labels, means.Len()); err != nil {
		return nil, err
	}
	c := &MDM{base: newBase(s, e), metric: metric}
	for i := range means.Len() {
		c.means = append(c.means, means.At(i))
	}
	c.evaluate = func(ctx context.Context, _ *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		if err := spd.Distances(ctx, scores, metric, x, means, spd.Options{Engine: e}); err != nil {
			return nil, err
		}
		labels := make([]int, x.Len())
		for i := range labels {
			labels[i] = c.decide(scores.RawRowView(i))
		}
		return labels, nil
	}
	return c, nil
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
