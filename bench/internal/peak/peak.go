// Package peak measures how fast one core can do fused multiply-adds.
package peak

import "time"

// chains is the number of independent sums in a turn of each loop: enough to hide
// their latency.
const chains = 12

// GFLOPS returns the rate of a loop of nothing but the back end's multiply-adds, in
// its best of several runs, or 0 if it has none. The CPU must support the back end.
func GFLOPS(backend string) (best float64) {
	const turns = 2_000_000
	loop, lanes := loopOf(backend)
	for i := 0; i < 30 && loop != nil; i++ {
		start := time.Now()
		loop(turns)
		best = max(best, 2*chains*turns*float64(lanes)/float64(time.Since(start).Nanoseconds()))
	}
	return best
}
