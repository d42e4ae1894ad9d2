// Package pairing turns class labels into the pairs that a metric is learned from.
package pairing

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"
)

// Pair says whether items I and J are of the same class. The public packages' Pair is this type.
type Pair = struct {
	I, J int
	Same bool
}

// Compact returns the distinct items that pairs mention, in order of appearance,
// and the same pairs as indices into that list.
func Compact(pairs []Pair) (items []int, local []Pair) {
	places := map[int]int{}
	place := func(item int) int {
		at, seen := places[item]
		if !seen {
			at, places[item] = len(items), len(items)
			items = append(items, item)
		}
		return at
	}
	local = make([]Pair, len(pairs))
	for k, p := range pairs {
		local[k] = Pair{I: place(p.I), J: place(p.J), Same: p.Same}
	}
	return items, local
}

// Ends returns the two items of each pair.
func Ends(pairs []Pair) [][2]int {
	ends := make([][2]int, len(pairs))
	for k, p := range pairs {
		ends[k] = [2]int{p.I, p.J}
	}
	return ends
}

// Mixed says whether there are pairs of both kinds.
func Mixed(pairs []Pair) bool {
	return slices.ContainsFunc(pairs, func(p Pair) bool { return p.Same != pairs[0].Same })
}

// Deal spreads the pairs of each kind evenly over n folds.
func Deal(pairs []Pair, n int, seed uint64) [][]Pair {
	folds, next := make([][]Pair, n), map[bool]int{}
	for _, k := range rand.New(rand.NewPCG(seed, 2)).Perm(len(pairs)) {
		p := pairs[k]
		folds[next[p.Same]%n] = append(folds[next[p.Same]%n], p)
		next[p.Same]++
	}
	return folds
}

// All returns every pair of the labelled items, in index order.
func All(labels []int) []Pair {
	var pairs []Pair
	for i, label := range labels {
		for j := i + 1; j < len(labels); j++ {
			pairs = append(pairs, Pair{i, j, label == labels[j]})
		}
	}
	return pairs
}

// IndexOrder compares pairs by I, and then by J.
func IndexOrder(a, b Pair) int { return cmp.Or(a.I-b.I, a.J-b.J) }

// Draw is [All] if that gives at most limit pairs. Otherwise it returns limit of
// them, in index order and as near half of each kind as the labels allow, in
// memory linear in limit and the labels.
//
// It calls sample for the same-class pairs and then for the others.
func Draw(labels []int, limit int, sample Sampler) []Pair {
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
	var pairs []Pair
	draw := func(before []int64, count int64, isSame bool) {
		p := 0
		for _, rank := range sample(before[n], count) {
			for before[p+1] <= rank {
				p++
			}
			first := end[p]
			if isSame {
				first = p + 1
			}
			i, j := order[p], order[first+int(rank-before[p])]
			pairs = append(pairs, Pair{min(i, j), max(i, j), isSame})
		}
	}
	ofSame := min(same[n], max(int64(limit/2), int64(limit)-other[n]))
	draw(same, ofSame, true)
	draw(other, int64(limit)-ofSame, false)
	slices.SortFunc(pairs, IndexOrder)
	return pairs
}

// A Sampler returns min(count, total) distinct numbers below total, ascending.
type Sampler func(total, count int64) []int64

// Floyd samples uniformly, with one number from rng for each that it returns.
func Floyd(rng *rand.Rand) Sampler {
	return func(total, count int64) []int64 {
		count = min(count, total)
		chosen, taken := make([]int64, 0, count), make(map[int64]bool, count)
		for top := total - count; top < total; top++ {
			x := rng.Int64N(top + 1)
			if taken[x] {
				x = top
			}
			chosen, taken[x] = append(chosen, x), true
		}
		slices.Sort(chosen)
		return chosen
	}
}
