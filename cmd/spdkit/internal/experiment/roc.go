package experiment

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/spdkit/spdkit/internal/pairing"
)

// Point is the shares of different-class and of same-class pairs that a threshold accepts.
type Point struct {
	FPR float64 `json:"fpr"`
	TPR float64 `json:"tpr"`
}

// curve runs from (0, 0) to (1, 1). Tied scores make one sloping segment.
type curve []Point

// cut is a threshold, and the pairs of each kind whose scores are at most that.
type cut struct {
	threshold       float64
	same, different int
}

// cuts returns one cut that accepts nothing, then one after each distinct score.
func cuts(scores []float64, pairs []pairing.Pair) []cut {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	c := cut{threshold: math.Inf(-1)}
	list := []cut{c}
	for k, i := range order {
		if pairs[i].Same {
			c.same++
		} else {
			c.different++
		}
		if k+1 == len(order) {
			c.threshold = math.Inf(1)
		} else if next := scores[order[k+1]]; next > scores[i] {
			c.threshold = min(scores[i]+(next-scores[i])/2, math.Nextafter(next, scores[i]))
		} else {
			continue
		}
		list = append(list, c)
	}
	return list
}

// threshold returns the lowest of the thresholds that get the most pairs right.
func threshold(scores []float64, pairs []pairing.Pair) float64 {
	return slices.MaxFunc(cuts(scores, pairs), func(a, b cut) int {
		return (a.same - a.different) - (b.same - b.different)
	}).threshold
}

// newCurve returns the ROC curve of pairs of both kinds.
func newCurve(scores []float64, pairs []pairing.Pair) (c curve) {
	list := cuts(scores, pairs)
	total := list[len(list)-1]
	for _, at := range list {
		c = append(c, Point{float64(at.different) / float64(total.different), float64(at.same) / float64(total.same)})
	}
	return c
}

// equalError returns the FPR at which the curve crosses FPR = 1 − TPR.
func (c curve) equalError() float64 {
	i := slices.IndexFunc(c, func(p Point) bool { return p.FPR+p.TPR >= 1 })
	a, b := c[i-1], c[i]
	return a.FPR + (b.FPR-a.FPR)*(1-a.FPR-a.TPR)/(b.FPR+b.TPR-a.FPR-a.TPR)
}

// at returns the least and the greatest TPR of the curve at the given FPR.
func (c curve) at(fpr float64) (low, high float64) {
	first := sort.Search(len(c), func(i int) bool { return c[i].FPR >= fpr })
	if c[first].FPR > fpr {
		a, b := c[first-1], c[first]
		low = a.TPR + (b.TPR-a.TPR)*(fpr-a.FPR)/(b.FPR-a.FPR)
		return low, low
	}
	past := sort.Search(len(c), func(i int) bool { return c[i].FPR > fpr })
	return c[first].TPR, c[past-1].TPR
}

// meanCurve averages the TPR at every FPR, so that its area is the mean area.
func meanCurve(curves []curve) (mean curve) {
	var rates []float64
	for _, p := range slices.Concat(curves...) {
		rates = append(rates, p.FPR)
	}
	slices.Sort(rates)
	n := float64(len(curves))
	for _, fpr := range slices.Compact(rates) {
		var low, high float64
		for _, c := range curves {
			l, h := c.at(fpr)
			low, high = low+l, high+h
		}
		mean = append(mean, Point{fpr, low / n}, Point{fpr, high / n})
	}
	return slices.Compact(mean)
}
