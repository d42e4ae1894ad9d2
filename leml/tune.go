package leml

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// effort is what a fit spends on cross-validation. A fold's fit only has to rank the candidates.
type effort struct{ parts, steps int }

// A step costs d³, so from order largeOrder a candidate gets few. Each starts from the one before,
// and its first steps show whether more learning helps the held-out items.
var thorough, quick = effort{parts: 5, steps: 14}, effort{parts: 4, steps: 2}

const (
	largeOrder = 100
	foldTol    = 0.1
	// foldLifts is about how often a fold is judged.
	foldLifts = 3
	// The candidates for η are the powers of ten that make η·pairs run from about
	// leastWeight, where almost nothing is learned, up to mostWeight. Beyond that the
	// targets are nearly hard constraints: Q changes little, and is slow to find.
	leastWeight = 10
	mostWeight  = 2e5
	// Without folds, η·pairs is plainWeight and ζ is the first of zetas.
	plainWeight = 1000
)

// zetas are the candidates for ζ. η is chosen at the first, and the others, which lie
// on either side of it, are tried until one is better.
var zetas = []float64{1, 2, 0.3}

// fold learns from the pairs between the items that it does not hold out, and is
// judged on the others.
type fold struct {
	held    []bool
	problem *problem
	search  *search
	best    square    // its Q for the best candidate so far
	dist    []float64 // of all the tuner's pairs, under its Q
}

// tuner chooses η and ζ by cross-validation. Each fold starts a candidate from the Q and the
// directions of the one before. A fold works in the span of its own items where that pays. Otherwise
// it shares the tuner's space, and gets its held-out distances for nothing.
type tuner struct {
	*space
	effort
	labelled    bool // whether the pairs came from labels
	whole       *problem
	folds       []*fold
	eta, zeta   float64 // the best candidate so far
	risk        float64
	done, total int // candidates
	progress    func(fraction float64)
}

// newTuner deals the items to the folds in a seeded order, class by class if there
// are labels.
func newTuner(ctx context.Context, s *space, whole *problem, n int, labels []int, rng *rand.Rand) (*tuner, error) {
	t := &tuner{space: s, effort: thorough, labelled: labels != nil, whole: whole, risk: math.Inf(1)}
	if s.dim() >= largeOrder {
		t.effort = quick
	}
	order := rng.Perm(n)
	if t.labelled {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(labels[a], labels[b]) })
	}
	for first := range t.parts {
		held := make([]bool, n)
		for at := first; at < n; at += t.parts {
			held[order[at]] = true
		}
		if err := t.addFold(ctx, held); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// addFold adds the fold that holds out the given items, if the rest leave something to learn.
func (t *tuner) addFold(ctx context.Context, held []bool) error {
	trains := func(p Pair) bool { return !held[p.I] && !held[p.J] }
	own, list := t.space, slices.DeleteFunc(slices.Clone(t.list), func(p Pair) bool { return !trains(p) })
	if len(list) > 0 && spanPays(t.spanOrder(list), t.op.Dim(), foldLifts) {
		inner, err := t.narrow(t.w, list)
		if err != nil {
			return err
		}
		if own, err = newSpaceOn(ctx, t.w, inner, list, t.bench); err != nil {
			return err
		}
	}
	if p := own.problem(trains); p != nil {
		t.folds = append(t.folds, &fold{held: held, problem: p, search: newSearch(own, t.parts), best: own.newSquare(), dist: slices.Clone(t.start)})
	}
	return nil
}

// fit takes a fold some steps toward a candidate, and measures all the pairs under its Q.
func (t *tuner) fit(ctx context.Context, f *fold, eta, zeta float64) error {
	if err := f.problem.set(eta, zeta); err != nil {
		return err
	}
	if err := f.search.minimise(ctx, f.problem, foldTol, t.steps, nil); err != nil {
		return err
	}
	if f.search.space == t.space {
		copy(f.dist, f.search.dist)
		return nil
	}
	q := f.search.ambient(f.search.q)
	t.claim()
	lift(t.k, t.gradient, f.search.basis, q, t.work.Matrix)
	return t.measure(ctx, f.dist, t.gradient)
}

// usable reports whether every fold and the whole have positive targets at zeta.
func (t *tuner) usable(zeta float64) bool {
	return t.whole.set(1, zeta) == nil && !slices.ContainsFunc(t.folds, func(f *fold) bool { return f.problem.set(1, zeta) != nil })
}

// choose sets t.eta and t.zeta, keeping whichever of the two is given. It reports
// whether the data allowed a comparison.
func (t *tuner) choose(ctx context.Context, eta, zeta float64) (compared bool, err error) {
	etas, margins := []float64{eta}, []float64{zeta}
	count := float64(t.whole.count)
	if eta == 0 {
		etas, eta = nil, plainWeight/count
		for e := math.Floor(math.Log10(leastWeight / count)); math.Pow10(int(e))*count <= mostWeight; e++ {
			etas = append(etas, math.Pow10(int(e)))
		}
	}
	if zeta == 0 {
		margins = slices.DeleteFunc(slices.Clone(zetas), func(z float64) bool { return !t.usable(z) })
		for z := slices.Min(zetas) / 2; len(margins) == 0; z /= 2 {
			if t.usable(z) {
				margins = []float64{z}
			}
		}
	}
	t.eta, t.zeta = eta, margins[0]
	t.folds = slices.DeleteFunc(t.folds, func(f *fold) bool { return f.problem.set(1, t.zeta) != nil })
	if math.IsNaN(t.heldOutRisk()) {
		return false, nil
	}
	t.total = len(etas) + len(margins) - 1
	path := etas
	if len(etas) == 1 {
		t.steps = thorough.steps
	} else if t.effort == quick {
		// Large matrices leave Q far more unknowns than pairs, and the largest η mostly wins. If it beats
		// both its tenth and learning nothing, at once or after more steps, the rest is not tried.
		t.judge(etas[0], margins[0])
		top := etas[len(etas)-1]
		for _, leg := range [][]float64{etas[len(etas)-2:], {top}, {top}} {
			if err := t.try(ctx, leg, margins[0]); err != nil || t.eta == top {
				return true, err
			}
		}
		for _, f := range t.folds {
			f.search.reset()
		}
		path = etas[1 : len(etas)-2]
	}
	if err := t.try(ctx, path, margins[0]); err != nil {
		return false, err
	}
	for _, zeta := range margins[1:] {
		if t.zeta != margins[0] {
			break
		}
		for _, f := range t.folds {
			if err := f.search.moveTo(ctx, f.best, t.eta); err != nil {
				return false, err
			}
		}
		eta := t.eta
		if len(etas) > 1 && eta*count*zeta*zeta > mostWeight { // the loss grows as ζ²
			eta = etas[slices.Index(etas, eta)-1]
		}
		if err := t.try(ctx, []float64{eta}, zeta); err != nil {
			return false, err
		}
	}
	return true, nil
}

// try fits the folds at each η in turn.
func (t *tuner) try(ctx context.Context, etas []float64, zeta float64) error {
	for _, eta := range etas {
		for i, f := range t.folds {
			if err := t.fit(ctx, f, eta, zeta); err != nil {
				return err
			}
			t.progress(min(1, (float64(t.done)+float64(i+1)/float64(len(t.folds)))/float64(t.total)))
		}
		t.judge(eta, zeta)
	}
	return nil
}

// judge takes the folds' present metrics for those of a candidate, and keeps it if it is the best.
func (t *tuner) judge(eta, zeta float64) {
	if risk := t.heldOutRisk(); risk < t.risk {
		t.eta, t.zeta, t.risk = eta, zeta, risk
		for _, f := range t.folds {
			copy(f.best.flat, f.search.q.flat)
		}
	}
	t.done++
}

// heldOutRisk estimates the error of the folds' present metrics on what they hold
// out: of the nearest neighbour if there are labels, and otherwise of ranking a
// same-class pair before another. It is NaN if there is nothing to judge by.
func (t *tuner) heldOutRisk() float64 {
	var margins []float64
	for _, f := range t.folds {
		if t.labelled {
			margins = t.neighbourMargins(margins, f)
		} else {
			margins = t.pairMargins(margins, f)
		}
	}
	return smoothedError(margins)
}

// neighbourMargins appends, for each held-out item, the logarithm of the ratio
// between its least distances to training items of another class and of its own.
func (t *tuner) neighbourMargins(margins []float64, f *fold) []float64 {
	type nearest struct{ same, other float64 }
	items := slices.Repeat([]nearest{{math.Inf(1), math.Inf(1)}}, len(f.held))
	for c, p := range t.list {
		if f.held[p.I] == f.held[p.J] || t.start[c] == 0 {
			continue
		}
		item := &items[p.J]
		if f.held[p.I] {
			item = &items[p.I]
		}
		if p.Same {
			item.same = min(item.same, f.dist[c])
		} else {
			item.other = min(item.other, f.dist[c])
		}
	}
	for _, item := range items {
		if z := math.Log(item.other / item.same); !math.IsNaN(0 * z) {
			margins = append(margins, z)
		}
	}
	return margins
}

// pairMargins appends the logarithm of the ratio between the distances of a
// different-class and a same-class pair, each with a held-out item. Every pair meets
// a few of the other kind, spread over their list.
func (t *tuner) pairMargins(margins []float64, f *fold) []float64 {
	const meetings = 16
	var same, other []float64
	for c, p := range t.list {
		switch {
		case !f.held[p.I] && !f.held[p.J] || t.start[c] == 0:
		case p.Same:
			same = append(same, math.Log(f.dist[c]))
		default:
			other = append(other, math.Log(f.dist[c]))
		}
	}
	longer := max(len(same), len(other))
	for i := 0; i < longer && len(same) > 0 && len(other) > 0; i++ {
		for m := range meetings {
			margins = append(margins, other[(i+m*longer/meetings)%len(other)]-same[i%len(same)])
		}
	}
	return margins
}

// smoothedError returns the share of margins below zero under a Gaussian kernel
// with Silverman's bandwidth. A plain count would tie on a small gallery.
func smoothedError(margins []float64) float64 {
	if len(margins) < 2 {
		return math.NaN()
	}
	n := float64(len(margins))
	width := max(1.06*stat.StdDev(margins, nil)*math.Pow(n, -0.2), 1e-12)
	var sum float64
	for _, z := range margins {
		sum += distuv.UnitNormal.CDF(-z / width)
	}
	return sum / n
}
