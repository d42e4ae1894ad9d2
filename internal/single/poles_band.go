package single

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// bandSum is F = (B − I)·Σ wₚ·Gₚ in progress for a band B of b off-diagonals, where
// Gₚ = (B + sₚ·I)⁻¹. With B + s·I = Uᵀ·diag(U)⁻¹·U and lᵢₖ = −U(i, i+1+k)/U(i, i),
//
//	G(i, j) = Σₖ lᵢₖ·G(i+1+k, j)  for j > i,  plus 1/U(i, i) for j = i.
//
// Within the band that runs with a pole in each lane. From there each panel of b columns
// climbs to the top by itself.
type bandSum struct {
	f         view
	n, b      int       // n is padded to a multiple of b by rows of the identity
	diagonal  []float64 // of B
	less      []float64 // B − I in every lane
	ones      []float64
	s, w      []float64
	l, blocks []float64 // for each pole, n×b: l, and the diagonal blocks of −w·(1 + s)·G
	on        []float64 // for each row and pole, the diagonal of (B − I)·G
}

// at returns the place of element (i, j) in a band of lanes, which has b rows of zeros at
// each end and a row stride of 2·b.
func (t *bandSum) at(i, j, lanes int) int { return ((i+t.b)*2*t.b + j + 2*t.b) * lanes }

func (t *bandSum) borrow(w *Workspace) []float64 {
	return w.floats.Zeros(t.at(t.n+t.b, t.n+t.b, w.set.Lanes))
}

// boundBand starts a bandSum on B/g, for a power of two g by which it multiplies scale, and
// returns a lower bound of its eigenvalues: the largest power of two that a factor proves.
func (w *Workspace) boundBand(r *reduced, scale *float64) (lo float64) {
	b, lanes, t := r.width, w.set.Lanes, &w.climbs
	sums := w.floats.Zeros(r.n + b)
	for i := range r.n {
		for k, x := range r.band[i*(b+1):][:b+1] {
			if sums[i] += math.Abs(x); k > 0 {
				sums[i+k] += math.Abs(x)
			}
		}
	}
	unit := Binade(math.Sqrt2 * max(1, w.set.MaxAbs(sums)))
	*scale *= unit
	*t = bandSum{n: roundUp(r.n, b), b: b, ones: w.floats.Take((2*b + 1) * lanes)}
	t.diagonal, t.less = w.floats.Take(t.n), t.borrow(w)
	fill(t.ones, 1)
	fill(t.diagonal, 1)
	row := w.floats.Take(b + 1)
	for i := range r.n {
		w.set.Flush(row, 1/unit, r.band[i*(b+1):])
		t.diagonal[i], row[0] = row[0], row[0]-1
		w.set.Transpose(t.less[t.at(i, i, lanes):], lanes, row, 0, lanes, b+1)
		t.mirror(w.set, t.less, i)
	}

	defer w.Release(w.Mark())
	u, inverses, shifts := t.borrow(w), w.floats.Zeros((t.n+b)*lanes), w.floats.Take(lanes)
	const beyond = 56
	fails, holds := -1, beyond // exponents of ½
	for holds-fails > 1 {
		from, span := fails, holds-fails
		exponent := func(lane int) int { return from + max(1, span*(lane+1)/(lanes+1)) }
		for lane := range shifts {
			shifts[lane] = -math.Ldexp(1, -exponent(lane))
		}
		failed := t.factor(w.set, u, inverses, shifts)
		for lane := range shifts {
			if failed>>lane&1 != 0 {
				fails = max(fails, exponent(lane))
			} else {
				holds = min(holds, exponent(lane))
			}
		}
	}
	if holds == beyond {
		return 0
	}
	return math.Ldexp(1, -holds)
}

// mirror copies row i right of the diagonal onto column i.
func (t *bandSum) mirror(s *micro.Set, band []float64, i int) {
	s.Copy(band[t.at(i+1, i, s.Lanes):], 2*t.b*s.Lanes, band[t.at(i, i+1, s.Lanes):], s.Lanes, t.b, s.Lanes)
}

// factor stores U right of its diagonal, and −1/U(i, i) in element b + i of inverses. It
// returns the lanes in which a pivot is not positive.
func (t *bandSum) factor(s *micro.Set, u, inverses, shifts []float64) (failed uint) {
	b, lanes := t.b, s.Lanes
	for i := range t.n {
		at, above := t.at(i, i, lanes), u[t.at(i-b, i, lanes):]
		s.LaneRow(b+1, b, u[at:], inverses[i*lanes:], above, 2*b, above, 2*b)
		for lane, shift := range shifts[:lanes] {
			pivot := t.diagonal[i] + shift + u[at+lane]
			if u[at+lane], inverses[(b+i)*lanes+lane] = 0, -1/pivot; !(pivot > 0) {
				failed |= 1 << lane
			}
		}
		if failed == 1<<lanes-1 {
			break
		}
		row := u[at+lanes:][:b*lanes]
		s.Axpy(row, 1, t.less[at+lanes:])
		s.Flush(row, 1, row)
	}
	return failed
}

func (w *Workspace) sumBand(f view, s, weights []float64) {
	t, count := &w.climbs, len(s)
	t.f, t.s, t.w = f, s, weights
	t.l, t.blocks, t.on = w.floats.Take(count*t.n*t.b), w.floats.Take(count*t.n*t.b), w.floats.Take(t.n*count)
	w.parallel(count/w.set.Lanes, (*bandInverses)(t))
	w.parallel(t.n/t.b, t)
	for i := range order(f) {
		f.Row(i)[i] = w.set.Dot(weights, t.on[i*count:])
	}
}

// bandInverses finds the band of Gₚ, for one group of poles in a piece.
type bandInverses bandSum

func (v *bandInverses) run(w *Workspace, piece int) {
	defer w.Release(w.Mark())
	t, s := (*bandSum)(v), w.set
	b, lanes, first := t.b, s.Lanes, piece*s.Lanes
	u, g, inverses := t.borrow(w), t.borrow(w), w.floats.Zeros((t.n+b)*lanes)
	t.factor(s, u, inverses, t.s[first:])
	row, by := w.floats.Take(b*lanes), w.floats.Take(lanes)
	for i := t.n - 1; i >= 0; i-- {
		at, inverse := t.at(i, i, lanes), inverses[(b+i)*lanes:]
		right := g[at+lanes:][:b*lanes]
		s.LaneRow(b, 1, row, t.ones, inverse, 0, u[at+lanes:], 0)
		s.Transpose(t.l[(first*t.n+i)*b:], t.n*b, row, lanes, b, lanes)
		s.LaneRow(b, b, right, t.ones, row, 1, g[t.at(i+1, i+1, lanes):], 2*b)
		s.Flush(right, 1, right)
		s.LaneRow(1, b, g[at:], t.ones, row, 1, right, 1)
		s.Axpy(g[at:][:lanes], -1, inverse)
		t.mirror(s, g, i)
	}
	for lane := range by {
		by[lane] = -t.w[first+lane] * (1 + t.s[first+lane])
	}
	for i := range t.n {
		at := t.at(i, i-b, lanes)
		s.LaneRow(1, 2*b+1, t.on[i*len(t.s)+first:], t.ones, t.less[at:], 1, g[at:], 1)
		s.LaneRow(b, 1, row, t.ones, by, 0, g[t.at(i, i-i%b, lanes):], 0)
		s.Transpose(t.blocks[(first*t.n+i)*b:], t.n*b, row, lanes, b, lanes)
	}
}

// run fills one panel, the tallest first. It takes a few rows at a time through all the
// poles, and drops a pole once its terms have decayed.
func (t *bandSum) run(w *Workspace, piece int) {
	defer w.Release(w.Mark())
	s, b := w.set, t.b
	f, ld := t.f.Storage()
	first, rows := t.n-(piece+1)*b, 8*b
	width := min(b, order(t.f)-first)
	sum, g, live := w.floats.Zeros(rows*b), w.floats.Take((rows+b)*b), w.ints.Take(len(t.s))[:0]
	state := func(p int) []float64 { return t.blocks[(p*t.n+first)*b:][:b*b] }
	for p, weight := range t.w {
		if s.Axpy(sum[:b*b], 1, state(p)); weight != 0 {
			live = append(live, p)
		}
	}
	s.Copy(f[first*ld+first:], ld, sum, b, width, width)
	for end := first; end > 0; end -= rows {
		start, kept := max(0, end-rows), live[:0]
		clear(sum)
		for _, p := range live {
			copy(g[(end-start)*b:], state(p))
			s.Climb(end-start, t.l[(p*t.n+start)*b:], g, sum)
			if copy(state(p), g); s.MaxAbs(g[:b*b]) > 0x1p-66 {
				kept = append(kept, p)
			}
		}
		live = kept
		s.Flush(sum, 1, sum)
		s.Copy(f[start*ld+first:], ld, sum, b, end-start, width)
	}
}
