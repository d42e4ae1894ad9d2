package main

import (
	"fmt"
	"io"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/chart"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
)

type verifyCmd struct {
	Data  string `arg:"" help:"Sets, SPD matrices or vectors: a folder or a file."`
	Pairs string `required:"" placeholder:"FILE" help:"A table of a,b,same,fold. Items count from 0."`
	Plot  string `placeholder:"FILE" help:"Draw the ROC curves and accuracy by method, as .png or .svg."`
	experimentFlags
}

func (verifyCmd) Help() string {
	return examples("verify faces.npz --pairs pairs.csv --method lem,leml --plot roc.png")
}

func (c *verifyCmd) Run(a *app) error {
	a.ignore("verify learns from the pairs alone", "labels")
	d, data, opts, err := c.prepare(a, c.Data, c.Plot, true)
	if err != nil {
		return err
	}
	pairs, folds, err := dataset.ReadPairs(a.ctx, c.Pairs, d.N)
	if err != nil {
		return err
	}
	verification, err := experiment.Verify(a.ctx, data, pairs, folds, opts)
	if err != nil {
		return blame(c.Data+" with "+c.Pairs, d, err)
	}
	err = a.print(verification, func(w io.Writer) {
		folds := len(verification.Results[0].Splits)
		fmt.Fprintf(w, "%s, %s in %s, back end %s\n\n", describe(d), count(len(pairs), "pair"), count(folds, "fold"), a.engine.Backend())
		fmt.Fprintln(w, "method\taccuracy (%)\tAUC\tEER (%)\ttraining (fit)\ttest (predict)\tshared")
		for _, r := range verification.Results {
			fmt.Fprintf(w, "%s\t%6.2f ± %.2f\t%.4f\t%5.2f\t%s\t%s\t%s\n",
				r.Method, r.Accuracy, r.Std, r.AUC, r.EER, duration(r.FitSeconds), duration(r.PredictSeconds), duration(r.SharedSeconds))
		}
		printSummary(w, verification.Summary)
	})
	if err != nil || c.Plot == "" {
		return err
	}
	var runs []experiment.Run
	var curves []chart.Curve
	for _, r := range verification.Results {
		curve := chart.Curve{Name: r.Method}
		for _, p := range r.ROC {
			curve.X, curve.Y = append(curve.X, p.FPR), append(curve.Y, p.TPR)
		}
		runs, curves = append(runs, r.Run), append(curves, curve)
	}
	return chart.Save(a.ctx, c.Plot, chart.ROC(curves), accuracyChart(runs))
}
