package itml

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
)

// ErrPairs is wrapped by the error for labels or pairs that nothing can be
// learned from.
var ErrPairs = errors.New("unusable labels or pairs")

// Pair says whether items I and J belong together.
type Pair struct {
	I, J int
	Same bool
}

// LabelPairs returns every pair of items in index order. If there are more
// than limit, it draws that many without replacement, as near half of each
// kind as the labels allow, in memory linear in limit and the labels.
func LabelPairs(labels []int, limit int, seed uint64) []Pair {
	n := len(labels)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(labels[a], labels[b]) })

	// In that order, the later partners of position p are of its class up to
	// end[p] and of others from there. same and other count those before p.
	end, same, other := make([]int, n), make([]int64, n+1), make([]int64, n+1)
	for p, i := range order {
		end[p] = sort.Search(n, func(q int) bool { return labels[order[q]] > labels[i] })
		same[p+1] = same[p] + int64(end[p]-p-1)
		other[p+1] = other[p] + int64(n-end[p])
	}
	rng := rand.New(rand.NewPCG(seed, 1))
	var pairs []Pair
	draw := func(before []int64, count int64, isSame bool) {
		for _, t := range sample(rng, before[n], count) {
			p := sort.Search(n, func(p int) bool { return before[p+1] > t })
			first := end[p]
			if isSame {
				first = p + 1
			}
			i, j := order[p], order[first+int(t-before[p])]
			pairs = append(pairs, Pair{min(i, j), max(i, j), isSame})
		}
	}
	ofSame := min(same[n], max(int64(limit/2), int64(limit)-other[n]))
	draw(same, ofSame, true)
	draw(other, int64(limit)-ofSame, false)
	slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Or(a.I-b.I, a.J-b.J) })
	return pairs
}

// sample returns min(count, total) distinct numbers below total, ascending, by
// Floyd's method.
func sample(rng *rand.Rand, total, count int64) []int64 {
	if count >= total {
		all := make([]int64, total)
		for i := range all {
			all[i] = int64(i)
		}
		return all
	}
	chosen := make(map[int64]bool, count)
	for top := total - count; top < total; top++ {
		t := rng.Int64N(top + 1)
		if chosen[t] {
			t = top
		}
		chosen[t] = true
	}
	return slices.Sorted(maps.Keys(chosen))
}

// LimitPairs checks that pairs join distinct items below n and are of both
// kinds, and returns a copy. If there are more than limit it draws that many,
// as near half of each kind as there are, and keeps their order.
func LimitPairs(pairs []Pair, n, limit int, seed uint64) ([]Pair, error) {
	if limit < 2 {
		return nil, fmt.Errorf("the limit on pairs must be at least 2, not %d", limit)
	}
	var same, other []int
	for k, p := range pairs {
		if min(p.I, p.J) < 0 || max(p.I, p.J) >= n || p.I == p.J {
			return nil, fmt.Errorf("%w: pair %d is (%d, %d), not two different items from 0 to %d", ErrPairs, k, p.I, p.J, n-1)
		}
		if p.Same {
			same = append(same, k)
		} else {
			other = append(other, k)
		}
	}
	if len(same) == 0 {
		return nil, fmt.Errorf("%w: no two items are of the same class", ErrPairs)
	}
	if len(other) == 0 {
		return nil, fmt.Errorf("%w: no two items are of different classes", ErrPairs)
	}
	rng := rand.New(rand.NewPCG(seed, 2))
	var kept []int
	draw := func(from []int, count int) {
		for _, t := range sample(rng, int64(len(from)), int64(count)) {
			kept = append(kept, from[t])
		}
	}
	draw(same, max(limit/2, limit-len(other)))
	draw(other, limit-len(kept))
	slices.Sort(kept)
	out := make([]Pair, len(kept))
	for i, k := range kept {
		out[i] = pairs[k]
	}
	return out, nil
}

// Bounds returns the targets for pairs of the same class and of different
// classes: the 5th and 95th percentiles of the squared distances that are not
// zero, interpolated linearly.
func Bounds(sqDists []float64) (near, far float64, err error) {
	s := slices.DeleteFunc(slices.Clone(sqDists), func(v float64) bool { return v == 0 })
	if len(s) == 0 {
		return 0, 0, fmt.Errorf("%w: the two items of every pair coincide", ErrPairs)
	}
	slices.Sort(s)
	at := func(fraction float64) float64 {
		place := fraction * float64(len(s)-1)
		i := int(place)
		return s[i] + (place-float64(i))*(s[min(i+1, len(s)-1)]-s[i])
	}
	return at(0.05), at(0.95), nil
}
