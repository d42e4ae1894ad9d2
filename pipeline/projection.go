package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// projection is an affine function of vectors or of symmetric matrices.
type projection struct {
	setting
	kernel.Projection // without a Basis for vectors
}

// learn sets p to the function that fit finds from the inner products of x.
func (p *projection) learn(ctx context.Context, x Items, fit func(w *linalg.Workspace, gram *mat.Dense) (kernel.Map, error)) error {
	return linalg.With(p.engine, func(w *linalg.Workspace) (err error) {
		if x.Vectors != nil {
			p.Map, err = kernel.LearnLinear(w, x.Vectors, fit)
		} else {
			p.Projection, err = kernel.Learn(ctx, w, x.SPD, fit)
		}
		return err
	})
}

func (p *projection) outputs(ctx context.Context, x Items) (*mat.Dense, error) {
	return with(p.setting, func(w *linalg.Workspace) (*mat.Dense, error) {
		if x.Vectors != nil {
			return p.Map.Apply(w, x.Vectors), nil
		}
		return p.Apply(ctx, w, x.SPD)
	})
}

// move moves a projection with so many outputs.
func (p *projection) move(a *archive, outputs int) {
	if p.in.Kind == Vectors {
		a.affine(&p.Map, p.in.Dim, outputs)
		return
	}
	a.matrices("training", &p.Basis, anySize, p.in.Dim)
	if _, compact := p.Basis.(linalg.LowRanks); a.has("coef", p.Coef != nil) || compact {
		a.affine(&p.Map, p.Basis.Len(), outputs)
	} else {
		a.require(outputs == anySize || outputs == p.Basis.Len(), `it has no array "coef"`)
		a.vector("offset", &p.Offset, p.Basis.Len())
		a.uses["coef"]++ // That of a later step must not pass for its own.
	}
}

// regression is a projection whose outputs are the scores.
type regression struct{ projection }

func (s *regression) arrays(a *archive) { s.move(a, s.classes) }

func (s *regression) meaning() string { return estimate }

func (s *regression) score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	out, err := s.outputs(ctx, x)
	if err != nil {
		return nil, err
	}
	dst.Copy(out)
	return mats.Best(dst, partition.Range(0, s.classes)), nil
}
