package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/chart"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/model"
)

// experimentFlags are what eval and verify have in common.
type experimentFlags struct {
	Method   []string `placeholder:"M" choices:"all, ${methods}" help:"all, or any of ${methods}. The default is leml."`
	Pipeline []string `sep:"none" placeholder:"STEPS" help:"Steps joined by |, which spdkit steps lists. It may be repeated, and given beside --method."`
	groupsFlag
	methodFlags `group:"Parameters of the methods:"`
	sourceFlags
}

// prepare checks the flags and the plot's path, and then loads the data.
func (f *experimentFlags) prepare(a *app, path, plot string, pairs bool) (d *dataset.Data, data *method.Data, opts experiment.Options, err error) {
	for i, name := range f.Method {
		f.Method[i] = strings.ToLower(strings.TrimSpace(name))
	}
	if f.Method == nil && f.Pipeline == nil {
		f.Method = model.Methods()[:1]
	}
	if slices.Contains(f.Pipeline, "") {
		return nil, nil, opts, errors.New("--pipeline is empty; spdkit steps lists the steps")
	}
	opts = a.experimentOptions(f.Method...)
	opts.Pipelines = f.Pipeline
	if opts.Model, err = f.methodFlags.options(a, f.Method); err != nil {
		return nil, nil, opts, err
	}
	embedding, badEmbedding := f.embedFlags.options(a)
	prefer, err := opts.Check(pairs)
	if err = cmp.Or(err, badEmbedding, checkPlot(plot)); err != nil {
		return nil, nil, opts, err
	}
	if d, err = a.load(path, f.dataFlags, f.imageFlags, f.with(dataset.Options{Prefer: prefer, Plain: allPlain(f.Plain, f.Method, f.Pipeline), NeedLabels: !pairs, SkipLabels: pairs})); err != nil {
		return nil, nil, opts, err
	}
	checkEmbedding(a, path, d, embedding, f.Method, f.Pipeline)
	items, err := itemsOf(path, d)
	return d, &method.Data{Items: items, Options: a.fitting(embedding, d.Preprocessing)}, opts, err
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
