package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/internal/chart"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/model"
)

type fitCmd struct {
	Data        string `arg:"" help:"Labelled sets, SPD matrices or vectors: a folder or a file."`
	Output      string `short:"o" required:"" placeholder:"MODEL.npz" help:"Where to save the model."`
	Method      string `default:"leml" placeholder:"M" choices:"${models}" help:"One of ${models}. The default is leml."`
	Pairs       string `placeholder:"FILE" help:"Learn from a table of a,b,same instead of from the labels."`
	Plot        string `placeholder:"FILE" help:"LEML: draw the solver's convergence, as .png or .svg."`
	methodFlags `group:"Parameters of the methods:"`
	dataFlags   `group:"Reading data:"`
	imageFlags  `group:"Images:"`
}

func (fitCmd) Help() string {
	return examples("fit objects/ -o model.npz", "fit genes.mat --method fixedrank-polar --rank 5 --neighbors 3 -o model.npz")
}

func (c *fitCmd) Run(a *app) error {
	opts, err := c.options(a)
	if err != nil {
		return err
	}
	d, err := a.load(c.Data, c.dataFlags, c.imageFlags, dataset.Options{
		Prefer: dataset.Kind(experiment.Prefer([]string{c.Method})), NeedLabels: c.Pairs == "",
	})
	if err != nil {
		return err
	}
	if err := experiment.CheckKind([]string{c.Method}, method.Kind(d.Kind), c.Pairs != ""); err != nil {
		return blame(c.Data, d, err)
	}
	start := time.Now()
	m, err := c.fit(a, d, opts)
	if err != nil {
		return err
	}
	seconds := time.Since(start).Seconds()
	for _, warning := range m.Report().Warnings {
		a.warn(warning)
	}
	if err := m.Save(a.ctx, c.Output); err != nil {
		return err
	}
	result := struct {
		Output     string             `json:"output"`
		Method     string             `json:"method"`
		Items      int                `json:"items"`
		Classes    []string           `json:"classes"`
		Parameters map[string]float64 `json:"parameters"`
		FitSeconds float64            `json:"fit_seconds"`
		Warnings   []string           `json:"warnings,omitempty"`
	}{c.Output, m.Method(), d.N, m.Classes(), experiment.Printable(m.Parameters()), seconds, m.Report().Warnings}
	err = a.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "Fitted %s to %s in %s, and saved it as %s.\n", m.Method(), describe(d), duration(seconds), c.Output)
		if len(result.Parameters) > 0 {
			fmt.Fprintln(w, spellParameters(result.Parameters))
		}
	})
	if err != nil || c.Plot == "" {
		return err
	}
	var times, objective, gap []float64
	for _, step := range m.Report().History {
		times, objective, gap = append(times, step.Seconds), append(objective, step.Objective), append(gap, step.Gap)
	}
	return chart.Save(a.ctx, c.Plot, chart.Convergence(times, objective, gap)...)
}

// options checks everything that can be checked before the data is read.
func (c *fitCmd) options(a *app) (model.Options, error) {
	c.Method = strings.ToLower(c.Method)
	switch err := model.CheckMethod(c.Method); {
	case err != nil:
		return model.Options{}, err
	case !strings.EqualFold(filepath.Ext(c.Output), ".npz"):
		return model.Options{}, fmt.Errorf("cannot write %s: the name of a model must end in .npz", c.Output)
	case c.Plot != "" && !slices.Contains(lemlMethods, c.Method):
		return model.Options{}, fmt.Errorf("--plot draws the convergence of LEML, which %s does not use", c.Method)
	}
	p, err := c.params(a, []string{c.Method})
	opts := model.Options{
		Engine: a.engine, Method: c.Method, Eta: p.Eta, Zeta: p.Zeta, Tol: p.Tol, Sweeps: p.Sweeps,
		Rank: p.Rank, Neighbors: p.Neighbors, Metric: p.Metric, Seed: p.Seed, Progress: a.bar.track(c.Method),
	}
	if p.Cyclic {
		opts.Solver = leml.Cyclic
	}
	return opts, cmp.Or(err, dataset.CheckOutput(c.Output, 1), checkPlot(c.Plot))
}

func (c *fitCmd) fit(a *app, d *dataset.Data, opts model.Options) (*model.Model, error) {
	opts.Classes, opts.Preprocessing = d.Classes, model.Preprocessing(d.Preprocessing)
	items, err := itemsOf(c.Data, d)
	if err != nil {
		return nil, err
	}
	if c.Pairs == "" {
		m, err := model.Fit(a.ctx, items, d.Labels, opts)
		return m, blame(c.Data, d, err)
	}
	listed, _, err := dataset.ReadPairs(a.ctx, c.Pairs, d.N)
	if err != nil {
		return nil, err
	}
	pairs := make([]model.Pair, len(listed))
	for i, p := range listed {
		pairs[i] = model.Pair{I: p.A, J: p.B, Same: p.Same}
	}
	m, err := model.FitPairs(a.ctx, items, pairs, d.Labels, opts)
	return m, blame(c.Data+" with "+c.Pairs, d, err)
}
