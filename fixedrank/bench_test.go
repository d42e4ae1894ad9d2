package fixedrank

import (
	"fmt"
	"testing"

	"github.com/spdkit/spdkit/internal/testmat"
)

const benchRank = 10

func eachSize(b *testing.B, f func(b *testing.B, g Geometry, d int)) {
	for _, g := range []Geometry{Flat, Polar} {
		for _, d := range []int{15_000, 150_000} {
			b.Run(fmt.Sprintf("%v/d=%d", g, d), func(b *testing.B) {
				b.ReportAllocs()
				f(b, g, d)
			})
		}
	}
}

// Each observation comes with two targets in turn, so every step has an error
// to correct.
func BenchmarkStep(b *testing.B) {
	eachSize(b, func(b *testing.B, g Geometry, d int) {
		x := testmat.Dense(testmat.Rand(1), 7, d)
		l := must(NewRegression(RandomFactor(benchRank, d, 1), OnlineOptions{Geometry: g}))
		for i := 0; b.Loop(); i++ {
			must(l.Update(x.RawRowView(i%7), Equal, float64(5+i%2*10)))
		}
	})
}

func BenchmarkFit(b *testing.B) {
	eachSize(b, func(b *testing.B, g Geometry, d int) {
		x, labels := hidden(testmat.Rand(1), 150, d)
		for b.Loop() {
			must(Fit(b.Context(), x, labels, Options{Rank: benchRank, Geometry: g}))
		}
	})
}
