package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
)

// Evaluation is the outcome of Eval.
type Evaluation struct {
	Results []Result `json:"results"`
	// LargestClass is the share of the items that the largest class has, in percent.
	LargestClass float64 `json:"largest_class"`
	// Unequal says that the classes differ in size, so that accuracy alone may mislead.
	Unequal bool `json:"-"`
	Summary
}

// Result is how well a method identifies.
type Result struct {
	Run
	// Balanced is the mean over the classes of each one's accuracy, in percent. That of a class is
	// its mean over the splits that have probes of it.
	Balanced float64 `json:"balanced_accuracy"`
	// AUC is the mean over the splits that have probes of both classes, if there are two.
	AUC *float64 `json:"auc,omitempty"`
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
	// Each method has a confusion matrix, and the scores of a split are held twice.
	if err := memory.Check(fmt.Sprintf("comparing methods on %d classes", count), count, count*len(r.entries)+2*len(labels)); err != nil {
		return nil, err
	}
	for _, e := range r.entries {
		e.recalls = partition.Recalls{}
		for range count {
			e.confusion = append(e.confusion, make([]int, count))
		}
	}
	warned, probed := false, make([]bool, count)
	for s, gallery := range splits {
		t := r.training()
		classes, index := partition.Classes(partition.Pick(labels, gallery))
		t.Items, t.Labels = gallery, index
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
			var scores *mat.Dense
			err := r.measure(ctx, e, t, progress,
				func(ctx context.Context) (err error) { classifier, err = e.method.Train(ctx, t); return err },
				func(ctx context.Context) (err error) { predicted, scores, err = classifier(ctx, probes); return err })
			if err != nil {
				return 0, err
			}
			e.count(partition.Pick(labels, probes), partition.Pick(classes, predicted), scores)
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
	result := &Evaluation{}
	for _, e := range r.finish() {
		next := Result{Run: e.Run, Balanced: 100 * e.recalls.Balanced(), Confusion: e.confusion}
		if e.areas != nil {
			next.AUC = new(stat.Mean(e.areas, nil))
		}
		result.Results = append(result.Results, next)
	}
	members := partition.Members(labels)
	for _, items := range members {
		result.LargestClass = max(result.LargestClass, 100*float64(len(items))/float64(len(labels)))
		result.Unequal = result.Unequal || len(items) != len(members[0])
	}
	result.Summary = r.Summary
	return result, nil
}

// count records the recalls of a split and, for two classes, its AUC.
func (e *entry) count(labels, predicted []int, scores *mat.Dense) {
	if e.recalls.Add(labels, predicted); len(e.confusion) != 2 {
		return
	}
	margins := mat.Col(nil, 1, scores)
	floats.Sub(margins, mat.Col(nil, 0, scores))
	if area := partition.AUC(margins, func(i int) bool { return labels[i] == 1 }); !math.IsNaN(area) {
		e.areas = append(e.areas, area)
	}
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
