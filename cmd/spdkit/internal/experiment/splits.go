package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/internal/partition"
)

const maxRepeats = 100_000

// Splits draws repeats galleries, each with that many items of every class, or
// with half of each, rounded up, if gallery is 0. classes names the labels.
func Splits(labels []int, classes []string, gallery, repeats int, seed uint64) ([][]int, error) {
	members := partition.Members(labels)
	switch {
	case len(members) < 2:
		return nil, errors.New("the data holds a single class; at least two classes are needed")
	case gallery < 0:
		return nil, fmt.Errorf("--gallery is %d; it must be positive", gallery)
	case repeats < 1 || repeats > maxRepeats:
		return nil, fmt.Errorf("--repeats is %d; it must be from 1 to %d", repeats, maxRepeats)
	}
	for _, items := range members {
		if len(items) < gallery {
			return nil, fmt.Errorf("class %q has %d items, too few for a gallery of %d; give a smaller --gallery",
				classes[labels[items[0]]], len(items), gallery)
		}
	}
	rng := rand.New(rand.NewPCG(seed, 1))
	splits := make([][]int, repeats)
	for s := range splits {
		for _, items := range members {
			k := gallery
			if k == 0 {
				k = (len(items) + 1) / 2
			}
			splits[s] = append(splits[s], partition.Pick(items, rng.Perm(len(items))[:k])...)
		}
		if len(splits[s]) == len(labels) {
			return nil, errors.New("the gallery takes every item of every class, which leaves no probes; give a smaller --gallery or more data")
		}
		slices.Sort(splits[s])
	}
	return splits, nil
}

// Folds returns the galleries of k-fold cross-validation. Without groups the folds are stratified.
// With them, each holds out whole groups, or one group if k is 0.
func Folds(labels, groups []int, k int, seed uint64) (splits [][]int, err error) {
	var folds []partition.Fold
	distinct, _ := partition.Classes(groups)
	switch {
	case k == 1:
		return nil, errors.New("--folds is 1; it must be at least 2")
	case groups == nil:
		if folds = partition.Folds(labels, k, seed); len(folds) < k {
			return nil, fmt.Errorf("no class has %d items, one for each fold; give a smaller --folds", k)
		}
	case len(distinct) < max(k, 2):
		return nil, fmt.Errorf("%d folds need as many groups, and there are %d; give a smaller --folds, or --groups none", max(k, 2), len(distinct))
	default:
		folds = partition.GroupFolds(groups, labels, cmp.Or(k, len(distinct)))
	}
	for _, fold := range folds {
		splits = append(splits, fold.Train)
	}
	return splits, nil
}
