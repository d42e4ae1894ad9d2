package bench

import (
	"flag"
	"fmt"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

var large = flag.Bool("large", false, "run BenchmarkScale, which takes minutes and up to 10 GB")

// BenchmarkScale runs work at a usual size and at ten times that. Its memory figure is
// all that the process has taken from the system, so run one case to a process.
func BenchmarkScale(b *testing.B) {
	if !*large {
		b.Skip("needs -large")
	}
	for _, c := range []struct {
		name    string
		usual   int
		prepare func(b *testing.B, n int) func()
	}{{"logarithms22", 20_000, scaleLogarithms(22)}, {"logarithms401", 80, scaleLogarithms(401)}, {"distances", 288, scaleDistances},
		{"sets", 40, scaleSets(false)}, {"tuned", 40, scaleSets(true)}, {"faces", 342, scaleFaces}} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", c.name, times), func(b *testing.B) {
				run := c.prepare(b, c.usual*times)
				for b.Loop() {
					run()
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys)/1e6, "MB")
			})
		}
	}
}

func scaleLogarithms(d int) func(*testing.B, int) func() {
	return func(_ *testing.B, n int) func() {
		row := work.Logarithms(n, d)
		return row.Ours(nil, row.Input()).Run
	}
}

func scaleDistances(b *testing.B, n int) func() {
	batch, all := must(linalg.NewBatch(n, 22, work.Logarithms(n, 22).Input().Float)), new(mat.Dense)
	return func() { must(0, spd.Distances(b.Context(), all, spd.Riemann, batch, nil, spd.Options{})) }
}

func reportFit(b *testing.B, m *leml.Metric) {
	r := m.Report()
	if !r.Converged {
		b.Fatal(r.Warnings)
	}
	b.ReportMetric(float64(r.Evaluations), "evaluations")
	b.ReportMetric(r.Gap, "gap")
	b.ReportMetric(r.History[len(r.History)-1].Seconds, "solver-s")
}

// scaleSets fits all pairs of n sets of 41 images, with tuning or with the same η·pairs at each size.
func scaleSets(tuned bool) func(*testing.B, int) func() {
	return func(b *testing.B, n int) func() {
		sets, labels := work.Rendered(synth.Config{Classes: n / 5, SetsPerClass: 5, Images: 41, Height: 20, Width: 20})
		opts := leml.Options{Eta: 10 * 780 / float64(n*(n-1)/2), Zeta: 0.5}
		if tuned {
			opts = leml.Options{}
		}
		return func() {
			logs := must(spd.Embed(b.Context(), sets, spd.EmbedOptions{Log: true}))
			reportFit(b, must(leml.Fit(b.Context(), logs, labels, opts)))
		}
	}
}

// scaleFaces has the shape of YouTube Faces at n = 3420: 3,425 sets of about 180 images
// of 24×40, and 4,500 pairs of which half are of one class. The images are rendered
// as they are needed, within the time.
func scaleFaces(b *testing.B, n int) func() {
	const perClass = 5
	classes, count := n/perClass+1, 4500*n/3420
	sets, rng := synth.New(synth.Config{Classes: classes, SetsPerClass: perClass, Images: 180, Spread: 20, Height: 24, Width: 40}), testmat.Rand(1)
	pairs := make([]leml.Pair, count)
	for c := range pairs {
		i := c % sets.Len() // so that every set is in a pair
		j := (i + perClass + rng.IntN(sets.Len()-2*perClass)) % sets.Len()
		if c%2 == 0 {
			j = i - i%perClass + (i+1+rng.IntN(perClass-1))%perClass
		}
		pairs[c] = leml.Pair{I: i, J: j, Same: sets.Label(i) == sets.Label(j)}
	}
	return func() {
		logs := must(spd.Embed(b.Context(), sets, spd.EmbedOptions{Log: true}))
		reportFit(b, must(leml.FitPairs(b.Context(), logs, pairs, leml.Options{Eta: 1, Zeta: 0.3, Tol: 5e-2})))
	}
}
