package synth

import (
	"math"
	"math/rand/v2"
)

const (
	partsPerShape = 7
	shapeReach    = 0.55 // How far from the centre a part may lie; the frame ends at 1.
	variation     = 0.10 // The deviation of a part's place among the sets of a class.
)

// A part is a soft ball.
type part struct {
	x, y, z    float64
	radius     float64
	brightness float64
}

// A shape is a solid object made of parts, around the origin.
type shape [partsPerShape]part

func newShape(rng *rand.Rand) shape {
	var s shape
	for i := range s {
		s[i] = part{
			x:          between(rng, -shapeReach, shapeReach),
			y:          between(rng, -shapeReach, shapeReach),
			z:          between(rng, -shapeReach, shapeReach),
			radius:     between(rng, 0.10, 0.22),
			brightness: between(rng, 0.15, 0.35),
		}
	}
	return s
}

// varied returns another object of the same class.
func (s shape) varied(rng *rand.Rand) shape {
	for i := range s {
		p := &s[i]
		p.x += variation * rng.NormFloat64()
		p.y += variation * rng.NormFloat64()
		p.z += variation * rng.NormFloat64()
		p.radius *= between(rng, 0.85, 1.15)
		p.brightness *= between(rng, 0.85, 1.15)
	}
	return s
}

// turned returns the shape as a camera sees it from the given angles, in
// radians. Afterwards z points at the camera.
func (s shape) turned(azimuth, elevation float64) shape {
	sinA, cosA := math.Sincos(azimuth)
	sinE, cosE := math.Sincos(elevation)
	for i := range s {
		p := &s[i]
		p.x, p.z = cosA*p.x+sinA*p.z, cosA*p.z-sinA*p.x
		p.y, p.z = cosE*p.y+sinE*p.z, cosE*p.z-sinE*p.y
	}
	return s
}

func between(rng *rand.Rand, low, high float64) float64 {
	return low + (high-low)*rng.Float64()
}
