// Package kernelfit learns from a Gram matrix or a matrix of distances, with no
// knowledge of the items behind it: kernel LDA, kernel PLS, a nearest-neighbour
// vote, and the folds that cross-validate them.
//
// A Gram matrix is n×n, symmetric and positive semi-definite, with both
// triangles stored. Labels are any ints. Inputs are never modified, and wrong
// shapes panic.
package kernelfit

import (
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
		panic("kernelfit: fewer than two folds")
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

// tuningFolds returns five folds, or only the first few if they already hold out
// 500 items: more would cost much and tell little.
func tuningFolds(labels []int, seed uint64) []Fold {
	folds, held := Folds(labels, 5, seed), 0
	for j, fold := range folds {
		if held += len(fold.Held); held >= 500 {
			return folds[:j+1]
		}
	}
	return folds
}

// Pick returns the elements of s at the given indices.
func Pick[T any](s []T, indices []int) []T {
	out := make([]T, len(indices))
	for j, i := range indices {
		out[j] = s[i]
	}
	return out
}
