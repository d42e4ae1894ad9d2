// Package neighbors is the nearest-neighbour rule of every classifier.
package neighbors

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
)

// Rule gives a probe the commonest label among its K nearest gallery items. Of items equally far,
// the earlier is the nearer; of labels equally common, that of the nearest item wins.
type Rule struct {
	K int
	// Classes are the distinct labels, ascending. Scores come in their order.
	Classes []int
	// Shares makes a class's score its share of the votes, as it must be for K above 1. Otherwise
	// it is minus the distance to the class's nearest item.
	Shares bool

	class []int // of each gallery item
}

// New returns the rule for a gallery with the given labels.
func New(labels []int, k int) (*Rule, error) {
	if k < 1 || k > len(labels) {
		return nil, fmt.Errorf("%w: a gallery of %d items allows 1 to %[2]d neighbors, not %d neighbors", argument.ErrOption, len(labels), k)
	}
	r := &Rule{K: k, Shares: k > 1}
	r.Classes, r.class = partition.Classes(labels)
	return r, nil
}

// Decide returns the label of one probe, and stores its scores. Its distances are those to the whole
// gallery or, unless ids is nil, to those items, which must include all that bear on the result.
func (r *Rule) Decide(scores []float64, ids []int, distances []float64) (label int) {
	classAt := func(place int) int {
		if ids != nil {
			place = ids[place]
		}
		return r.class[place]
	}
	var room [8]int
	near := Smallest(room[:0], ids, distances, r.K)
	clear(scores)
	for _, place := range near {
		scores[classAt(place)]++
	}
	best := classAt(near[0])
	for _, place := range near {
		if scores[classAt(place)] > scores[best] {
			best = classAt(place)
		}
	}
	for c := range scores {
		if scores[c] /= float64(r.K); !r.Shares {
			scores[c] = math.Inf(-1)
		}
	}
	for place := 0; place < len(distances) && !r.Shares; place++ {
		if c, score := classAt(place), 0-distances[place]; score > scores[c] { // 0 − 0 is +0.
			scores[c] = score
		}
	}
	return r.Classes[best]
}

// Smallest fills the empty near with the places of the k least distances, least first. Equal ones
// go by their ids, or by their places if ids is nil.
func Smallest(near, ids []int, distances []float64, k int) []int {
	before := func(a, b int) bool {
		return distances[a] < distances[b] || ids != nil && distances[a] == distances[b] && ids[a] < ids[b]
	}
	for i := range distances {
		if len(near) == k {
			if !before(i, near[k-1]) {
				continue
			}
			near = near[:k-1]
		}
		near = slices.Insert(near, sort.Search(len(near), func(j int) bool { return before(i, near[j]) }), i)
	}
	return near
}

// mostDistances bounds the distances that Predict holds at a time: 32 MB.
const mostDistances = 1 << 22

// Predict labels n probes, a block at a time. table sets dst, which has the right shape, to the
// distances from probes lo to hi − 1 to the gallery. scores has a row for each probe, or is nil.
func (r *Rule) Predict(ctx context.Context, scores *mat.Dense, n int, table func(dst *mat.Dense, lo, hi int) error) ([]int, error) {
	labels, row := make([]int, n), make([]float64, len(r.Classes))
	var distances mat.Dense
	for lo, step := 0, max(1, mostDistances/len(r.class)); lo < n; lo += step {
		hi := min(lo+step, n)
		distances.Reset()
		distances.ReuseAs(hi-lo, len(r.class))
		if err := cmp.Or(table(&distances, lo, hi), ctx.Err()); err != nil {
			return nil, err
		}
		for i := lo; i < hi; i++ {
			if scores != nil {
				row = scores.RawRowView(i)
			}
			labels[i] = r.Decide(row, nil, distances.RawRowView(i-lo))
		}
	}
	return labels, nil
}

// Among is Predict for probes and a gallery that are the rows of two matrices.
func (r *Rule) Among(ctx context.Context, k *kernels.Workspace, scores, probes, gallery *mat.Dense) ([]int, error) {
	n, d := probes.Dims()
	return r.Predict(ctx, scores, n, func(dst *mat.Dense, lo, hi int) error {
		k.SqDistances(kernels.ViewOf(dst), kernels.ViewOf(probes).Slice(lo, hi, 0, d), kernels.ViewOf(gallery))
		return mats.Roots(dst)
	})
}
