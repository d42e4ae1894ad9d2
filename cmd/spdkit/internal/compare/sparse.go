package compare

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
)

// lambdas are the weights of ‖v‖₁ to choose from. They descend, so that each code
// is a good start for the next.
var lambdas = []float64{0.1, 0.01, 0.001, 0.0001}

// kernelFamily is the kernels to choose from, each a function of one quantity.
type kernelFamily struct {
	// against returns that quantity between some items of the data and the gallery.
	against   func(items []int) matrix
	parameter string
	values    []float64
	kernel    func(value, x float64) float64
}

func (f kernelFamily) apply(value float64, x matrix) matrix {
	return mapped(x, func(x float64) float64 { return f.kernel(value, x) })
}

// bySparseCode makes a method that codes a probe over the gallery, with the
// kernel and λ that do best in cross-validation.
func bySparseCode(name string, family func(context.Context, *linalg.Workspace, *method.Training) (kernelFamily, error)) method.Method {
	train := func(ctx context.Context, w *linalg.Workspace, t *method.Training) (method.Classifier, error) {
		f, err := family(ctx, w, t)
		if err != nil {
			return nil, err
		}
		gallery := f.against(t.Items)
		best, err := tune(ctx, w, t, func(w *linalg.Workspace, fold partition.Fold) (predicted [][]int, err error) {
			train, held := submatrix(gallery, fold.Train, fold.Train), submatrix(gallery, fold.Held, fold.Train)
			for _, value := range f.values {
				path, err := sparseLabels(ctx, w, nil, f.apply(value, train), f.apply(value, held), partition.Pick(t.Labels, fold.Train), lambdas)
				if err != nil {
					return nil, err
				}
				predicted = append(predicted, path...)
			}
			return predicted, nil
		})
		if err != nil {
			return nil, err
		}
		value, step := f.values[best/len(lambdas)], best%len(lambdas)
		t.Choose(f.parameter, value)
		t.Choose("lambda", lambdas[step])
		gram := f.apply(value, gallery)
		return func(ctx context.Context, probes []int) ([]int, *mat.Dense, error) {
			scores := mat.NewDense(len(probes), slices.Max(t.Labels)+1, nil)
			labels, err := with(t, func(w *linalg.Workspace) ([]int, error) {
				path, err := sparseLabels(ctx, w, scores, gram, f.apply(value, f.against(probes)), t.Labels, lambdas[:step+1])
				return path[step], err
			})
			return labels, scores, err
		}, nil
	}
	return method.Method{
		Name: name,
		Check: func(kind pipeline.Kind, pairs bool) error {
			if pairs {
				return errors.New("it cannot learn from pairs: its sparse-coding classifier needs a labelled gallery")
			}
			return onMatrices(kind, pairs)
		},
		Train: func(ctx context.Context, t *method.Training) (method.Classifier, error) {
			return with(t, func(w *linalg.Workspace) (method.Classifier, error) { return train(ctx, w, t) })
		},
	}
}

// sparseLabels returns, for each λ and each row k of probes, the class c whose
// part of the code leaves the least residual v_cᵀ·K·v_c − 2·v_cᵀ·k. Unless scores is
// nil, it gets minus the residuals at the last λ.
func sparseLabels(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, gram, probes matrix, labels []int, lambdas []float64) ([][]int, error) {
	classes, class := partition.Classes(labels)
	predicted := make([][]int, len(lambdas))
	for s := range predicted {
		predicted[s] = make([]int, height(probes))
	}
	pieces := min(w.Kernels().Workers(), height(probes))
	return predicted, w.Each(ctx, pieces, func(w *linalg.Workspace, piece int) error {
		code, residuals := newLasso(w.Kernels(), gram), make([]float64, len(classes))
		for p := piece; p < height(probes) && ctx.Err() == nil; p += pieces {
			code.reset(probes.Row(p))
			for s, lambda := range lambdas {
				if err := code.solve(lambda); err != nil {
					return err
				}
				clear(residuals)
				for a, i := range code.atoms {
					row, sum := gram.Row(i), -2*code.target[i]
					for b, j := range code.atoms {
						if class[j] == class[i] {
							sum += row[j] * code.coef[b]
						}
					}
					residuals[class[i]] += code.coef[a] * sum
				}
				predicted[s][p] = classes[floats.MinIdx(residuals)]
			}
			if scores != nil {
				floats.ScaleTo(scores.RawRowView(p), -1, residuals)
			}
		}
		return nil
	})
}
