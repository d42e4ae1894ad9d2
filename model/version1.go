package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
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
	fromPairs := old.Classifier == nil && strings.HasSuffix(p.steps, "lda")
	if fromPairs {
		p.steps = strings.TrimSuffix(p.steps, "lda") + "pairlda | knn(neighbors)"
	}
	if c := old.Classifier; c != nil {
		if opts.Metric, err = spd.ParseMetric(cmp.Or(c.Metric, "riemann")); err != nil {
			return err
		}
		if err := moveClassifier(arrays, p.name, c.Arrays, len(about.Classes)); err != nil {
			return err
		}
	}
	if about.Version, about.Steps = formatVersion, p.text(opts); about.Kind == Sets {
		about.Steps = "gaussian | " + about.Steps
	}
	if _, mapped := arrays["W"]; mapped && fromPairs {
		if err := mapTraining(ctx, arrays, e); err != nil {
			return err
		}
	}
	steps, err := pipeline.Parse(about.Steps)
	if err == nil {
		about.Steps = steps.String()
	}
	return err
}

// moveClassifier gives the arrays of a method's classifier their names and shapes in its steps.
func moveClassifier(arrays map[string]pipeline.Array, method string, listed []string, classes int) error {
	for _, name := range append(listed, "labels") {
		if _, ok := arrays["classifier_"+name]; !ok {
			return fmt.Errorf("it has no array %q", "classifier_"+name)
		}
	}
	if labels := arrays["classifier_labels"]; !strings.HasSuffix(method, "lda") && !(slices.Equal(labels.Shape, []int{classes}) &&
		slices.EqualFunc(labels.Values, partition.Range(0, classes), func(v float64, i int) bool { return v == float64(i) })) {
		return fmt.Errorf("its labels do not match its %d class names", classes)
	}
	matrices := cmp.Or(map[string]string{"mdm": "means", "tangent-lr": "base"}[method], "training")
	rename := strings.NewReplacer("classifier_matrices", matrices, "classifier_labels", "gallery_labels", "classifier_features", "gallery", "classifier_", "")
	for name, a := range maps.Clone(arrays) {
		switch name = rename.Replace(name); {
		case (name == "offset" || name == "base") && len(a.Shape) > 0 && a.Shape[0] == 1:
			a.Shape = a.Shape[1:]
		case name == "coef" && method == "tangent-lr" && len(a.Shape) == 2 && len(a.Values) > 0:
			a = arrayOf(mat.NewDense(a.Shape[0], a.Shape[1], a.Values).T())
		}
		arrays[name] = a
	}
	return nil
}

func arrayOf(m mat.Matrix) pipeline.Array {
	raw := mat.DenseCopyOf(m).RawMatrix()
	return pipeline.Array{Shape: []int{raw.Rows, raw.Cols}, Values: raw.Data}
}

// mapTraining takes the training logarithms of LDA from pairs through W, which format 1 did in use.
func mapTraining(ctx context.Context, arrays map[string]pipeline.Array, e *kernels.Engine) error {
	w := arrays["W"]
	if len(w.Shape) != 2 || len(w.Values) == 0 {
		return errors.New(`"W" is not a matrix`)
	}
	logs, err := pipeline.Matrices(arrays, "training", w.Shape[0])
	if err != nil {
		return err
	}
	mapped, err := leml.NewMap(mat.NewDense(w.Shape[0], w.Shape[1], w.Values), e).Transform(ctx, logs)
	if err != nil {
		return err
	}
	delete(arrays, "training_scalars")
	arrays["training"] = pipeline.Array{Shape: []int{mapped.Len(), mapped.Dim(), mapped.Dim()}, Values: mapped.Data()}
	return nil
}
