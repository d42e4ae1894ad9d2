package experiment

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method"
)

// Evaluation is the outcome of Eval.
type Evaluation struct {
	Results []Result `json:"results"`
	Summary
}

// Result is how well a method identifies.
type Result struct {
	Run
	// Confusion counts probes by true and then predicted label, over all splits.
	Confusion [][]int `json:"confusion"`
}

// Eval trains on the gallery that each split lists and labels the other items.
// labels holds each item's class, from 0.
func Eval(ctx context.Context, d *method.Data, labels []int, splits [][]int, opts Options) (*Evaluation, error) {
	if len(splits) == 0 {
		return nil, errors.New("there are no splits")
	}
	if len(labels) != d.Len() {
		return nil, fmt.Errorf("there are %d labels for %d items", len(labels), d.Len())
	}
	r, err := newRunner(d, len(splits), false, opts)
	if err != nil {
		return nil, err
	}
	count := slices.Max(labels) + 1
	for _, e := range r.entries {
		for range count {
			e.confusion = append(e.confusion, make([]int, count))
		}
	}
	warned, probed := false, make([]bool, count)
	for s, gallery := range splits {
		t := r.training()
		classes, index := kernelfit.Classes(kernelfit.Pick(labels, gallery))
		t.Items, t.Labels, t.Classes = gallery, index, len(classes)
		probes := others(gallery, d.Len())
		for _, probe := range probes {
			probed[labels[probe]] = true
		}
		switch {
		case len(classes) < 2:
			return nil, fmt.Errorf("the gallery of split %d holds a single class; at least two classes are needed", s)
		case len(probes) == 0:
			return nil, fmt.Errorf("the gallery of split %d holds every item, which leaves no probes", s)
		case len(classes) < count && !warned:
			warned = true
			r.warn(fmt.Sprintf("the gallery of split %d has only %d of the %d classes; probes of the others count as errors", s, len(classes), count))
		}
		err := r.each(ctx, s, func(e *entry, progress func(done, total int)) (float64, error) {
			var classifier method.Classifier
			var predicted []int
			err := r.measure(ctx, e, t, progress,
				func(ctx context.Context) (err error) { classifier, err = e.method.Train(ctx, t); return err },
				func(ctx context.Context) (err error) { predicted, err = classifier(ctx, probes); return err })
			if err != nil {
				return 0, err
			}
			right := 0
			for i, probe := range probes {
				label := classes[predicted[i]]
				e.confusion[labels[probe]][label]++
				if label == labels[probe] {
					right++
				}
			}
			return 100 * float64(right) / float64(len(probes)), nil
		})
		if err != nil {
			return nil, err
		}
	}
	if item := slices.IndexFunc(labels, func(label int) bool { return !probed[label] }); item >= 0 {
		r.warn(fmt.Sprintf("no split has a probe of the class of item %d, so the accuracy says nothing about that class", item))
	}
	var results []Result
	for _, e := range r.finish() {
		results = append(results, Result{e.Run, e.confusion})
	}
	return &Evaluation{results, r.Summary}, nil
}

// others returns the items below n that gallery does not list.
func others(gallery []int, n int) (probes []int) {
	listed := make([]bool, n)
	for _, item := range gallery {
		listed[item] = true
	}
	for item := range n {
		if !listed[item] {
			probes = append(probes, item)
		}
	}
	return probes
}

const maxRepeats = 100_000

// Splits draws repeats galleries, each with that many items of every class, or
// with half of each, rounded up, if gallery is 0. classes names the labels.
func Splits(labels []int, classes []string, gallery, repeats int, seed uint64) ([][]int, error) {
	members := kernelfit.Members(labels)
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
			splits[s] = append(splits[s], kernelfit.Pick(items, rng.Perm(len(items))[:k])...)
		}
		if len(splits[s]) == len(labels) {
			return nil, errors.New("the gallery takes every item of every class, which leaves no probes; give a smaller --gallery or more data")
		}
		slices.Sort(splits[s])
	}
	return splits, nil
}
