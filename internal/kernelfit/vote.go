package kernelfit

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Vote returns, for each row of distances (probes × labelled items), the commonest
// label among its k nearest items, where 1 ≤ k ≤ len(labels). Of items equally far,
// the earlier is the nearer; of labels equally common, that of the nearest item wins.
//
// Unless shares is nil, it must be probes × classes, in the order of [Classes],
// and is set to each class's fraction of the votes.
func Vote(shares, distances *mat.Dense, labels []int, k int) []int {
	probes, n := distances.Dims()
	if n != len(labels) || k < 1 || k > n {
		panic(mat.ErrShape)
	}
	classes, index := Classes(labels)
	winners := make([]int, probes)
	votes := make([]float64, len(classes))
	near := make([]int, 0, k)
	for p := range winners {
		near = nearest(near[:0], distances.RawRowView(p), k)
		clear(votes)
		for _, i := range near {
			votes[index[i]]++
		}
		best := index[near[0]]
		for _, i := range near {
			if votes[index[i]] > votes[best] {
				best = index[i]
			}
		}
		winners[p] = classes[best]
		if shares != nil {
			for c := range votes {
				votes[c] /= float64(k)
			}
			shares.SetRow(p, votes)
		}
	}
	return winners
}

// nearest fills the empty near with the places of the k least distances, least first.
func nearest(near []int, distances []float64, k int) []int {
	for i, d := range distances {
		if len(near) == k {
			if !(d < distances[near[k-1]]) {
				continue
			}
			near = near[:k-1]
		}
		at := sort.Search(len(near), func(j int) bool { return distances[near[j]] > d })
		near = slices.Insert(near, at, i)
	}
	return near
}

// Best returns the class of the largest score in each row, the first of equals.
func Best(scores *mat.Dense, classes []int) []int {
	probes, _ := scores.Dims()
	winners := make([]int, probes)
	for p := range winners {
		winners[p] = classes[floats.MaxIdx(scores.RawRowView(p))]
	}
	return winners
}
