package method

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spdkit/spdkit/internal/pairing"
)

// The clock inside synctest is simulated, so the times are exact.
func TestWorkIsDoneOnceAndCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &Data{}
		inner := func(context.Context) (int, error) { time.Sleep(time.Second); return 7, nil }
		outer := func(ctx context.Context) (int, error) {
			time.Sleep(2 * time.Second)
			return Shared(ctx, d, "inner", inner)
		}
		start := time.Now()
		for range 2 {
			cost, err := Measure(t.Context(), func(ctx context.Context) error {
				_, sharedErr := Shared(ctx, d, "outer", outer)
				time.Sleep(4 * time.Second)
				return sharedErr
			})
			if err != nil || cost.Own != 4*time.Second || !slices.Equal(cost.Shared, []Piece{{"inner", 1}, {"outer", 2}}) {
				t.Errorf("got %+v, %v", cost, err)
			}
		}
		if took := time.Since(start); took != 11*time.Second {
			t.Errorf("the work took %v, so some was repeated", took)
		}
	})
}

func TestSharedPairsFillsOnlyWhatIsMissing(t *testing.T) {
	d, filled := &Data{}, 0
	fill := func(_ context.Context, dst []float64, missing [][2]int) error {
		for k, p := range missing {
			dst[k] = float64(10*p[0] + p[1])
		}
		filled += len(missing)
		return nil
	}
	_, firstErr := SharedPairs(t.Context(), d, "x", []pairing.Pair{{I: 1, J: 2}}, fill)
	got, err := SharedPairs(t.Context(), d, "x", []pairing.Pair{{I: 1, J: 2}, {I: 3, J: 4}}, fill)
	if err = errors.Join(firstErr, err); err != nil || filled != 2 || !slices.Equal(got, []float64{12, 34}) {
		t.Errorf("got %v after filling %d: %v", got, filled, err)
	}
}
