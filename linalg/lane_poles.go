package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// applyInLanes stores f of each matrix: by poles if it has a rule, else by eigenvectors.
func applyInLanes(g *group, b *job) laneSet {
	if b.rule == nil {
		return g.applyToValues(b, g.diagonalize(true))
	}
	g.reduce()
	done := g.applyByPoles(b)
	if b.within == semidefinite {
		// Singular matrices are valid here, and there may be nothing else in the batch.
		for lane, scale := range g.scale[:g.count] {
			if !done.has(lane) && scale > 0x1p-1022 {
				return g.applyToValues(b, done|g.iterate(true)) &^ done
			}
		}
	}
	return g.held() &^ done
}

// applyByPoles stores f of those reduced matrices that are clearly definite and not graded,
// and returns their lanes.
func (g *group) applyByPoles(b *job) (done laneSet) {
	s, n, ceiling := g.set, g.n, b.src.precision.ceiling(g.n)
	s.LaneBounds(n, g.d, g.e, g.r, g.scale, g.lo, g.work)
	// The diagonal lies between lo and √2, so a large lo settles both questions.
	clear := 2 * max(1/gradedRatio, ceiling)
	for lane, lo := range g.lo {
		good := lane < g.count && lo > 0 && inPoleRange(g.scale[lane])
		if good && lo <= clear {
			d := g.diagonal(b.src, lane)
			good = !d.graded(b.within) && lo*g.scale[lane] > ceiling*d.most
		}
		if good {
			done |= 1 << lane
		} else {
			g.lo[lane] = 1
		}
	}
	if done == 0 {
		return 0
	}
	s.LaneResolve(n, s.LanePoles(b.rule.Table[:], g.lo, g.s, g.w), g.z, g.d, g.e, g.r, g.s, g.w, g.work)
	s.LaneRestore(n, g.z, g.a, g.tau, g.work)
	factor, result := g.lo, g.z
	copy(factor, g.scale)
	b.rule.Ends(factor, g.shift)
	s.LaneMirror(n, micro.Lower, g.z, factor, g.shift)
	for lane, corner := range g.z[:g.lanes] {
		if math.IsNaN(corner) {
			done &^= 1 << lane
		}
	}
	if b.rule.squared {
		g.gram(g.y, g.ones, g.z, micro.Whole)
		done, result = done&^g.notFinite(g.y), g.y
	}
	g.store(b.dst, result, done)
	return done
}
