// Package partition divides items by their classes or groups, and into folds. Labels are any ints.
package partition

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Classes returns the distinct labels, ascending, and each item's place among them.
func Classes(labels []int) (classes, index []int) {
	classes = slices.Clone(slices.Compact(slices.Sorted(slices.Values(labels))))
	index = make([]int, len(labels))
	for i, label := range labels {
		index[i], _ = slices.BinarySearch(classes, label)
	}
	return classes, index
}

// Members lists the items of each class, in the order of [Classes].
func Members(labels []int) [][]int {
	classes, index := Classes(labels)
	members := make([][]int, len(classes))
	for i, c := range index {
		members[c] = append(members[c], i)
	}
	return members
}

// Fold divides the items in two. Both lists ascend.
type Fold struct{ Train, Held []int }

// Folds returns at most k ≥ 2 stratified folds. Fold j holds out items j, j+k, …
// of each class, counted in the given order if seed is 0 and in a seeded order
// otherwise. The only item of a class is never held out, so every Train has
// every class. Folds that would hold nothing out are left out: there are none
// if every class has one item.
func Folds(labels []int, k int, seed uint64) []Fold {
	if k < 2 {
		panic("partition: fewer than two folds")
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	heldBy := slices.Repeat([]int{-1}, len(labels))
	count := 0
	for _, items := range Members(labels) {
		if len(items) == 1 {
			continue
		}
		if seed != 0 {
			rng.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
		}
		for j, i := range items {
			heldBy[i] = j % k
		}
		count = max(count, min(k, len(items)))
	}
	return foldsOf(heldBy, count)
}

// GroupFolds returns k folds that each hold out whole groups, of which there must be k or more.
// The largest group comes first, and each joins the fold that has least of its classes.
func GroupFolds(groups, labels []int, k int) []Fold {
	classes, class := Classes(labels)
	members, totals := Members(groups), Members(labels)
	if k < len(members) {
		slices.SortStableFunc(members, func(a, b []int) int { return len(b) - len(a) })
	}
	shares, sizes, heldBy := make([]float64, k*len(classes)), make([]int, k), make([]int, len(groups))
	for _, items := range members {
		crowding := make([]float64, k)
		for f := range k {
			for _, i := range items {
				crowding[f] += shares[f*len(classes)+class[i]] / float64(len(totals[class[i]]))
			}
		}
		f := slices.MinFunc(Range(0, k), func(a, b int) int { return cmp.Or(cmp.Compare(crowding[a], crowding[b]), sizes[a]-sizes[b]) })
		sizes[f] += len(items)
		for _, i := range items {
			heldBy[i] = f
			shares[f*len(classes)+class[i]] += 1 / float64(len(totals[class[i]]))
		}
	}
	return foldsOf(heldBy, k)
}

// foldsOf returns the folds in which heldBy[i] holds out item i.
func foldsOf(heldBy []int, count int) []Fold {
	folds := make([]Fold, count)
	for j := range folds {
		for i, by := range heldBy {
			if by == j {
				folds[j].Held = append(folds[j].Held, i)
			} else {
				folds[j].Train = append(folds[j].Train, i)
			}
		}
	}
	return folds
}

// Range returns the numbers from lo to hi − 1.
func Range(lo, hi int) []int {
	all := make([]int, hi-lo)
	for i := range all {
		all[i] = lo + i
	}
	return all
}

// Pick returns the elements of s at the given indices, or nil if s is nil.
func Pick[T any](s []T, indices []int) []T {
	if s == nil {
		return nil
	}
	out := make([]T, len(indices))
	for j, i := range indices {
		out[j] = s[i]
	}
	return out
}
