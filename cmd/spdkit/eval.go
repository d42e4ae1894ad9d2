package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/internal/chart"
)

const defaultRepeats = 10

type evalCmd struct {
	Data    string `arg:"" help:"Labelled sets, SPD matrices or vectors: a folder or a file."`
	Splits  string `placeholder:"FILE" help:"A row for each split, listing its gallery (training) items from 0."`
	Gallery *int   `placeholder:"K" help:"Draw splits with K gallery items of each class. The default is half of each."`
	Repeats *int   `placeholder:"R" help:"How many splits to draw. The default is 10."`
	Plot    string `placeholder:"FILE" help:"Draw accuracy by method and the best one's confusion matrix, as .png or .svg."`
	experimentFlags
}

func (evalCmd) Help() string {
	return examples(
		"eval objects/ --method lem,leml --gallery 5 --repeats 10",
		"eval eeg.mat --label-var Label --splits splits.csv --method all --plot accuracy.png")
}

func (c *evalCmd) Run(a *app) error {
	switch err := cmp.Or(positive("gallery", c.Gallery), positive("repeats", c.Repeats)); {
	case err != nil:
		return err
	case c.Splits != "" && (c.Gallery != nil || c.Repeats != nil):
		return errors.New("--splits lists the splits, and --gallery and --repeats draw them; use one way or the other")
	}
	d, data, opts, err := c.prepare(a, c.Data, c.Plot, dataset.Options{NeedLabels: true})
	if err != nil {
		return err
	}
	splits, err := c.splits(a, d)
	if err != nil {
		return err
	}
	evaluation, err := experiment.Eval(a.ctx, data, d.Labels, splits, opts)
	if err != nil {
		return blame(c.Data, d, err)
	}
	result := struct {
		*experiment.Evaluation
		Classes []string `json:"classes"` // Of the rows and columns of a confusion matrix.
	}{evaluation, d.Classes}
	err = a.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "%s in %s, %s, back end %s\n\n", describe(d), count(len(d.Classes), "class"), count(len(splits), "split"), a.engine.Backend())
		fmt.Fprintln(w, "method\taccuracy (%)\ttraining (fit)\ttest (predict)\tshared")
		for _, r := range evaluation.Results {
			fmt.Fprintf(w, "%s\t%6.2f ± %.2f\t%s\t%s\t%s\n", r.Method, r.Accuracy, r.Std, duration(r.FitSeconds), duration(r.PredictSeconds), duration(r.SharedSeconds))
		}
		printSummary(w, evaluation.Summary)
	})
	if err != nil || c.Plot == "" {
		return err
	}
	var runs []experiment.Run
	for _, r := range evaluation.Results {
		runs = append(runs, r.Run)
	}
	best := slices.MaxFunc(evaluation.Results, func(r, s experiment.Result) int { return cmp.Compare(r.Accuracy, s.Accuracy) })
	return chart.Save(a.ctx, c.Plot, accuracyChart(runs), chart.Confusion(best.Method, d.Classes, best.Confusion))
}

func (c *evalCmd) splits(a *app, d *dataset.Data) ([][]int, error) {
	if c.Splits != "" {
		return dataset.ReadSplits(a.ctx, c.Splits, d.N)
	}
	splits, err := experiment.Splits(d.Labels, d.Classes, valueOf(c.Gallery), cmp.Or(valueOf(c.Repeats), defaultRepeats), a.Seed)
	return splits, blame(c.Data, d, err)
}
