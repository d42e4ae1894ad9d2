package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// migrate turns the meta, whose JSON is text, and the arrays of format 1 into those of format 2.
// Format 1 held a method's name in place of its steps, and its classifier's arrays under a prefix.
func migrate(ctx context.Context, about *meta, text []byte, arrays map[string]pipeline.Array, e *kernels.Engine) error {
	var old struct {
		Classifier *struct {
			Metric string
			Arrays []string
		}
	}
	p, err := find(about.Method)
	if err = cmp.Or(err, json.Unmarshal(text, &old)); err != nil {
		return err
	}
	opts := Options{Rank: int(about.Parameters["rank"]), Neighbors: int(about.Parameters["neighbors"])}
	if c := old.Classifier; c != nil {
		if opts.Metric, err = spd.ParseMetric(cmp.Or(c.Metric, "riemann")); err != nil {
			return err
		}
		if err := moveClassifier(ctx, arrays, p.name, c.Arrays, len(about.Classes)); err != nil {
			return err
		}
	}
	steps := p.steps(opts)
	if old.Classifier == nil && strings.HasSuffix(p.name, "lda") { // It was fitted on pairs.
		steps = append(steps[:len(steps)-1], &pipeline.PairLDA{}, opts.knn(nil))
		if _, mapped := arrays["W"]; mapped {
			err = mapTraining(ctx, arrays, e)
		}
	}
	if about.Kind == Sets {
		steps = slices.Insert(steps, 0, pipeline.Step(&pipeline.Gaussian{}))
	}
	joined, badSteps := pipeline.New(steps...)
	if err = cmp.Or(err, badSteps); err == nil {
		about.Steps = joined.String()
	}
	return err
}

// moveClassifier gives the arrays of a method's classifier their names and shapes in its steps.
func moveClassifier(ctx context.Context, arrays map[string]pipeline.Array, method string, listed []string, classes int) error {
	for _, name := range append(listed, "labels") {
		if _, ok := arrays["classifier_"+name]; !ok {
			return fmt.Errorf("it has no array %q", "classifier_"+name)
		}
	}
	err := pipeline.ReadArrays(ctx, arrays, func(a *pipeline.Archive) {
		if !strings.HasSuffix(method, "lda") {
			var labels []float64
			a.Vector("classifier_labels", &labels, classes)
			a.Require(slices.EqualFunc(labels, partition.Range(0, classes), func(v float64, i int) bool { return v == float64(i) }),
				"its labels do not match its %d class names", classes)
		}
		if method == "tangent-lr" {
			var coef *mat.Dense
			a.Matrix("classifier_coef", &coef, classes, pipeline.AnySize)
			raw := mat.DenseCopyOf(coef.T()).RawMatrix()
			arrays["classifier_coef"] = pipeline.Array{Shape: []int{raw.Rows, raw.Cols}, Values: raw.Data}
		}
	})
	matrices := cmp.Or(map[string]string{"mdm": "means", "tangent-lr": "base"}[method], "training")
	rename := strings.NewReplacer("classifier_matrices", matrices, "classifier_labels", "gallery_labels", "classifier_features", "gallery", "classifier_", "")
	for name, a := range maps.Clone(arrays) {
		name = rename.Replace(name)
		if (name == "offset" || name == "base") && len(a.Shape) > 0 && a.Shape[0] == 1 {
			a.Shape = a.Shape[1:]
		}
		arrays[name] = a
	}
	return err
}

// mapTraining takes the training logarithms of LDA from pairs through W, which format 1 did in use.
func mapTraining(ctx context.Context, arrays map[string]pipeline.Array, e *kernels.Engine) error {
	var w *mat.Dense
	var logs linalg.Collection
	err := pipeline.ReadArrays(ctx, arrays, func(a *pipeline.Archive) {
		a.Matrix("W", &w, pipeline.AnySize, pipeline.AnySize)
		a.Matrices("training", &logs, pipeline.AnySize, w.RawMatrix().Rows)
	})
	if err != nil {
		return err
	}
	mapped, err := leml.NewMap(w, e).Transform(ctx, logs)
	if err != nil {
		return err
	}
	delete(arrays, "training_scalars")
	arrays["training"] = pipeline.Array{Shape: []int{mapped.Len(), mapped.Dim(), mapped.Dim()}, Values: mapped.Data()}
	return nil
}
