package method

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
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

func TestPairDistancesAreComputedOnce(t *testing.T) {
	d, values := &Data{}, []float64{1, 2, 4, 8}
	d.SPD = linalg.BatchOn(4, 1, values)
	_, firstErr := d.pairDistances(t.Context(), spd.Euclid, []pairing.Pair{{I: 0, J: 1}})
	values[0] = 3.5 // Only a pair that is computed from now on sees this.
	got, err := d.pairDistances(t.Context(), spd.Euclid, []pairing.Pair{{I: 0, J: 3}, {I: 0, J: 1}, {I: 0, J: 3}})
	if err = errors.Join(firstErr, err); err != nil || !slices.Equal(got, []float64{4.5, 1, 4.5}) {
		t.Errorf("got %v: %v", got, err)
	}
	if got, err = d.pairDistances(t.Context(), spd.Riemann, []pairing.Pair{{I: 0, J: 1}}); err != nil || !(math.Abs(got[0]-math.Log(1.75)) < 1e-14) {
		t.Errorf("another metric gives %v: %v", got, err)
	}
}
