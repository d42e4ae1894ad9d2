package main

import (
	"fmt"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
)

// A part is large enough to repay a pass over the model's gallery, and to keep many
// cores busy. Its size depends only on the number of items, and so do the results.
const (
	leastPart = 128
	mostParts = 50
)

// inParts calls f for successive parts of d, and shows the progress. first is the index of a
// part's first item. Errors count items in the whole. Items with groups are one part.
func (a *app) inParts(label string, d *dataset.Data, f func(first int, part model.Data) error) error {
	run := func(first, end int) error {
		part, err := d.Part(first, end)
		if err != nil {
			return readError{err}
		}
		items, err := checkedItems(part)
		if err == nil {
			err = f(first, items)
		}
		if itemFault(err) == nil && err != nil && first > 0 {
			return fmt.Errorf("in the part that starts at item %d: %w", first, err)
		}
		return linalg.Renumber(err, from(first))
	}
	parts := min(d.N/leastPart, mostParts)
	if parts < 2 && !d.OnDisk() || d.Groups != nil {
		return a.bar.spin(label, func() error { return run(0, d.N) })
	}
	spans := d.Spans(1)
	if !d.OnDisk() {
		spans = func(yield func(lo, hi int) bool) {
			for p := 0; p < parts && yield(p*d.N/parts, (p+1)*d.N/parts); p++ {
			}
		}
	}
	progress := a.bar.track(label)
	for first, end := range spans {
		if err := run(first, end); err != nil {
			return err
		} else if progress != nil {
			progress(end, d.N)
		}
	}
	return nil
}
