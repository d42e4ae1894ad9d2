package leml

import (
	"fmt"
	"math/rand/v2"

	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
)

// Pair is two items, by index from 0, and whether they are of the same class.
type Pair = struct {
	I, J int
	Same bool
}

// labelPairs returns all pairs of items in index order, or a sample of limit of them.
func labelPairs(labels []int, limit int, rng *rand.Rand) []Pair {
	return pairing.Draw(labels, limit, pairing.Floyd(rng))
}

// indices checks that the pairs name items below n, and returns them bare.
func indices(list []Pair, n int) ([]pairsum.Pair, error) {
	bare := make([]pairsum.Pair, len(list))
	for c, p := range list {
		if min(p.I, p.J) < 0 || max(p.I, p.J) >= n {
			return nil, fmt.Errorf("%w: pair %d names items %d and %d, but the items run from 0 to %d", ErrPairs, c, p.I, p.J, n-1)
		}
		bare[c] = pairsum.Pair{I: p.I, J: p.J}
	}
	return bare, nil
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
