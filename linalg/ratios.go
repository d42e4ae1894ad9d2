package linalg

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// The limits of SqLogRatios, on the eigenvalues λ of A⁻¹·B.
const (
	closeRatio = 1e-3 // the |log λ| under which the rounding of λ shows in it
	wideRatio  = 1e7  // the λ_max/λ_min over which λ_min has too few digits
)

// SqLogRatios is for package spd. It sets element (i, j) of dst to Σ log² λ over the
// eigenvalues of Aᵢ⁻¹·Bⱼ, for positive definite matrices, or to NaN where the two are too
// close or too far apart for that to keep its digits. With upper, only the
// j > i are wanted.
func (w *Workspace) SqLogRatios(ctx context.Context, _ micro.Access, dst view, upper bool, a, b *Batch) error {
	defer w.release(w.mark())
	d, t, progress := a.d, &w.ratios, w.Progress
	defer func() { *t, w.Progress = ratioTable{}, progress }()
	// A block of whiteners stays in the L2 cache while each group of b meets all of them.
	rows := min(a.n, max(1, 1<<15/(d*d)))
	*t = ratioTable{dst: dst, upper: upper, b: b, whiteners: w.floats.Take(rows * d * d), inLanes: w.suitsLanes(b.n, d, w.limits.lanes)}
	chunk := max(1, chunkFor(d)/rows)
	if t.inLanes {
		chunk = roundUp(chunk, w.set.Lanes)
	}
	for w.Progress = nil; t.first < a.n; t.first += rows {
		t.count, t.skip = min(rows, a.n-t.first), 0
		for i := range t.count {
			mark := w.mark()
			whiten, f := w.whitener(a.precision, a.view(t.first+i))
			if f != nil {
				return f.err()
			}
			w.k.Copy(square(d, t.whiteners[i*d*d:]), whiten)
			w.release(mark)
		}
		if upper {
			t.skip = t.first + 1
		}
		if err := w.looping.do(ctx, w, b.n-t.skip, chunk, t); err != nil {
			return err
		}
		if progress != nil {
			progress(t.first+t.count, a.n)
		}
	}
	return nil
}

// ratioTable is a block of rows of SqLogRatios in progress.
type ratioTable struct {
	dst                view
	upper, inLanes     bool
	b                  *Batch
	whiteners          []float64
	first, count, skip int // its rows, and the columns that it leaves out
}

func (t *ratioTable) span(w *Workspace, _ *loop, lo, hi int) {
	d, step := t.b.d, 1
	var g *group
	if t.inLanes {
		g, step = w.group(d), w.set.Lanes
	}
	for j := t.skip + lo; j < t.skip+hi; j += step {
		end := min(j+step, t.skip+hi)
		if t.inLanes {
			g.load(t.b, j, end-j)
			g.mirror(d, micro.Upper, g.a)
			g.a, g.y = g.y, g.a
		}
		for i := t.first; i < t.first+t.count && (!t.upper || i < end-1); i++ {
			by := congruent{m: t.whiteners[(i-t.first)*d*d:], k: d, side: micro.Lower}
			if t.inLanes {
				g.congruence(g.a, &by, g.y)
				g.sqLogs(t.dst.Row(i)[j:end])
			} else {
				t.dst.Row(i)[j] = w.sqLog(square(d, by.m).Lower(), t.b.view(j))
			}
		}
	}
}

// sqLogs stores Σ log² λ for the upper triangle of each lane of a, or NaN.
func (g *group) sqLogs(dst []float64) {
	if g.n <= 3 {
		g.sqLogsOfValues(dst, g.held(), g.diagonalize(false))
		return
	}
	s, n := g.set, float64(g.n)
	g.reduce()
	s.LaneBounds(g.n, g.d, g.e, g.r, g.scale, g.lo, g.work)
	var left laneSet
	for lane, lo := range g.lo {
		if !(lo > 1/wideRatio) {
			left, g.lo[lane] = left|1<<lane, 1
		}
	}
	sums, logDets, shifts := g.lo, g.tau, g.shift
	s.LaneLogSquares(g.n, s.LanePoles(logRule().Table[:], g.lo, g.s, g.w), g.d, g.e, g.s, g.w, sums, logDets, g.work)
	copy(shifts, g.scale)
	s.Log(shifts)
	for lane := range dst {
		// The sum has an absolute error, which would show in a small result.
		if dst[lane] = sums[lane] + shifts[lane]*(2*logDets[lane]+n*shifts[lane]); !(dst[lane] > n/32) {
			left |= 1 << lane
		}
	}
	if left&g.held() != 0 {
		g.sqLogsOfValues(dst, left, g.iterate(false))
	}
}

func (g *group) sqLogsOfValues(dst []float64, wanted, failed laneSet) {
	failed |= g.small(0, false)
	g.set.Log(g.d)
	g.set.LaneRow(1, g.n, g.lo, g.ones, g.d, 1, g.d, 1)
	const wide = 7 * math.Ln10 // log wideRatio
	for lane, sum := range g.lo[:len(dst)] {
		if !wanted.has(lane) {
			continue
		}
		least, most := 0.0, 0.0
		if sum > wide*wide/2 {
			least, most = g.d[lane], g.d[lane]
			for i := lane; i < len(g.d); i += g.lanes {
				least, most = min(least, g.d[i]), max(most, g.d[i])
			}
		}
		if dst[lane] = sum; failed.has(lane) || most-least > wide || sum < float64(g.n)*closeRatio*closeRatio {
			dst[lane] = math.NaN()
		}
	}
}

// sqLog returns ‖log(W·B·Wᵀ)‖², which is that of the reduced matrix, or NaN.
func (w *Workspace) sqLog(whiten, b view) float64 {
	defer w.release(w.mark())
	n := order(b)
	c := w.temp(n, n)
	if w.congruence(c, whiten, b) != nil || w.set.Library != nil {
		return math.NaN()
	}
	t := w.reduceFor(c)
	f, scale, ok := w.sumPoles(&t, logRule(), 1/wideRatio, 0)
	if !ok {
		return math.NaN()
	}
	sum, shift := 0.0, math.Log(scale)
	for i := range n {
		row := f.Row(i)[i:]
		sum += (row[0]+shift)*(row[0]+shift) + 2*w.set.Dot(row[1:], row[1:])
	}
	if sum < float64(n)*closeRatio*closeRatio {
		return math.NaN()
	}
	return sum
}
