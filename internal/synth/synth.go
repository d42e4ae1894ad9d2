// Package synth generates labelled sets of 8-bit images, for the demo and for
// benchmarks that need data of a given shape.
//
// A class is a solid shape, a set is one variation of that shape in a room of
// its own, and an image is one view of it. The room's flickering lamps say
// nothing about the class, so a learned metric has something to ignore.
package synth

import (
	"math/rand/v2"
	"slices"
)

// Config is the shape of a collection. All but Spread and Seed must be positive.
type Config struct {
	Classes       int
	SetsPerClass  int
	Images        int // In each set, on average.
	Spread        int // A set has from Images−Spread to Images+Spread images.
	Height, Width int
	Seed          uint64
}

// Sets is a collection of image sets, each rendered when it is asked for.
// The sets of a class are consecutive. It is safe for concurrent use.
type Sets struct {
	config Config
}

// New returns the collection that c describes. The same c gives the same
// images. It panics if a count or a side is not positive, or if Spread would
// allow an empty set.
func New(c Config) *Sets {
	if min(c.Classes, c.SetsPerClass, c.Images, c.Height, c.Width) < 1 || c.Spread < 0 || c.Spread >= c.Images {
		panic("synth: bad shape")
	}
	return &Sets{config: c}
}

// Len returns the number of sets.
func (s *Sets) Len() int { return s.config.Classes * s.config.SetsPerClass }

// Label returns the class of set i, from 0.
func (s *Sets) Label(i int) int { return i / s.config.SetsPerClass }

// Labels returns the class of every set, in a new slice.
func (s *Sets) Labels() []int {
	labels := make([]int, s.Len())
	for i := range labels {
		labels[i] = s.Label(i)
	}
	return labels
}

// Dims returns the number of images in set i and the number of pixels in each.
// It panics if i is out of range.
func (s *Sets) Dims(i int) (samples, features int) {
	if i < 0 || i >= s.Len() {
		panic("synth: set index out of range")
	}
	c := s.config
	return c.Images - c.Spread + s.random(sizeStream, i).IntN(2*c.Spread+1), c.Height * c.Width
}

// Set returns set i as row-major images × pixels, each value a whole number
// from 0 to 255 divided by 255. It overwrites dst if that has the capacity,
// and allocates otherwise.
func (s *Sets) Set(dst []float64, i int) []float64 {
	images, pixels := s.Dims(i)
	dst = slices.Grow(dst[:0], images*pixels)[:images*pixels]

	rng := s.random(setStream, i)
	object := newShape(s.random(classStream, s.Label(i))).varied(rng)
	newScene(object, s.config.Height, s.config.Width, rng).film(dst)
	return dst
}

// Each class and set draws from a stream of its own, so that a set does not
// depend on which others were rendered before it.
const (
	classStream = iota
	setStream
	sizeStream
	streams
)

func (s *Sets) random(stream, index int) *rand.Rand {
	// Neighbouring PCG seeds start alike, so the seed goes through one first.
	mix := rand.NewPCG(s.config.Seed, uint64(index)*streams+uint64(stream))
	return rand.New(rand.NewPCG(mix.Uint64(), mix.Uint64()))
}
