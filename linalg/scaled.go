package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/single"
)

// Reweighted returns scalar·I + Σₖ weightsₖ·uₖ·uₖᵀ for l's own vectors uₖ, in O(r)
// steps. It shares l's basis and keeps weights, which must not change afterwards.
func (l *LowRank) Reweighted(scalar float64, weights []float64) (*LowRank, error) {
	need(len(weights) == l.Rank())
	probe := 0 * scalar
	for _, s := range weights {
		probe += 0 * s
	}
	if math.IsNaN(probe) {
		return nil, single.NotFinite.Err()
	}
	return &LowRank{scalar: scalar, weights: weights, basis: l.basis}, nil
}
