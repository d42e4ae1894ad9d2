package leml

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/internal/pairs"
)

// Pair is two items, by index from 0, and whether they are of the same class.
type Pair struct {
	I, J int
	Same bool
}

// labelPairs returns all pairs of items in index order, or a sample of limit of them.
func labelPairs(labels []int, limit int, rng *rand.Rand) []Pair {
	// With the items sorted by class, those after an item are one run of its own
	// class and one of the others, so a pair of either kind has a rank.
	n := len(labels)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(labels[a], labels[b]) })
	classEnd := make([]int, n)
	var same, other int64
	for i := n - 1; i >= 0; i-- {
		if classEnd[i] = i + 1; i+1 < n && labels[order[i]] == labels[order[i+1]] {
			classEnd[i] = classEnd[i+1]
		}
		same, other = same+int64(classEnd[i]-i-1), other+int64(n-classEnd[i])
	}
	var list []Pair
	take := func(ranks []int64, isSame bool, partners func(i int) (lo, hi int)) {
		i, passed := 0, int64(0)
		for _, rank := range ranks {
			lo, hi := partners(i)
			for rank >= passed+int64(hi-lo) {
				passed, i = passed+int64(hi-lo), i+1
				lo, hi = partners(i)
			}
			a, b := order[i], order[lo+int(rank-passed)]
			list = append(list, Pair{min(a, b), max(a, b), isSame})
		}
	}
	fromSame := min(same, max(int64(limit/2), int64(limit)-other))
	take(sample(same, fromSame, rng), true, func(i int) (int, int) { return i + 1, classEnd[i] })
	take(sample(other, min(other, int64(limit)-fromSame), rng), false, func(i int) (int, int) { return classEnd[i], n })
	slices.SortFunc(list, func(a, b Pair) int { return cmp.Or(cmp.Compare(a.I, b.I), cmp.Compare(a.J, b.J)) })
	return list
}

// sample returns k distinct numbers below n, ascending, by Floyd's method.
func sample(n, k int64, rng *rand.Rand) []int64 {
	chosen, taken := make([]int64, 0, k), make(map[int64]bool, k)
	for top := n - k; top < n; top++ {
		x := rng.Int64N(top + 1)
		if taken[x] {
			x = top
		}
		chosen, taken[x] = append(chosen, x), true
	}
	slices.Sort(chosen)
	return chosen
}

// indices checks that the pairs name items below n, and returns them bare.
func indices(list []Pair, n int) ([]pairs.Pair, error) {
	bare := make([]pairs.Pair, len(list))
	for c, p := range list {
		if min(p.I, p.J) < 0 || max(p.I, p.J) >= n {
			return nil, fmt.Errorf("%w: pair %d names items %d and %d, but the items run from 0 to %d", ErrPairs, c, p.I, p.J, n-1)
		}
		bare[c] = pairs.Pair{I: p.I, J: p.J}
	}
	return bare, nil
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
