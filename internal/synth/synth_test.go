package synth

import (
	"math"
	"slices"
	"sync"
	"testing"
)

var small = Config{Classes: 3, SetsPerClass: 4, Images: 9, Spread: 3, Height: 6, Width: 10, Seed: 1}

func TestSetsAreEightBitImagesOfTheStatedShape(t *testing.T) {
	sets := New(small)
	if want := []int{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2}; !slices.Equal(sets.Labels(), want) {
		t.Errorf("labels = %v, want %v", sets.Labels(), want)
	}
	sizes := map[int]bool{}
	for i := range sets.Len() {
		images, pixels := sets.Dims(i)
		sizes[images] = true
		values := sets.Set(nil, i)
		if images < 6 || images > 12 || pixels != 60 || len(values) != images*pixels {
			t.Fatalf("set %d is %d×%d with %d values", i, images, pixels, len(values))
		}
		for _, v := range values {
			if !(v >= 0 && v <= 1) || math.Round(255*v)/255 != v {
				t.Fatalf("set %d holds %v", i, v)
			}
		}
	}
	if len(sizes) == 1 {
		t.Error("Spread did not vary the sizes")
	}
}

func TestASetDependsOnlyOnSeedAndIndex(t *testing.T) {
	sets := New(small)
	got := make([][]float64, sets.Len())
	var wg sync.WaitGroup
	for i := range got {
		wg.Go(func() { got[i] = sets.Set(nil, i) })
	}
	wg.Wait()

	other := small
	other.Seed++
	var reused []float64
	for i := range slices.Backward(got) {
		if reused = New(small).Set(reused, i); !slices.Equal(reused, got[i]) {
			t.Errorf("set %d differs between calls", i)
		}
		if slices.Equal(New(other).Set(nil, i), got[i]) {
			t.Errorf("set %d ignores the seed", i)
		}
	}
}
