package learner

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/pairs"
	"github.com/spdkit/spdkit/linalg"
)

// findMap returns the Wᵀ of LEML's transform, which a model stores because Q's
// repeated eigenvalues leave it open.
func (l *Learner) findMap() (*mat.Dense, error) {
	frame, err := pairs.Frame(l.Engine, l.LEML.Q())
	if err != nil {
		return nil, err
	}
	d, _ := frame.Dims()
	return frame.Slice(0, cmp.Or(l.Rank, d), 0, d).(*mat.Dense), nil
}

// mapped returns WᵀTW for each T of x, or x itself if there is no map.
func (l *Learner) mapped(ctx context.Context, x linalg.Collection) (mapped linalg.Collection, err error) {
	if l.Map == nil {
		return x, nil
	}
	err = linalg.With(l.Engine, func(w *linalg.Workspace) (err error) {
		mapped, err = pairs.Congruences(ctx, w, l.Map, x)
		return err
	})
	return mapped, err
}
