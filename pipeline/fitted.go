package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
)

// Fitted is a pipeline that has learned. It is immutable and safe for concurrent use.
type Fitted struct {
	engine  *kernels.Engine
	in      Shape
	classes int
	calls   []call  // as they are written
	stages  []stage // as they are planned
	report  Report
}

// stage is a planned call with what it learned.
type stage struct {
	call
	Learner
	in, out Shape
}

// next returns the stage, yet to be fitted, of a call that follows those of f.
func (f *Fitted) next(c call) stage {
	return stage{call: c, Learner: c.New(Setting{f.out(), f.classes, f.engine, c.fused, c.implied}), in: f.out()}
}

// settle finds the shape of what a transformer gives, once it has learned.
func (s *stage) settle() {
	s.out = Shape{Kind: s.To, Dim: s.in.Dim, logged: s.has(GivesLogs) || s.fused, singular: s.has(GivesSingular) && !s.fused}
	if s.in.Kind == Sets {
		s.out.rounding = s.in.rounding
	}
	if s.To != Scores {
		s.Learner.(Transformer).Reshape(&s.out)
	}
}

// out returns the shape of the items after the last transformer.
func (f *Fitted) out() Shape {
	if stages := f.transformers(); len(stages) > 0 {
		return stages[len(stages)-1].out
	}
	return f.in
}

func (f *Fitted) transformers() []stage {
	if n := len(f.stages); n > 0 && f.stages[n-1].To == Scores {
		return f.stages[:n-1]
	}
	return f.stages
}

func (s stage) apply(ctx context.Context, x Items) (Items, error) {
	out, err := s.Learner.(Transformer).Transform(ctx, x)
	if err == nil && (out.Len() != x.Len() || !out.fit(s.out)) {
		err = fmt.Errorf("%w: %s did not give the %d %s that it declares", ErrMethod, s.Name, x.Len(), s.out)
	}
	out.Groups = x.Groups
	return out, err
}

func (f *Fitted) run(ctx context.Context, x Items, stages []stage) (_ Items, err error) {
	for _, s := range stages {
		if x, err = s.apply(ctx, x); err != nil {
			return Items{}, err
		}
	}
	return x, ctx.Err()
}

// String returns the steps as they were fitted: with any embedding, and one value for each option.
func (f *Fitted) String() string { return spell(f.calls) }

// Shape returns that of the items that f takes.
func (f *Fitted) Shape() Shape {
	return Shape{Kind: f.in.Kind, Dim: f.in.Dim, Units: slices.Clone(f.in.Units), Width: f.in.Width}
}

// Report tells how the fit went. It is empty after [Pipeline.Restore].
func (f *Fitted) Report() Report {
	r := f.report
	return Report{maps.Clone(r.Parameters), slices.Clone(r.Warnings), slices.Clone(r.History)}
}

// Has reports whether a step of f has any of the traits.
func (f *Fitted) Has(t Trait) bool {
	return slices.ContainsFunc(f.stages, func(s stage) bool { return s.step != nil && s.has(t) })
}

// accept checks that x is like the items that f was fitted on.
func (f *Fitted) accept(x Items) error {
	s, err := x.Shape()
	if err == nil && !x.fit(f.in) {
		err = fmt.Errorf("%w: the model takes %s, but these are %s", ErrData, f.in, s)
	}
	return err
}

// Meaning says in words what the scores of Predict are, or is empty if there are none.
func (f *Fitted) Meaning() string {
	if f.classes == 0 || len(f.transformers()) == len(f.stages) {
		return ""
	}
	return f.stages[len(f.stages)-1].Learner.(Classifier).Meaning()
}

// Predict returns the class of each item, and a row of scores with a column for each class. No
// class scores higher than the predicted one, unless it ties with it in the votes of an [SVM].
func (f *Fitted) Predict(ctx context.Context, x Items) (labels []int, scores *mat.Dense, err error) {
	defer refuse(ctx, &err)
	if len(f.transformers()) == len(f.stages) {
		return nil, nil, fmt.Errorf("%w: the model ends in no classifier, so it transforms but gives no classes", ErrMethod)
	} else if f.classes == 0 {
		return nil, nil, fmt.Errorf("%w: the model was fitted on pairs without labels, so it gives distances but no classes", ErrMethod)
	} else if err := f.accept(x); err != nil {
		return nil, nil, err
	}
	// Blocks of about 128 MB bound the memory, however many items there are.
	n, size := x.Len(), 1
	for _, s := range f.stages {
		if s.in.Kind == SPD || s.in.Kind == Symmetric {
			size = max(size, s.in.Dim*s.in.Dim)
		}
	}
	block := min(max(32, 1<<24/size), 1<<12)
	if x.Groups != nil && f.Has(UsesGroups) {
		block = n
	}
	memory.Must("the scores of every item in every class", n, f.classes)
	scores = mat.NewDense(n, f.classes, nil)
	for lo := 0; lo < n; lo += block {
		var some []int
		rows := scores.Slice(lo, min(lo+block, n), 0, f.classes).(*mat.Dense)
		part, err := f.run(ctx, x.Range(lo, min(lo+block, n)), f.transformers())
		if err == nil {
			some, err = f.stages[len(f.stages)-1].Learner.(Classifier).Score(ctx, rows, part)
		}
		if err != nil {
			return nil, nil, linalg.Renumber(err, func(i int) int { return lo + i })
		}
		labels = append(labels, some...)
	}
	return labels, scores, checkResult(scores)
}

func checkResult(result *mat.Dense) error {
	if i, _ := mats.NotFinite(result); i >= 0 {
		return &linalg.MatrixError{Noun: "item", Index: i, Indices: []int{i}, Err: linalg.ErrOverflow}
	}
	return nil
}

// TransformOptions configure Transform. The zero value is the default.
type TransformOptions struct {
	// Rank is the order of LEML's matrices. Zero means that of the fit, which is the
	// only rank that other steps have.
	Rank int
	// Log asks for the logarithms of LEML's matrices.
	Log bool
}

// mapper is a step that can map logarithms to those of any order.
type mapper interface {
	mapTo(rank int) (*leml.Map, error)
}

// Transform returns the items as the classifier gets them, or as the last step gives them if there is
// none. A step with a learned metric there gives exp(Wᵀ·log X·W). Sets that it returns read those of x when they are used.
func (f *Fitted) Transform(ctx context.Context, x Items, opts TransformOptions) (out Items, err error) {
	defer refuse(ctx, &err)
	if err := f.accept(x); err != nil {
		return out, err
	}
	stages := f.transformers()
	if n := len(stages); n > 1 && stages[n-1].has(endsInClasses) {
		if _, mapped := stages[n-2].Learner.(mapper); mapped {
			stages = stages[:n-1]
		}
	}
	if f.in.Kind != Vectors && len(stages) < len(f.stages) && !slices.ContainsFunc(stages, func(s stage) bool { return s.Learns > FromNothing }) {
		return out, fmt.Errorf("%w: this model has no map to transform by; those of leml, tangent-lr and the vector methods do", ErrMethod)
	}
	var to mapper
	if n := len(stages); n > 0 {
		if to, _ = stages[n-1].Learner.(mapper); to != nil {
			stages = stages[:n-1]
		}
	}
	shape := (&Fitted{in: f.in, stages: stages}).out()
	if to == nil && opts.Rank != 0 && opts.Rank != shape.Dim {
		return out, fmt.Errorf("%w: this model maps to %d dimensions, not %d; choose the rank when fitting", ErrMethod, shape.Dim, opts.Rank)
	}
	if out, err = f.run(ctx, x, stages); err != nil {
		return out, err
	}
	if to != nil {
		m, err := to.mapTo(opts.Rank)
		if err == nil {
			out.SPD, err = m.Transform(ctx, out.SPD)
		}
		if err != nil {
			return Items{}, err
		}
		shape.logged = true
	}
	switch {
	case shape.logged && !opts.Log:
		return fromLogs.New(Setting{Engine: f.engine}).(Transformer).Transform(ctx, out)
	case out.Vectors == nil:
		return out, nil
	case len(stages) == 0:
		out.Vectors = mat.DenseCopyOf(out.Vectors)
	}
	return out, checkResult(out.Vectors)
}

// Name returns a name for the work of f's steps, which is the same for the same results, and empty
// if they do nothing.
func (f *Fitted) Name() string {
	var parts []call
	for _, s := range f.stages {
		if !s.has(idle) {
			parts = append(parts, s.call)
		}
		if s.fused {
			parts = append(parts, toLogs)
		}
	}
	if parts != nil && f.in.Units != nil {
		return "in unlike units, " + spell(parts)
	}
	return spell(parts)
}
