package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/chart"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/internal/partition"
)

const defaultRepeats = 10

type evalCmd struct {
	Data    string `arg:"" help:"Labelled sets, SPD matrices or vectors: a folder or a file."`
	Splits  string `placeholder:"FILE" help:"A row for each split, listing its gallery (training) items from 0."`
	Gallery *int   `placeholder:"K" help:"Draw splits with K gallery items of each class. The default is half of each."`
	Repeats *int   `placeholder:"R" help:"How many splits to draw. The default is 10."`
	Folds   *int   `placeholder:"K" help:"Cross-validate over K folds: stratified, or of whole groups."`
	Plot    string `placeholder:"FILE" help:"Draw accuracy by method and the best one's confusion matrix, as .png or .svg."`
	experimentFlags
}

func (evalCmd) Help() string {
	return examples(
		"eval objects/ --method lem,leml --gallery 5 --repeats 10",
		"eval p300.npz --groups session --pipeline 'erp|cov(estimator=oas)|tangent|logistic(balanced=true)'",
		"eval eeg.mat --label-var Label --splits splits.csv --method all --plot accuracy.png")
}

func (c *evalCmd) Run(a *app) error {
	switch err := cmp.Or(positive("gallery", c.Gallery), positive("repeats", c.Repeats), positive("folds", c.Folds)); {
	case err != nil:
		return err
	case c.Splits != "" && (c.Gallery != nil || c.Repeats != nil):
		return errors.New("--splits lists the splits, and --gallery and --repeats draw them; use one way or the other")
	case c.Folds != nil && (c.Splits != "" || c.Gallery != nil || c.Repeats != nil):
		return errors.New("--folds makes its own splits; drop it, or --splits, --gallery and --repeats")
	}
	d, data, opts, err := c.prepare(a, c.Data, c.Plot, false)
	if err != nil {
		return err
	}
	for _, warning := range partition.Measurements(d.Classes, d.N) {
		a.warn(warning)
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
		printAccuracies(w, evaluation)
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

// printAccuracies prints the table. Accuracy misleads where the classes are unequal, so there it has more columns.
func printAccuracies(w io.Writer, e *experiment.Evaluation) {
	fmt.Fprint(w, "method\taccuracy (%)\t")
	if e.Unequal {
		fmt.Fprint(w, "balanced (%)\t")
	}
	areas := e.Unequal && e.Results[0].AUC != nil
	if areas {
		fmt.Fprint(w, "AUC\t")
	}
	fmt.Fprintln(w, "training (fit)\ttest (predict)\tshared")
	for _, r := range e.Results {
		fmt.Fprintf(w, "%s\t%6.2f ± %.2f\t", r.Method, r.Accuracy, r.Std)
		if e.Unequal {
			fmt.Fprintf(w, "%6.2f\t", r.Balanced)
		}
		if areas {
			fmt.Fprintf(w, "%.4f\t", valueOf(r.AUC))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", duration(r.FitSeconds), duration(r.PredictSeconds), duration(r.SharedSeconds))
	}
	if e.Unequal {
		fmt.Fprintf(w, "\nThe classes are unequal: the largest class has %.2f%% of the items.\n", e.LargestClass)
	}
}

func (c *evalCmd) splits(a *app, d *dataset.Data) (splits [][]int, err error) {
	switch {
	case c.Splits != "":
		if splits, err = dataset.ReadSplits(a.ctx, c.Splits, d.N, a.warn); err == nil && d.Groups != nil {
			warnOfSharedGroups(a, d, splits)
		}
		return splits, err
	case d.Groups != nil || c.Folds != nil:
		a.ignore("each split holds out whole groups; --groups none draws items", "gallery", "repeats")
		if splits, err = experiment.Folds(d.Labels, d.Groups, valueOf(c.Folds), a.Seed); err == nil && d.Groups != nil {
			a.note("note: the items are in %s, and no group is on both sides of a split", count(slices.Max(d.Groups)+1, "group"))
		}
	default:
		splits, err = experiment.Splits(d.Labels, d.Classes, valueOf(c.Gallery), cmp.Or(valueOf(c.Repeats), defaultRepeats), a.Seed)
	}
	return splits, blame(c.Data, d, err)
}

func warnOfSharedGroups(a *app, d *dataset.Data, splits [][]int) {
	members := partition.Members(d.Groups)
	for s, gallery := range splits {
		for _, some := range partition.Members(partition.Pick(d.Groups, gallery)) {
			if len(some) < len(members[d.Groups[gallery[some[0]]]]) {
				a.warn(fmt.Sprintf("split %d has a group on both sides, so the accuracy says little about a new group", s))
				return
			}
		}
	}
}
