package pairsum

import (
	"cmp"
	"slices"
)

// graph is a list of pairs, renumbered over the items that occur in it.
type graph struct {
	items []int  // the original index of each vertex, ascending
	pairs []Pair // in the order given, with I ≤ J
	// later[i] and earlier[i] are the pairs in which i is I and in which it is
	// J. The first are sorted by J.
	later, earlier [][]int
}

func newGraph(n int, list []Pair) *graph {
	vertex := make([]int, n)
	for _, p := range list {
		vertex[p.I], vertex[p.J] = 1, 1
	}
	g := &graph{pairs: make([]Pair, len(list))}
	for i, used := range vertex {
		if used != 0 {
			vertex[i], g.items = len(g.items), append(g.items, i)
		}
	}
	g.later, g.earlier = make([][]int, len(g.items)), make([][]int, len(g.items))
	for c, p := range list {
		i, j := vertex[min(p.I, p.J)], vertex[max(p.I, p.J)]
		g.pairs[c] = Pair{i, j}
		g.later[i], g.earlier[j] = append(g.later[i], c), append(g.earlier[j], c)
	}
	for _, edges := range g.later {
		slices.SortStableFunc(edges, func(a, b int) int { return cmp.Compare(g.pairs[a].J, g.pairs[b].J) })
	}
	return g
}
