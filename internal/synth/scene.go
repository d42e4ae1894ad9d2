package synth

import (
	"math"
	"math/rand/v2"
)

const (
	lampsPerScene = 4
	wall          = 0.25 // The brightness of the empty background.
	flicker       = 0.2  // The most that a lamp adds to or takes from it.
	grain         = 0.02 // The width of the sensor's uniform noise.
	maxElevation  = 0.6  // Radians above the object.
)

// A scene is one object in one room, with the camera that films it.
type scene struct {
	object     shape
	lamps      [lampsPerScene]part
	rng        *rand.Rand
	down, side []float64 // A part's profile along each axis of the image.
}

func newScene(object shape, height, width int, rng *rand.Rand) *scene {
	s := &scene{object: object, rng: rng, down: make([]float64, height), side: make([]float64, width)}
	for i := range s.lamps {
		sin, cos := math.Sincos(between(rng, 0, 2*math.Pi))
		s.lamps[i] = part{x: cos, y: sin, radius: 0.25}
	}
	return s
}

// film fills dst with images taken on one walk around the object.
func (s *scene) film(dst []float64) {
	pixels := len(s.down) * len(s.side)
	images := len(dst) / pixels
	start := between(s.rng, 0, 2*math.Pi)
	for i := range images {
		azimuth := start + 2*math.Pi*float64(i)/float64(images)
		s.shoot(dst[i*pixels:][:pixels], azimuth, between(s.rng, 0, maxElevation))
	}
}

func (s *scene) shoot(image []float64, azimuth, elevation float64) {
	for i := range image {
		image[i] = wall + grain*(s.rng.Float64()-0.5)
	}
	for _, lamp := range s.lamps {
		lamp.brightness = between(s.rng, -flicker, flicker)
		s.paint(image, lamp)
	}
	for _, p := range s.object.turned(azimuth, elevation) {
		p.brightness *= 1 + p.z/2 // The near side is better lit.
		s.paint(image, p)
	}
	for i, v := range image {
		image[i] = float64(min(max(int(255*v+0.5), 0), 255)) / 255
	}
}

// paint adds p to the image. Its brightness is a product of two profiles, so a
// pixel costs one multiplication.
func (s *scene) paint(image []float64, p part) {
	top, bottom := profile(s.down, p.y, p.radius)
	left, right := profile(s.side, p.x, p.radius)
	side := s.side[left:right]
	for y := top; y < bottom; y++ {
		row := image[y*len(s.side)+left:][:len(side)]
		weight := p.brightness * s.down[y]
		for x, v := range side {
			row[x] += weight * v
		}
	}
}

// profile writes a smooth bump into dst[from:to], where dst spans −1 to 1. The
// bump is close to a Gaussian with deviation radius, and is zero elsewhere.
func profile(dst []float64, centre, radius float64) (from, to int) {
	half := float64(len(dst)) / 2
	centre, reach := (centre+1)*half-0.5, 3*radius*half
	from = min(max(int(math.Ceil(centre-reach)), 0), len(dst))
	to = min(max(int(math.Floor(centre+reach))+1, from), len(dst))
	for i := from; i < to; i++ {
		t := (float64(i) - centre) / reach
		u := 1 - t*t
		dst[i] = u * u * u * u
	}
	return from, to
}
