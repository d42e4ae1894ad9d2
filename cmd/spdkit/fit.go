package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/chart"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

type fitCmd struct {
	Data     string `arg:"" help:"Labelled sets, SPD matrices or vectors: a folder or a file."`
	Output   string `short:"o" required:"" placeholder:"MODEL.npz" help:"Where to save the model."`
	Method   string `placeholder:"M" choices:"${models}" help:"One of ${models}. The default is leml."`
	Pipeline string `placeholder:"STEPS" help:"In place of a method: steps joined by |, which spdkit steps lists."`
	Pairs    string `placeholder:"FILE" help:"Learn from a table of a,b,same instead of from the labels."`
	Plot     string `placeholder:"FILE" help:"LEML: draw the solver's convergence, as .png or .svg."`
	groupsFlag
	methodFlags `group:"Parameters of the methods:"`
	dataFlags   `group:"Reading data:"`
	imageFlags  `group:"Images:"`
	embedFlags  `group:"From sets to matrices:"`
}

func (fitCmd) Help() string {
	return examples("fit objects/ -o model.npz", "fit genes.mat --method fixedrank-polar --rank 5 --neighbors 3 -o model.npz",
		"fit trials.npz --pipeline 'cov(estimator=oas)|csp(filters=6)|lda' -o model.npz")
}

func (c *fitCmd) Run(a *app) error {
	opts, steps, err := c.options(a)
	if err != nil {
		return err
	}
	methods, pipelines := []string{opts.Method}, []string(nil)
	if c.Pipeline != "" {
		methods, pipelines = nil, []string{c.Pipeline}
	}
	pairs, load := c.Pairs != "", c.with(dataset.Options{})
	load.NeedLabels = !pairs && steps.NeedsLabels()
	load.SkipLabels = !steps.NeedsLabels()
	load.Prefer = experiment.OnlyKind(func(kind dataset.Kind) bool { _, err := opts.Build(kind, false); return err == nil })
	load.Plain = allPlain(c.Plain, methods, pipelines)
	d, err := a.load(c.Data, c.dataFlags, c.imageFlags, load)
	if err != nil {
		return err
	}
	if _, err = opts.Build(d.Kind, pairs); err != nil && c.Pipeline == "" {
		err = experiment.Refusal(opts.Method, err, d.Kind, pairs)
	}
	if err != nil {
		return blame(c.Data, d, err)
	}
	checkEmbedding(a, c.Data, d, opts.Embedding, methods, pipelines)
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
		Steps      string             `json:"steps"`
		Items      int                `json:"items"`
		Classes    []string           `json:"classes"`
		Parameters map[string]float64 `json:"parameters"`
		FitSeconds float64            `json:"fit_seconds"`
		Warnings   []string           `json:"warnings,omitempty"`
	}{c.Output, m.Method(), m.Steps(), d.N, m.Classes(), m.Parameters(), seconds, m.Report().Warnings}
	err = a.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "Fitted %s to %s in %s, and saved it as %s.\n", m.Method(), describe(d), duration(seconds), c.Output)
		if m.Steps() != m.Method() {
			fmt.Fprintln(w, "Its steps:", m.Steps())
		}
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
func (c *fitCmd) options(a *app) (opts model.Options, steps *pipeline.Pipeline, err error) {
	var methods []string
	if c.Method = strings.ToLower(c.Method); c.Pipeline == "" {
		c.Method = cmp.Or(c.Method, model.Methods()[0])
		methods = []string{c.Method}
	}
	if opts, err = c.methodFlags.options(a, methods); err != nil {
		return opts, nil, err
	}
	opts.Method, opts.Pipeline, opts.Progress = c.Method, c.Pipeline, a.bar.track(cmp.Or(c.Method, "fitting"))
	if opts.Embedding, err = c.embedFlags.options(a); err == nil {
		steps, err = opts.Build("", false)
	}
	switch {
	case err != nil && c.Pipeline == "" && slices.Contains(experiment.Names(), c.Method) && !slices.Contains(model.Methods(), c.Method):
		err = fmt.Errorf("%s is for comparison only and has no saved model; choose from %s", c.Method, strings.Join(model.Methods(), ", "))
	case err != nil:
	case !strings.EqualFold(filepath.Ext(c.Output), ".npz"):
		err = fmt.Errorf("cannot write %s: the name of a model must end in .npz", c.Output)
	case c.Plot != "" && !steps.Has(pipeline.RecordsHistory):
		err = fmt.Errorf("--plot draws the convergence of LEML, which %s does not use", cmp.Or(c.Method, "the pipeline"))
	}
	return opts, steps, cmp.Or(err, dataset.CheckOutput(c.Output, 1), checkPlot(c.Plot))
}

func (c *fitCmd) fit(a *app, d *dataset.Data, opts model.Options) (*model.Model, error) {
	opts.Classes, opts.Columns, opts.Preprocessing = d.Classes, d.Columns, d.Preprocessing
	items, err := itemsOf(c.Data, d)
	if err != nil {
		return nil, err
	}
	if c.Pairs == "" {
		m, err := model.Fit(a.ctx, items, d.Labels, opts)
		return m, blame(c.Data, d, err)
	}
	pairs, _, err := dataset.ReadPairs(a.ctx, c.Pairs, d.N)
	if err != nil {
		return nil, err
	}
	m, err := model.FitPairs(a.ctx, items, pairs, d.Labels, opts)
	return m, blame(c.Data+" with "+c.Pairs, d, err)
}
