package spatial

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/spd"
)

func TestOrientationsOfARamp(t *testing.T) {
	// A slope of length 4 at 202.5° lies halfway between the first two of four bins.
	sin, cos := math.Sincos(9 * math.Pi / 8)
	ramp := mat.NewDense(1, 5*4, nil)
	ramp.Apply(func(_, at int, _ float64) float64 { return 4*cos*float64(at%4) + 4*sin*float64(at/4) }, ramp)
	sets, err := Orientations(spd.SetsOf(ramp), 4, 4, 2)
	if err != nil || !floats.EqualApprox(sets.Set(nil, 0), slices.Repeat([]float64{math.Sqrt2, math.Sqrt2, 0, 0}, 4), 1e-12) {
		t.Errorf("got %v, %v", sets.Set(nil, 0), err)
	}
	if _, err := Orientations(spd.SetsOf(ramp), 4, 4, 5); !errors.Is(err, ErrOption) {
		t.Errorf("a cell beyond the image: %v", err)
	}
}
