// Step is a user's program that registers a step, and fits, saves and loads a pipeline with it.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// Variances is a step that gives a power of each channel's variance, relative to its mean in the training.
type Variances struct{ Power float64 }

// Declare implements pipeline.Step.
func (v *Variances) Declare(pipeline.Kind) pipeline.Declaration {
	return pipeline.Declaration{
		Name: "variances", Help: "Relative variances.", From: []pipeline.Kind{pipeline.SPD}, To: pipeline.Vectors, Learns: pipeline.FromItems,
		Options: []pipeline.Option{pipeline.Number(&v.Power, "power", 1, "of each variance", "positive", func(p float64) bool { return p > 0 })},
		New:     func(s pipeline.Setting) pipeline.Learner { return &variances{Setting: s, power: v.Power} },
	}
}

type variances struct {
	pipeline.Setting
	power float64
	usual []float64
}

func (v *variances) Fit(_ context.Context, x pipeline.Items, _ *pipeline.Training) error {
	v.usual = make([]float64, v.In.Dim)
	for i := range x.Len() {
		for j := range v.usual {
			v.usual[j] += x.SPD.Matrix(i).At(j, j) / float64(x.Len())
		}
	}
	return nil
}

func (v *variances) Arrays(a *pipeline.Archive) { a.Vector("usual", &v.usual, v.In.Dim) }

func (v *variances) Transform(_ context.Context, x pipeline.Items) (pipeline.Items, error) {
	out := mat.NewDense(x.Len(), v.In.Dim, nil)
	out.Apply(func(i, j int, _ float64) float64 { return math.Pow(x.SPD.Matrix(i).At(j, j)/v.usual[j], v.power) }, out)
	return pipeline.Items{Vectors: out}, nil
}

func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func main() {
	ctx, rng, labels := context.Background(), rand.New(rand.NewPCG(1, 1)), slices.Repeat([]int{0, 1, 2}, 5)
	// A class is the channel that varies most.
	draw := func() spd.Sets {
		var trials []*mat.Dense
		for _, label := range labels {
			trial := mat.NewDense(50, 4, nil)
			for sample := range 50 {
				trial.SetRow(sample, []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()})
				trial.RawRowView(sample)[label] *= 5
			}
			trials = append(trials, trial)
		}
		return spd.SetsOf(trials...)
	}
	train, test := draw(), draw()

	pipeline.Register(&Variances{})
	steps := []pipeline.Step{&pipeline.Cov{}, &Variances{Power: 0.5}, &pipeline.Logistic{C: 10}}
	fitted := must(model.Fit(ctx, model.Data{Sets: train}, labels, model.Options{Steps: steps}))
	if err := fitted.Save(ctx, "own-step.npz"); err != nil {
		log.Fatal(err)
	}
	loaded := must(model.Load(ctx, "own-step.npz", model.LoadOptions{}))
	before, after := must(fitted.Predict(ctx, model.Data{Sets: test})), must(loaded.Predict(ctx, model.Data{Sets: test}))
	fmt.Println(loaded.Steps(), after.Labels)
	if !slices.Equal(after.Labels, labels) || !mat.Equal(before.Scores, after.Scores) {
		log.Fatal("want ", labels, ", and the scores of the model that was saved")
	}
}
