// Package progress shares a callback out among the parts of some work.
package progress

import "math"

// Func is told how far some work has come. A nil Func is told nothing.
type Func func(done, total int)

// grain is how many units a part has.
const grain = 1000

// Tell calls f, if it is set.
func (f Func) Tell(done, total int) {
	if f != nil {
		f(done, total)
	}
}

// Part tells f that part i of n equal ones starts, and returns the callback for that part, under
// which f never goes back.
func (f Func) Part(i, n int) Func {
	if f == nil {
		return nil
	}
	f(i*grain, n*grain)
	reached := 0
	return func(done, total int) {
		if total > 0 {
			reached = max(reached, int(grain*min(1, float64(done)/float64(total))))
			f(i*grain+reached, n*grain)
		}
	}
}

// Digits tells f how many digits an iteration has gained, whose error falls from about 1 to tol.
func (f Func) Digits(err, tol float64) {
	if share := math.Log(err) / math.Log(tol); share > 0 && share < 1 {
		f.Tell(int(grain*share), grain)
	}
}
