package partition

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Recalls holds for each class the share of its items that each trial labelled rightly.
type Recalls map[int][]float64

// Add records one split or fold.
func (r Recalls) Add(labels, predicted []int) {
	for _, items := range Members(labels) {
		class, right := labels[items[0]], 0.0
		for _, i := range items {
			if predicted[i] == class {
				right++
			}
		}
		r[class] = append(r[class], right/float64(len(items)))
	}
}

// Balanced returns the balanced accuracy, from 0 to 1: the mean over the classes of each one's
// mean recall, in the trials that tested it.
func (r Recalls) Balanced() (mean float64) {
	for _, class := range slices.Sorted(maps.Keys(r)) {
		mean += stat.Mean(r[class], nil)
	}
	return mean / float64(len(r))
}

// AUC returns the chance that a positive item scores above a negative one, with a tie counting
// half. It is NaN unless there are items of both kinds.
func AUC(scores []float64, positive func(i int) bool) float64 {
	order := Range(0, len(scores))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	var wins, positives, negatives float64
	for len(order) > 0 {
		var up, down float64
		for value := scores[order[0]]; len(order) > 0 && cmp.Compare(scores[order[0]], value) == 0; order = order[1:] {
			if positive(order[0]) {
				up++
			} else {
				down++
			}
		}
		wins += up * (negatives + down/2)
		positives, negatives = positives+up, negatives+down
	}
	return wins / (positives * negatives)
}
