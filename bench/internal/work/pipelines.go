package work

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// trialSet is labelled EEG data of some shape, which is generated: the time does not depend on the signal.
type trialSet struct {
	name                              string
	items, samples, channels, classes int // No samples means covariances.
}

// pipelines fits on four fifths of the items and predicts the rest, with nothing shared.
func pipelines() (rows []Row) {
	imagery, ssvep := trialSet{"imagery", 45, 320, 64, 2}, trialSet{"SSVEP", 192, 512, 10, 2}
	p300, matrices := trialSet{"P300", 4051, 102, 4, 2}, trialSet{"covariances", 360, 0, 22, 4}
	for _, c := range []struct {
		trialSet
		steps string
	}{
		{imagery, "cov mdm"}, {imagery, "cov fgda mdm"}, {imagery, "cov csp lda"}, {imagery, "cov tangent svm"},
		{ssvep, "delay cov tangent svm"}, {ssvep, "cov tangent rbf"},
		{p300, "erp cov mdm"}, {p300, "erp cov tangent balanced"}, {p300, "xdawn cov tangent logistic"}, {p300, "erp cov recenter tangent logistic"},
		{matrices, "fgda mdm"}, {matrices, "csp lda"}, {matrices, "tangent svm"}, {matrices, "tangent logistic"},
	} {
		rows = append(rows, c.row(c.steps))
	}
	return rows
}

var stepTexts = strings.NewReplacer(" ", " | ", "cov", "cov(estimator=oas)", "csp", "csp(filters=6)", "xdawn", "xdawn(filters=2)",
	"rbf", "svm(kernel=rbf)", "balanced", "logistic(balanced=true)")

// input mixes white sources. Item i is of class i mod classes, which makes one source louder and adds a wave to it.
func (s trialSet) input() *array.Array {
	samples := cmp.Or(s.samples, 250)
	k, mixing := must(kernels.NewWorkspace(nil)), matrixOf(covariances(1, s.channels)(), 0)
	trials, sources := normal(s.items, samples, s.channels)(), mat.NewDense(samples, s.channels, nil)
	matrices := &array.Array{Shape: []int{s.items, s.channels, s.channels}, Float: make([]float64, s.items*s.channels*s.channels)}
	for i := range s.items {
		sources.Copy(matrixOf(trials, i))
		for t, c := 0, i%s.classes; t < samples; t++ {
			sources.Set(t, c, 1.1*sources.At(t, c)+0.1*math.Sin(float64(t)/9))
		}
		k.Mul(kernels.ViewOf(matrixOf(trials, i)), 1, kernels.ViewOf(sources), kernels.ViewOf(mixing), 0)
		k.Gram(kernels.ViewOf(matrixOf(matrices, i)), kernels.ViewOf(matrixOf(trials, i)).T())
	}
	if s.samples == 0 {
		return matrices
	}
	return trials
}

func (s trialSet) row(steps string) Row {
	r := Row{ID: "P1", Work: s.name + ": " + steps, N: s.channels, Batch: s.items, Threads: 1,
		Peer: "pipeline", Option: fmt.Sprint(s.classes, " ", steps), Input: s.input}
	r.Ours = func(e *kernels.Engine, in *array.Array) Job {
		var x pipeline.Items
		var trials []*mat.Dense
		var labels, predicted []int
		for i := range s.items {
			trials, labels = append(trials, matrixOf(in, i)), append(labels, i%s.classes)
			if strings.Contains(steps, "recenter") {
				x.Groups = append(x.Groups, 5*i/s.items)
			}
		}
		if x.Sets = spd.SetsOf(trials...); s.samples == 0 {
			x.Sets, x.SPD = nil, batchOf(in)
		}
		ctx, p, cut := context.Background(), must(pipeline.Parse(stepTexts.Replace(steps))), (4*s.items+4)/5
		return Job{Run: func() {
			var err error
			f := must(p.Fit(ctx, x.Range(0, cut), pipeline.Targets{Labels: labels[:cut]}, pipeline.Options{Engine: e}))
			predicted, _, err = f.Predict(ctx, x.Range(cut, s.items))
			check(err)
		}, Norm: func() float64 { return float64(len(predicted)) }} // The peer's solvers stop early, so a label may differ.
	}
	return r
}
