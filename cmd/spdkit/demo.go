package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// The demo has the shape of ETH-80, and fixed parameters so that it is quick.
var demoShape = synth.Config{Classes: 8, SetsPerClass: 10, Images: 41, Height: 20, Width: 20}

const (
	demoGallery, demoRepeats = 5, 3
	demoEta, demoZeta        = 100, 0.5
)

type demoCmd struct{}

func (demoCmd) Help() string { return examples("demo", "demo --seed 7 --backend go") }

type stage struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

func (demoCmd) Run(a *app) error {
	start, shape := time.Now(), demoShape
	shape.Seed = a.Seed
	sets := synth.New(shape)
	images := make([]*mat.Dense, sets.Len())
	for i := range images {
		samples, pixels := sets.Dims(i)
		images[i] = mat.NewDense(samples, pixels, sets.Set(nil, i))
	}
	rendering := time.Since(start).Seconds()

	splits, err := experiment.Splits(sets.Labels(), nil, demoGallery, demoRepeats, a.Seed)
	if err != nil {
		return err
	}
	opts := a.experimentOptions("lem", "leml")
	opts.Model = model.Options{Eta: demoEta, Zeta: demoZeta}
	fitting := a.fitting(spd.EmbedOptions{}, model.Preprocessing{EightBit: true})
	evaluation, err := experiment.Eval(a.ctx, &method.Data{Items: model.Data{Sets: spd.SetsOf(images...)}, Options: fitting}, sets.Labels(), splits, opts)
	if err != nil {
		return err
	}
	plain, learned := evaluation.Results[0], evaluation.Results[1]
	stages := []stage{{"rendering the images", rendering}}
	for _, piece := range evaluation.Shared {
		stages = append(stages, stage{strings.Replace(piece.Name, "gaussian | log", "logarithms", 1), piece.Seconds})
	}
	stages = append(stages, stage{"learning the metric, each split", learned.FitSeconds}, stage{"classifying with it, each split", learned.PredictSeconds})

	result := struct {
		Backend string              `json:"backend"`
		Threads int                 `json:"threads"`
		Results []experiment.Result `json:"results"`
		Stages  []stage             `json:"stages"`
	}{a.engine.Backend(), a.engine.Workers(), evaluation.Results, stages}
	return a.print(result, func(w io.Writer) {
		order := shape.Height*shape.Width + 1
		fmt.Fprintf(w, "%d generated sets of %d views of %d×%d pixels, in %d classes. Each set becomes a %d×%d SPD matrix.\n",
			sets.Len(), shape.Images, shape.Height, shape.Width, shape.Classes, order, order)
		fmt.Fprintf(w, "In each of %d splits, %d sets of a class are for learning and the rest get the class of the nearest.\n\n", demoRepeats, demoGallery)
		fmt.Fprintf(w, "Accuracy\n  without learning (log-Euclidean)\t%5.1f%%\n  with learning (LEML)\t%5.1f%%\n\n", plain.Accuracy, learned.Accuracy)
		fmt.Fprintf(w, "Time on the %s back end, %s\n", result.Backend, count(result.Threads, "thread"))
		for _, s := range stages {
			fmt.Fprintf(w, "  %s\t%s\n", s.Name, duration(s.Seconds))
		}
	})
}
