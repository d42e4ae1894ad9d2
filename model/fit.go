package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/method/learner"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/spd"
)

// Options configure a fit. The zero value is the default, and a method ignores the
// parameters that it has no use for.
type Options struct {
	// Engine runs the fit and the model. Nil is the default engine.
	Engine *kernels.Engine
	// Method is one of [Methods]. Empty means leml.
	Method string
	// Eta, Zeta, Tol and Solver are those of [leml.Options].
	Eta, Zeta, Tol float64
	Solver         leml.Solver
	// Sweeps bounds the passes of LEML's cyclic solver, of itml and of fixedrank.
	Sweeps int
	// Rank is the order of the matrices that LEML maps to, the rank of fixedrank,
	// or the number of principal directions that euclid and itml keep.
	Rank int
	// Neighbors is how many gallery items vote. Zero means 1.
	Neighbors int
	// Metric is that of mdm and tangent-lr.
	Metric spd.Metric
	// Classes[i] is the name of label i. If it is nil, labels are their own names.
	Classes []string
	// Preprocessing is kept with the model, and not applied.
	Preprocessing Preprocessing
	// Seed fixes the folds of cross-validation and any sampling of pairs.
	Seed uint64
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// Pair is two items, by index from 0, and whether they are of the same class.
type Pair = struct {
	I, J int
	Same bool
}

// Methods lists the methods that have models. Of them, euclid, itml and the two of
// fixedrank take vectors, and the others take sets or SPD matrices.
func Methods() (names []string) {
	for _, s := range learner.Specs() {
		names = append(names, s.Name)
	}
	return names
}

// CheckMethod returns the error that Fit would give for the name of a method.
func CheckMethod(name string) error {
	_, err := find(name)
	return err
}

func find(name string) (learner.Spec, error) {
	s, ok := learner.Find(cmp.Or(name, Methods()[0]))
	if ok {
		return s, nil
	}
	problem := fmt.Sprintf("there is no method %q with a model", name)
	if slices.Contains(learner.ComparisonOnly(), name) {
		problem = name + " is for comparison only and has no saved model"
	}
	return s, fmt.Errorf("%w: %s; choose from %s", ErrMethod, problem, strings.Join(Methods(), ", "))
}

// Fit learns from items and their labels, which must be of two classes or more.
func Fit(ctx context.Context, data Data, labels []int, opts Options) (*Model, error) {
	if labels == nil {
		return nil, fmt.Errorf("%w: there are no labels", ErrData)
	}
	return fit(ctx, data, nil, labels, opts)
}

// FitPairs learns a distance from pairs alone, which mdm, tangent-lr and the PLS
// methods cannot do. If labels is not nil, all the items then become the gallery of
// nearest neighbours; otherwise the model cannot predict.
func FitPairs(ctx context.Context, data Data, pairs []Pair, labels []int, opts Options) (*Model, error) {
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%w: there are no pairs", ErrData)
	}
	return fit(ctx, data, pairs, labels, opts)
}

func fit(ctx context.Context, data Data, pairs []Pair, labels []int, opts Options) (*Model, error) {
	spec, err := find(opts.Method)
	if err != nil {
		return nil, err
	}
	items, kind, dim, err := data.open(opts.Engine)
	if err != nil {
		return nil, err
	}
	if reason := spec.Method().Refuses(kinds[kind], pairs != nil); reason != "" {
		return nil, fmt.Errorf("%w: %s does not apply: %s", ErrMethod, spec.Name, reason)
	}
	m := &Model{about: description{Method: spec.Name, Kind: kind, Dim: dim, Preprocessing: opts.Preprocessing,
		Parameters: map[string]float64{}, Classes: []string{}, Labels: []int{}}} // Never null in the file.
	m.about.Preprocessing.Scale = cmp.Or(opts.Preprocessing.Scale, 1)
	if kind == Sets && !opts.Preprocessing.EightBit && opts.Preprocessing.Height == 0 {
		if m.about.Units, err = spd.Units(data.Sets, spd.EmbedOptions{}); err != nil {
			return nil, err
		} else if len(m.about.Units) == 1 {
			m.about.Units = nil
		}
	}
	items.Embedding.Units = m.about.units()
	t := &method.Training{Data: items, Progress: opts.Progress, Params: method.Params{
		Eta: opts.Eta, Zeta: opts.Zeta, Tol: opts.Tol, Cyclic: opts.Solver == leml.Cyclic, Sweeps: opts.Sweeps,
		Rank: opts.Rank, Neighbors: opts.Neighbors, Metric: opts.Metric, Seed: opts.Seed,
	}}
	for i := range items.Len() {
		t.Items = append(t.Items, i)
	}
	if err := cmp.Or(t.Check(), m.about.checkPreprocessing()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOption, err)
	}
	if opts.Solver != leml.Exact && opts.Solver != leml.Cyclic {
		return nil, fmt.Errorf("%w: there is no solver %d", ErrOption, opts.Solver)
	}
	if err := cmp.Or(setPairs(t, pairs), m.setClasses(t, labels, opts.Classes)); err != nil {
		return nil, err
	}
	if m.learner, err = spec.Fit(ctx, t); err == nil && pairs != nil && labels != nil {
		err = m.learner.Enrol(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	maps.Copy(m.about.Parameters, t.Report.Chosen)
	m.report.Warnings = t.Report.Warnings
	if spec.UsesLEML {
		m.report.History = m.learner.LEML.Report().History
	}
	return m, nil
}

func setPairs(t *method.Training, pairs []Pair) error {
	for k, p := range pairs {
		if min(p.I, p.J) < 0 || max(p.I, p.J) >= len(t.Items) {
			return fmt.Errorf("%w: pair %d joins items %d and %d, but they run from 0 to %d", ErrData, k, p.I, p.J, len(t.Items)-1)
		}
		t.Pairs = append(t.Pairs, method.Pair(p))
	}
	return nil
}

// setClasses numbers the classes from 0 for t, and keeps their labels and names.
func (m *Model) setClasses(t *method.Training, labels []int, names []string) error {
	if labels == nil {
		return nil
	}
	if len(labels) != len(t.Items) {
		return fmt.Errorf("%w: there are %d labels for %d items", ErrData, len(labels), len(t.Items))
	}
	m.about.Labels, t.Labels = kernelfit.Classes(labels)
	if t.Classes = len(m.about.Labels); t.Classes < 2 {
		return fmt.Errorf("%w: it holds a single class; at least two classes are needed", ErrData)
	}
	for _, label := range m.about.Labels {
		name := strconv.Itoa(label)
		if names != nil {
			if label < 0 || label >= len(names) {
				return fmt.Errorf("%w: label %d has no name among the %d classes", ErrData, label, len(names))
			}
			name = names[label]
		}
		m.about.Classes = append(m.about.Classes, name)
	}
	return nil
}

func (d description) checkPreprocessing() error {
	p := d.Preprocessing
	if !(p.Scale > 0) || math.IsInf(p.Scale, 1) {
		return fmt.Errorf("the preprocessing has a scale of %v; it must be positive", p.Scale)
	}
	if (p.Height != 0 || p.Width != 0) && (p.Height < 1 || d.Dim%p.Height != 0 || d.Dim/p.Height != p.Width) {
		return fmt.Errorf("the preprocessing has images of %d×%d, but the items are %s", p.Height, p.Width, describe(d.Kind, d.Dim))
	}
	return nil
}
