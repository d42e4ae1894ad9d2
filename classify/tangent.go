package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// TangentLROptions configure FitTangentLR. The zero value is the default.
type TangentLROptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Metric must be one that [spd.NewTangentSpace] takes. Only Riemann's vectors
	// have no unit: under the others, C must suit the scale of the data.
	Metric spd.Metric
	// C weighs the loss against the penalty, as in scikit-learn. Zero means 1.
	C float64
}

// TangentLR is logistic regression on the tangent vectors at the mean of the
// training matrices. Its scores are probabilities.
type TangentLR struct{ base }

// FitTangentLR minimises ½‖W‖² + C·Σᵢ −log p(labelᵢ | vᵢ) over the tangent vectors
// vᵢ, by Newton's method, to rounding accuracy. The model is that of scikit-learn's
// LogisticRegression: p is softmax(W·v + b), or for two classes the logistic
// function with one vector of weights, and b is not penalised.
func FitTangentLR(ctx context.Context, x linalg.Collection, labels []int, opts TangentLROptions) (*TangentLR, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	if !(opts.C >= 0) || math.IsInf(opts.C, 0) {
		return nil, fmt.Errorf("%w: C is %g, but must be finite and not negative", ErrOption, opts.C)
	}
	mean := linalg.MakeBatch(1, x.Dim())
	if _, err := spd.Mean(ctx, mean.At(0), opts.Metric, x, spd.MeanOptions{Engine: opts.Engine}); err != nil {
		return nil, err
	}
	space, err := spd.NewTangentSpace(opts.Metric, mean.At(0), opts.Engine)
	if err != nil {
		return nil, err
	}
	var vectors mat.Dense
	if err := space.Vectors(ctx, &vectors, x); err != nil {
		return nil, err
	}
	classes, index := kernelfit.Classes(labels)
	s := fitted.State{Params: fitted.Params{Kind: kindTangentLR, Metric: opts.Metric.String()}, Labels: classes, Matrices: mean}
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		weights, intercepts, err := fitLogistic(ctx, w, &vectors, index, len(classes), cmp.Or(opts.C, 1))
		if err == nil {
			s.Arrays = map[string]*mat.Dense{arrayCoef: weights, arrayOffset: mat.NewDense(1, len(classes), intercepts)}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return newTangentLR(s, opts.Engine)
}

func newTangentLR(s fitted.State, e *kernels.Engine) (*TangentLR, error) {
	metric, err := spd.ParseMetric(s.Metric)
	if err != nil {
		return nil, err
	}
	mean, ok := s.Matrices.(*linalg.Batch)
	if !ok || mean.Len() != 1 {
		return nil, errors.New("the base point is not one dense matrix")
	}
	space, err := spd.NewTangentSpace(metric, mean.At(0), e)
	if err != nil {
		return nil, err
	}
	classes, d := len(s.Labels), mean.Dim()
	weights, weightsErr := array(s, arrayCoef, classes, d*(d+1)/2)
	intercepts, interceptsErr := array(s, arrayOffset, 1, classes)
	if err := cmp.Or(checkClasses(s.Labels, classes), weightsErr, interceptsErr); err != nil {
		return nil, err
	}
	c := &TangentLR{newBase(s, e)}
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		var vectors mat.Dense
		if err := space.Vectors(ctx, &vectors, x); err != nil {
			return nil, err
		}
		for i := range x.Len() {
			scores.SetRow(i, intercepts.RawRowView(0))
		}
		w.Kernels().Mul(kernels.ViewOf(scores), 1, kernels.ViewOf(&vectors), kernels.ViewOf(weights).T(), 1)
		return probabilities(scores, c.classes), nil
	}
	return c, nil
}
