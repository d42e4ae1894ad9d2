package main

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// A part is large enough to repay a pass over the model's gallery, and to keep many
// cores busy. Its size depends only on the number of items, and so do the results.
const (
	leastPart = 128
	mostParts = 50
)

// inParts calls f for successive parts of the n items, and shows the progress.
// first is the index of a part's first item. Errors count items in the whole.
func (a *app) inParts(label string, items model.Data, n int, f func(first int, part model.Data) error) error {
	parts := min(n/leastPart, mostParts)
	if parts < 2 {
		return a.bar.spin(label, func() error { return f(0, items) })
	}
	progress := a.bar.track(label)
	for p := range parts {
		first, end := p*n/parts, (p+1)*n/parts
		err := f(first, partOf(items, first, end))
		switch e := itemFault(err); {
		case e != nil:
			return e.Renumbered(func(i int) int { return first + i })
		case err != nil && first > 0:
			return fmt.Errorf("in the part that starts at item %d: %w", first, err)
		case err != nil:
			return err
		case progress != nil:
			progress(end, n)
		}
	}
	return nil
}

// partOf returns a view of the items from first up to end.
func partOf(items model.Data, first, end int) model.Data {
	switch {
	case items.Sets != nil:
		indices := make([]int, end)
		for i := range indices {
			indices[i] = i
		}
		return model.Data{Sets: someSets{items.Sets, indices[first:]}}
	case items.SPD != nil:
		return model.Data{SPD: items.SPD.Range(first, end)}
	}
	return model.Data{Vectors: items.Vectors.Slice(first, end, 0, items.Vectors.RawMatrix().Cols).(*mat.Dense)}
}

type someSets struct {
	all     spd.Sets
	indices []int
}

func (s someSets) Len() int { return len(s.indices) }

func (s someSets) Dims(i int) (samples, features int) { return s.all.Dims(s.indices[i]) }

func (s someSets) Set(dst []float64, i int) []float64 { return s.all.Set(dst, s.indices[i]) }
