package main

import (
	"fmt"

	"github.com/spdkit/spdkit/model"
)

// A part is large enough to repay a pass over the model's gallery, and to keep many
// cores busy. Its size depends only on the number of items, and so do the results.
const (
	leastPart = 128
	mostParts = 50
)

// inParts calls f for successive parts of the n items, and shows the progress.
// first is the index of a part's first item. Errors count items in the whole. Items with groups
// are one part.
func (a *app) inParts(label string, items model.Data, n int, f func(first int, part model.Data) error) error {
	parts := min(n/leastPart, mostParts)
	if parts < 2 || items.Groups != nil {
		return a.bar.spin(label, func() error { return f(0, items) })
	}
	progress := a.bar.track(label)
	for p := range parts {
		first, end := p*n/parts, (p+1)*n/parts
		err := f(first, items.Range(first, end))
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
