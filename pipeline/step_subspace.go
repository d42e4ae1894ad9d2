package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/spd"
)

// Subspace takes matrices to the range that those of the training share, as [spd.FitSubspace] finds it.
// A fit puts it in by itself, with a warning, before a step that such a null space would stop.
type Subspace struct{ Tol float64 }

// Declare implements [Step].
func (s *Subspace) Declare(Kind) Declaration {
	return Declaration{
		Name: "subspace", From: []Kind{SPD}, To: SPD, Learns: FromItems, Traits: TakesSingular,
		Help: "Leaves out a null space that the training matrices share, as after an average reference.",
		Options: []Option{Number(&s.Tol, "tol", 0, "the variance that counts as none, if each channel has 1; rounding by default",
			"between 0 and 1", func(v float64) bool { return v > 0 && v < 1 })},
		New: func(set Setting) Learner { return &subspace{set, s.Tol, &spd.Subspace{Engine: set.Engine}} },
	}
}

type subspace struct {
	Setting
	tol    float64
	fitted *spd.Subspace
}

func (s *subspace) Fit(ctx context.Context, x Items, t *Training) (err error) {
	if s.fitted, err = spd.FitSubspace(ctx, x.SPD, spd.SubspaceOptions{Engine: s.Engine, Tol: max(s.tol, s.In.rounding)}); err != nil {
		return err
	}
	rank, d := s.fitted.Basis.Dims()
	t.Parameters["subspace"] = float64(rank)
	if s.implied && rank < d {
		t.Warnings = []string{fmt.Sprintf("the training matrices share a null space, as after an average reference or with an "+
			"interpolated channel; the step subspace keeps the %d of %d dimensions that they span", rank, d)}
	}
	return nil
}

func (s *subspace) Arrays(a *Archive) {
	a.Matrix("basis", &s.fitted.Basis, AnySize, s.In.Dim)
	a.Require(s.fitted.Basis.RawMatrix().Rows <= s.In.Dim, `"basis" has more rows than columns`)
}

func (s *subspace) Transform(ctx context.Context, x Items) (out Items, err error) {
	out.SPD, err = s.fitted.Transform(ctx, x.SPD)
	return out, err
}

func (s *subspace) Reshape(out *Shape) { out.Dim, _ = s.fitted.Basis.Dims() }

// remedy returns the call that makes matrices of a shape definite if they share a null space, and otherwise
// none. Any other fault of theirs is left for the next step to report.
func remedy(ctx context.Context, x Items, in Shape, e *kernels.Engine) []call {
	found, err := spd.FitSubspace(ctx, x.SPD, spd.SubspaceOptions{Engine: e, Tol: in.rounding})
	if err != nil || found.Basis.RawMatrix().Rows == in.Dim {
		return nil
	}
	c := callOf(&Subspace{})
	c.implied = true
	return []call{c}
}

// roundingOf returns the variance that rounding leaves in a null direction of standardised channels,
// beyond that of float64. Sets carry no precision, so it asks whether the first came from float32.
// A reference is taken in that format, from signals larger than the result, so it allows 16 roundings a channel.
func roundingOf(sets spd.Sets) float64 {
	n, d := sets.Dims(0)
	if slices.ContainsFunc(sets.Set(make([]float64, n*d), 0), func(v float64) bool { return float64(float32(v)) != v }) {
		return 0
	}
	return float64(d) * 0x1p-40
}
