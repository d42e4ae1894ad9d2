package leml

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// space is the pairs of a fit, seen from the prior: with Q₀ = R₀ᵀ·R₀, its matrices X
// stand for Q = R₀ᵀ·X·R₀, so that the solver's prior is always I.
type space struct {
	frame
	w         *linalg.Workspace
	k         *kernels.Workspace
	op        *pairsum.Operator
	list      []Pair
	gaps      []float64 // (aᵢ − aⱼ)², which is Δ² outside the frame's span
	start     []float64 // the distances under the prior; 0 for identical items
	priorRoot triangle  // R₀
	temp      square

	// These lie on the bench, and hold nothing from one search's turn to another's.
	bench                         *bench
	work, gradient, inverse, step square
}

// bench is scratch storage that the spaces of a fit and of its folds take turns on.
type bench struct {
	storage [4][]float64
	packed  packed
	owner   *space
}

func newSpace(ctx context.Context, w *linalg.Workspace, f frame, list []Pair) (*space, error) {
	b := new(bench)
	for i := range b.storage {
		b.storage[i] = newSquare(f.logs.Dim(), f.outside).flat
	}
	b.packed = squareOn(b.storage[0], f.logs.Dim(), f.outside).newPacked()
	return newSpaceOn(ctx, w, f, list, b)
}

// newSpaceOn is newSpace on the bench of a larger space.
func newSpaceOn(ctx context.Context, w *linalg.Workspace, f frame, list []Pair, b *bench) (*space, error) {
	bare, err := indices(list, f.logs.Len())
	if err != nil {
		return nil, err
	}
	r := f.logs.Dim()
	s := &space{frame: f, w: w, k: w.Kernels(), list: list, gaps: make([]float64, len(list)), bench: b}
	for i, a := range s.scratch() {
		*a = squareOn(b.storage[i], r, f.outside)
	}
	s.claim()
	if f.prior != nil {
		if err := s.factorPrior(); err != nil {
			return nil, fmt.Errorf("the prior: %w", err)
		}
	}
	if s.op, err = pairsum.New(ctx, w, f.logs, bare); err != nil {
		return nil, err
	}
	s.start = slices.Clone(s.op.Plain())
	if f.outside > 0 {
		s.addGaps()
	}
	if f.prior != nil {
		err = s.sqDists(ctx, s.start, identity(r, f.outside))
	}
	return s, err
}

func (s *space) scratch() [4]*square { return [...]*square{&s.work, &s.gradient, &s.inverse, &s.step} }

// claim makes the bench this space's. Another has left its own numbers where the rows are padded.
func (s *space) claim() {
	if s.bench.owner != s && s.bench.owner != nil {
		for _, a := range s.scratch() {
			clear(a.flat)
		}
	}
	s.bench.owner = s
}

func (s *space) newSquare() square { return newSquare(s.logs.Dim(), s.outside) }

func (s *space) factorPrior() (err error) {
	s.temp, s.priorRoot.rest = s.newSquare(), 1
	block := s.prior
	if low, ok := s.prior.(*linalg.LowRank); ok {
		if scalar, _, _ := low.Parts(); s.outside > 0 {
			s.priorRoot.rest = math.Sqrt(scalar)
		}
		block = pairsum.LowRankFactors(low).Expand(s.k)
	}
	if !(s.priorRoot.rest > 0) {
		return &linalg.MatrixError{Index: -1, Err: linalg.ErrNotPositiveDefinite}
	}
	s.priorRoot.m, err = choleskyFactor(s.w, block)
	return err
}

// addGaps sets the gaps, and adds what lies outside the span to the starting distances.
func (s *space) addGaps() {
	items := s.logs.(linalg.LowRanks)
	for c, p := range s.list {
		a, _, _ := items[p.I].Parts()
		b, _, _ := items[p.J].Parts()
		// Items that are equal in the span, and outside it but for rounding, are identical.
		if s.start[c] > 0 || math.Abs(a-b) > 1e-11*math.Abs(a) {
			s.gaps[c] = (a - b) * (a - b)
		}
	}
	s.k.AddScaled(s.start, float64(s.outside), s.gaps)
}

// ambient returns the Q that x stands for, until the next call on s.
func (s *space) ambient(x square) square {
	if s.prior == nil {
		return x
	}
	sandwich(s.k, s.temp, s.priorRoot.transposed(), x, s.work)
	return s.temp
}

// sqDists stores the distances under the Q that x stands for.
func (s *space) sqDists(ctx context.Context, dst []float64, x square) error {
	return s.measure(ctx, dst, s.ambient(x))
}

// measure stores the distances under q.
func (s *space) measure(ctx context.Context, dst []float64, q square) error {
	err := s.op.SqDistances(ctx, dst, q.Matrix)
	if s.outside > 0 {
		s.k.AddScaled(dst, float64(s.outside)*q.rest(), s.gaps)
	}
	return err
}

// scatter is the adjoint of sqDists.
func (s *space) scatter(ctx context.Context, dst square, weights []float64) error {
	err := s.op.Scatter(ctx, dst.Matrix, weights)
	if s.outside > 0 {
		dst.setRest(s.k.Dot(weights, s.gaps))
	}
	if s.prior != nil {
		sandwich(s.k, dst, s.priorRoot, dst, s.work)
	}
	return err
}
