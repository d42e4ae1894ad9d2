package fixedrank

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/internal/pairing"
)

// Pair says whether rows I and J belong together.
type Pair = struct {
	I, J int
	Same bool
}

// labelPairs is [pairing.Draw] from a seed.
func labelPairs(labels []int, limit int, seed uint64) []Pair {
	return pairing.Draw(labels, limit, sampler(seed, 1))
}

// sampler spends no random numbers where it takes everything.
func sampler(seed, stream uint64) pairing.Sampler {
	floyd := pairing.Floyd(rand.New(rand.NewPCG(seed, stream)))
	return func(total, count int64) []int64 {
		if count < total {
			return floyd(total, count)
		}
		all := make([]int64, total)
		for i := range all {
			all[i] = int64(i)
		}
		return all
	}
}

// limitPairs checks that pairs join distinct items below n and are of both
// kinds, and returns a copy. If there are more than limit it draws that many,
// as near half of each kind as there are, and keeps their order.
func limitPairs(pairs []Pair, n, limit int, seed uint64) ([]Pair, error) {
	if limit < 2 {
		return nil, fmt.Errorf("%w: the limit on pairs must be at least 2, not %d", ErrOption, limit)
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
	sample := sampler(seed, 2)
	var kept []int
	draw := func(from []int, count int) {
		for _, t := range sample(int64(len(from)), int64(count)) {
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

// targets returns the targets for pairs of the same class and of different
// classes: the 5th and 95th percentiles of the squared distances that are not
// zero, interpolated linearly.
func targets(sqDists []float64) (near, far float64, err error) {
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
