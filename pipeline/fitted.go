package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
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
	learner
	in Shape
}

// next returns the stage, yet to be fitted, of a call that follows those of f.
func (f *Fitted) next(c call) stage {
	in := f.out()
	return stage{c, c.new(setting{c, in, f.classes, f.engine}), in}
}

// out returns the shape of the items after the last transformer.
func (f *Fitted) out() Shape {
	stages := f.transformers()
	if len(stages) == 0 {
		return f.in
	}
	last := stages[len(stages)-1]
	s := Shape{Kind: last.to, Dim: last.in.Dim, logged: last.givesLogs || last.fused}
	last.learner.(transformer).reshape(&s)
	return s
}

func (f *Fitted) transformers() []stage {
	if n := len(f.stages); n > 0 && f.stages[n-1].to == scores {
		return f.stages[:n-1]
	}
	return f.stages
}

func (s stage) apply(ctx context.Context, x Items) (Items, error) {
	out, err := s.learner.(transformer).transform(ctx, x)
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

// Report tells how the fit went. It is empty after [Restore].
func (f *Fitted) Report() Report {
	r := f.report
	return Report{maps.Clone(r.Parameters), slices.Clone(r.Warnings), slices.Clone(r.History), r.Reused}
}

// UsesGroups reports whether an item's result depends on the others of its group, so that a group
// must be given whole.
func (f *Fitted) UsesGroups() bool { return (&Pipeline{calls: f.calls}).Has(recenterStep.name) }

// accept checks that x is like the items that f was fitted on.
func (f *Fitted) accept(x Items) error {
	s, err := x.Shape()
	if err == nil && (s.Kind != f.in.Kind && (s.Kind != SPD || f.in.Kind != symmetric) || s.Dim != f.in.Dim) {
		err = fmt.Errorf("%w: the model takes %s, but these are %s", ErrData, f.in, s)
	}
	return err
}

// Meaning says in words what the scores of Predict are, or is empty if there are none.
func (f *Fitted) Meaning() string {
	if f.classes == 0 || len(f.transformers()) == len(f.stages) {
		return ""
	}
	return f.stages[len(f.stages)-1].learner.(classifier).meaning()
}

// Predict returns the class of each item, and a row of scores with a column for each class. No
// class scores higher than the predicted one.
func (f *Fitted) Predict(ctx context.Context, x Items) (labels []int, scores *mat.Dense, err error) {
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
		if s.in.Kind == SPD || s.in.Kind == symmetric {
			size = max(size, s.in.Dim*s.in.Dim)
		}
	}
	block := min(max(32, 1<<24/size), 1<<12)
	if x.Groups != nil && f.UsesGroups() {
		block = n
	}
	scores = mat.NewDense(n, f.classes, nil)
	for lo := 0; lo < n; lo += block {
		var some []int
		rows := scores.Slice(lo, min(lo+block, n), 0, f.classes).(*mat.Dense)
		part, err := f.run(ctx, x.Range(lo, min(lo+block, n)), f.transformers())
		if err == nil {
			some, err = f.stages[len(f.stages)-1].learner.(classifier).score(ctx, rows, part)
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
		return fmt.Errorf("the model %w on this data", linalg.ErrOverflow)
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
// none. A leml step there gives exp(Wᵀ·log X·W). Sets that it returns read those of x when they are used.
func (f *Fitted) Transform(ctx context.Context, x Items, opts TransformOptions) (out Items, err error) {
	if err := f.accept(x); err != nil {
		return out, err
	}
	stages := f.transformers()
	if n := len(stages); n > 1 && stages[n-1].step == pairLDAStep && stages[n-2].step == metricMapStep {
		stages = stages[:n-1] // With knn, it stands for the classifier lda.
	}
	if f.in.Kind != Vectors && len(stages) < len(f.stages) && !slices.ContainsFunc(stages, func(s stage) bool { return s.learns > fromNothing }) {
		return out, fmt.Errorf("%w: this model has no map to transform by; those of leml, tangent-lr and the vector methods do", ErrMethod)
	}
	var to mapper
	if n := len(stages); n > 0 {
		if to, _ = stages[n-1].learner.(mapper); to != nil {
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
		if shape.logged = true; err != nil {
			return Items{}, err
		}
	}
	switch {
	case shape.logged && !opts.Log:
		return f.run(ctx, out, []stage{f.next(call{step: fromLogsStep})})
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
	var planned []call
	for _, s := range f.stages {
		planned = append(planned, s.call)
	}
	return key(planned)
}
