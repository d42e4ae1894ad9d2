package pipeline

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// registry lists the steps in the order of a usual pipeline.
var registry = []*step{
	erpStep, xdawnStep, delayStep, orientationsStep,
	covStep, gaussianStep,
	recenterStep, fgdaStep, lemlStep, lemlMapStep, logStep, sqrtStep,
	cspStep, tangentStep, pairLDAStep,
	pcaStep, itmlStep, fixedRankStep,
	knnStep, mdmStep, ldaStep, plsStep, ridgeStep, logisticStep, svmStep,
}

// step is the declaration of a step. The text form, the help and the model file follow from it.
type step struct {
	name, help string
	from       []Kind
	to         Kind
	learns     learning
	options    []option
	// logs, if set, reports whether the step takes SPD matrices as their logarithms.
	logs func(c call, in Shape) bool
	// givesLogs says that its SPD matrices come out as logarithms.
	givesLogs bool
	// check, if set, refuses options that do not suit each other or the input.
	check func(c call, in Shape) error
	// new returns a transformer, or a classifier if the step gives scores.
	new func(s setting) learner
}

// learning is what a step learns from.
type learning int

const (
	fromNothing learning = iota // each result depends on its own item alone
	fromItems
	fromLabelsOrPairs
	fromLabels
)

func always(call, Shape) bool { return true }

// anyFlat is the kinds that have inner products, SPD matrices by their logarithms.
var anyFlat = []Kind{SPD, symmetric, Vectors}

type learner interface {
	fit(ctx context.Context, x Items, t *training) error
	// arrays saves what fit learned, or loads it.
	arrays(a *archive)
}

type transformer interface {
	learner
	transform(ctx context.Context, x Items) (Items, error)
	// reshape changes what the fitted step changes of its input's size, units or distance.
	reshape(s *Shape)
}

type classifier interface {
	learner
	// score fills dst, which has a row for each item and a column for each class.
	score(ctx context.Context, dst *mat.Dense, x Items) (labels []int, err error)
	meaning() string
}

// measurer is a step that has a distance of its own among its inputs.
type measurer interface{ measure() space }

// The meanings of scores.
const (
	// Probability is the Meaning of scores that are probabilities.
	Probability = "the probability of the class"
	estimate    = "a regression estimate of 1 for the right class and 0 for the others"
)

// setting is what a learner is made with. It supplies the methods that a learner has no use for.
type setting struct {
	call
	in      Shape
	classes int
	engine  *kernels.Engine
}

func (setting) fit(context.Context, Items, *training) error { return nil }
func (setting) arrays(*archive)                             {}
func (setting) reshape(*Shape)                              {}

// with lends f a workspace.
func with[T any](s setting, f func(w *linalg.Workspace) (T, error)) (result T, err error) {
	err = linalg.With(s.engine, func(w *linalg.Workspace) error {
		result, err = f(w)
		return err
	})
	return result, err
}

// Step describes a step.
type Step struct {
	Name    string   `json:"name"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Labels  bool     `json:"labels"` // It learns from labels, or from pairs.
	Help    string   `json:"help"`
	Options []Option `json:"options"`
}

// Option describes an option of a step. An empty Default is explained by Help.
type Option struct {
	Name    string   `json:"name"`
	Default string   `json:"default"`
	Choices []string `json:"choices,omitempty"`
	Help    string   `json:"help"`
}

// Steps describes every step.
func Steps() (steps []Step) {
	for _, s := range registry {
		options := []Option{}
		for _, o := range s.options {
			options = append(options, Option{o.name, o.usual, slices.Clone(o.choices), o.help})
		}
		steps = append(steps, Step{s.name, nouns(s.from), s.to.Noun(), s.learns > fromItems, s.help, options})
	}
	return steps
}
