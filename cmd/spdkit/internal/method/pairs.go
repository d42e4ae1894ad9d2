package method

import (
	"context"
	"sync"

	"github.com/spdkit/spdkit/internal/pairing"
)

// pairTable holds the values of the pairs that have been asked for.
type pairTable struct {
	mu     sync.Mutex
	values map[[2]int]float64
}

// SharedPairs returns a value for each pair, calling fill on those for which none
// is kept under this name on d. The values must obey the rule of [Shared], but their
// time counts for the caller that first needs them.
func SharedPairs(ctx context.Context, d *Data, name string, pairs []pairing.Pair,
	fill func(ctx context.Context, dst []float64, missing [][2]int) error,
) ([]float64, error) {
	stored, _ := d.pairs.LoadOrStore(name, &pairTable{values: map[[2]int]float64{}})
	t := stored.(*pairTable)
	t.mu.Lock()
	defer t.mu.Unlock()
	var missing [][2]int
	for _, p := range pairs {
		if _, ok := t.values[[2]int{p.I, p.J}]; !ok {
			missing = append(missing, [2]int{p.I, p.J})
		}
	}
	values := make([]float64, len(pairs))
	if len(missing) > 0 {
		if err := fill(ctx, values[:len(missing)], missing); err != nil {
			return nil, err
		}
	}
	for k, p := range missing {
		t.values[p] = values[k]
	}
	for k, p := range pairs {
		values[k] = t.values[[2]int{p.I, p.J}]
	}
	return values, nil
}
