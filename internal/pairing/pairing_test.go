package pairing

import (
	"slices"
	"testing"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestAll(t *testing.T) {
	want := []Pair{{0, 1, false}, {0, 2, true}, {1, 2, false}}
	if got := All([]int{7, -1, 7}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestDrawIsAnOrderedBalancedPartOfAll(t *testing.T) {
	rng := testmat.Rand(1)
	sameIn := func(pairs []Pair) int {
		return len(slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return !p.Same }))
	}
	for range 300 {
		labels := make([]int, rng.IntN(22))
		for i, classes := 0, 1+rng.IntN(12); i < len(labels); i++ {
			labels[i] = rng.IntN(classes)
		}
		all, limit := All(labels), 2+rng.IntN(100)
		got := Draw(labels, limit, Floyd(rng))
		part := slices.DeleteFunc(slices.Clone(all), func(p Pair) bool { return !slices.Contains(got, p) })
		if !slices.Equal(got, part) || len(got) != min(limit, len(all)) ||
			sameIn(got) < min(sameIn(all), limit/2) || len(got)-sameIn(got) < min(len(all)-sameIn(all), limit/2) {
			t.Fatalf("labels %v, limit %d: %v", labels, limit, got)
		}
	}
}
