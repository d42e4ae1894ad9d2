package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/internal/chart"
	"github.com/spdkit/spdkit/internal/method"
)

// experimentFlags are what eval and verify have in common.
type experimentFlags struct {
	Method      []string `default:"leml" placeholder:"M" choices:"all, ${methods}" help:"all, or any of ${methods}. The default is leml."`
	methodFlags `group:"Parameters of the methods:"`
	sourceFlags
}

// prepare checks the flags and the plot's path, and then loads the data.
func (f *experimentFlags) prepare(a *app, path, plot string, load dataset.Options) (d *dataset.Data, data *method.Data, opts experiment.Options, err error) {
	for i, name := range f.Method {
		f.Method[i] = strings.ToLower(strings.TrimSpace(name))
	}
	embedding, err := f.embedFlags.options(a)
	if err = cmp.Or(experiment.CheckNames(f.Method), err, checkPlot(plot)); err != nil {
		return nil, nil, opts, err
	}
	opts = a.experimentOptions(f.Method...)
	if opts.Params, err = f.params(a, f.Method); err != nil {
		return nil, nil, opts, err
	}
	load.Prefer = dataset.Kind(experiment.Prefer(f.Method))
	if d, err = a.load(path, f.dataFlags, f.imageFlags, load); err != nil {
		return nil, nil, opts, err
	}
	if d.Kind != dataset.Sets {
		a.ignore(path+" holds no sets", embedFlagNames...)
	}
	items, err := itemsOf(path, d)
	return d, &method.Data{Sets: items.Sets, SPD: items.SPD, Vectors: items.Vectors, Embedding: a.withUnits(embedding, d), Engine: a.engine}, opts, err
}

func (a *app) experimentOptions(methods ...string) experiment.Options {
	opts := experiment.Options{Methods: methods, Warn: a.warn}
	if a.bar != nil {
		opts.Progress = a.bar.show
	}
	return opts
}

func checkPlot(path string) error {
	if path == "" {
		return nil
	}
	return chart.Check(path)
}

func accuracyChart(runs []experiment.Run) chart.Chart {
	scores := make([]chart.Score, len(runs))
	for i, r := range runs {
		scores[i] = chart.Score{Method: r.Method, Mean: r.Accuracy, Std: r.Std}
	}
	return chart.Accuracy(scores)
}

// printSummary follows a table with how its times are counted and what it omits.
func printSummary(w io.Writer, s experiment.Summary) {
	fmt.Fprintf(w, "\n%s\n", strings.ReplaceAll(s.Timing, ". ", ".\n"))
	for _, piece := range s.Shared {
		fmt.Fprintf(w, "  %s\t%s\n", piece.Name, duration(piece.Seconds))
	}
	var reasons []string
	omitted := map[string][]string{}
	for _, o := range s.Omitted {
		if omitted[o.Reason] == nil {
			reasons = append(reasons, o.Reason)
		}
		omitted[o.Reason] = append(omitted[o.Reason], o.Method)
	}
	for _, reason := range reasons {
		fmt.Fprintf(w, "Left out %s: %s.\n", strings.Join(omitted[reason], ", "), reason)
	}
}
