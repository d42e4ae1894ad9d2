package single

import "math"

// The halves of a node's columns in which an eigenvector has entries.
const (
	leftHalf = 1 + iota
	rightHalf
	bothHalves
)

// deflationTolerance is the change, relative to a node's norm, that is accepted
// in order to take an eigenpair out of a merge.
const deflationTolerance = 2 * epsilon

// merge joins two solved halves. In the basis of their eigenvectors the node is
// D + ρ·z·zᵀ, and z is made of the elements of those vectors next to the cut.
type merge struct {
	d, z   []float64
	rho    float64
	rows   view  // the node's eigenvectors
	split  int   // the first column of the right half
	side   []int // the halves that each row reaches
	wanted int   // how many of the largest eigenvalues need their vectors

	secular
}

func (w *Workspace) mergeHalves(t *division, lo, mid, hi int) {
	defer w.Release(w.Mark())
	n, m := hi-lo, &w.merging
	m.d, m.z, m.side = t.d[lo:hi], w.floats.Take(n), w.ints.Take(n)
	m.couple(t, lo, mid, hi)
	if m.wanted = n; n == len(t.d) {
		m.wanted = t.wanted
	}
	rank, sorted := t.rank[lo:hi], w.ints.Take(n)
	for i := mid - lo; i < n; i++ {
		rank[i] += mid - lo
	}
	interleave(sorted, rank[:mid-lo], rank[mid-lo:], m.d)
	w.solveMerge(sorted, rank)
}

// solveMerge makes d and the rows those of the whole node, and stores their ascending order
// in rank. It overwrites sorted, the ascending order before.
func (w *Workspace) solveMerge(sorted, rank []int) {
	m := &w.merging
	scale := Binade(max(w.set.MaxAbs(m.d), m.rho))
	w.set.Scale(m.d, 1/scale, m.d)
	m.rho /= scale
	kept, deflated := m.deflate(sorted, w.ints.Take(len(sorted))[:0])
	if len(kept) > 0 {
		w.update(kept, deflated)
	}

	for i := range kept {
		kept[i] = i
	}
	SortByValue(deflated, m.d)
	interleave(rank, kept, deflated, m.d)
	w.set.Scale(m.d, scale, m.d)
	m.d, m.rows = nil, view{}
}

// couple finds ρ and the unit vector z from the off-diagonal at the cut.
func (m *merge) couple(t *division, lo, mid, hi int) {
	coupling := t.e[mid-1]
	m.rho = 2 * math.Abs(coupling)
	last, first := 1, 0
	if t.endsOnly {
		m.rows, m.split = t.z.Slice(lo, hi, 0, 2), 1
	} else {
		m.rows, m.split = t.z.Slice(lo, hi, lo, hi), mid-lo
		last, first = m.split-1, m.split
	}
	for i := range m.z {
		column, side, weight := last, leftHalf, math.Sqrt2/2
		if i >= mid-lo {
			column, side, weight = first, rightHalf, math.Copysign(weight, coupling)
		}
		end := &m.rows.Row(i)[column]
		m.z[i], m.side[i] = weight**end, side
		if t.endsOnly {
			*end = 0 // in the whole node, this half's vector is zero at the far end
		}
	}
}

// interleave merges two lists of indices that are ascending by value.
func interleave(dst, a, b []int, values []float64) {
	for i := range dst {
		if len(b) == 0 || len(a) > 0 && values[a[0]] <= values[b[0]] {
			dst[i], a = a[0], a[1:]
		} else {
			dst[i], b = b[0], b[1:]
		}
	}
}

// deflate sets aside the eigenpairs that the rank-one term leaves as they are:
// those with a negligible zᵢ, and one of each two close eigenvalues, whose zᵢ a
// rotation makes zero. The kept ones, in the storage of sorted, are ascending
// and distinct.
func (m *merge) deflate(sorted, deflated []int) (kept, _ []int) {
	kept = sorted[:0]
	for _, j := range sorted {
		if m.rho*math.Abs(m.z[j]) <= deflationTolerance {
			deflated = append(deflated, j)
			continue
		}
		if last := len(kept) - 1; last >= 0 {
			// The rotation leaves gap·c·s off the diagonal.
			i := kept[last]
			gap, square := m.d[j]-m.d[i], m.z[i]*m.z[i]+m.z[j]*m.z[j]
			if math.Abs(gap*m.z[i]*m.z[j]) <= deflationTolerance*square {
				m.rotate(i, j, gap, math.Sqrt(square))
				kept, deflated = kept[:last], append(deflated, i)
			}
		}
		kept = append(kept, j)
	}
	return kept, deflated
}

// rotate turns eigenvectors i and j so that zᵢ = 0 and zⱼ = length.
func (m *merge) rotate(i, j int, gap, length float64) {
	c, s := m.z[j]/length, m.z[i]/length
	m.z[i], m.z[j] = 0, length
	m.d[i] += s * s * gap
	m.d[j] -= s * s * gap
	m.side[j] |= m.side[i]
	x := m.rows.Row(i)
	y := m.rows.Row(j)[:len(x)]
	for p := range x {
		x[p], y[p] = c*x[p]-s*y[p], s*x[p]+c*y[p]
	}
}

// update replaces the k kept eigenpairs by the node's, in its first k places,
// and moves the deflated ones out of those places.
//
// The new vectors are combinations of the old. Grouping the old ones as left,
// both, right turns that into two products that skip the zero blocks.
func (w *Workspace) update(kept, deflated []int) {
	m, k := &w.merging, len(kept)
	_, cols := m.rows.Dims()
	var count [bothHalves + 1]int
	for _, j := range kept {
		count[m.side[j]]++
	}
	firstBoth, firstRight := count[leftHalf], k-count[rightHalf]
	next := [...]int{leftHalf: 0, bothHalves: firstBoth, rightHalf: firstRight}
	left, right := w.Temp(firstRight, m.split), w.Temp(k-firstBoth, cols-m.split)
	poles, z, place := w.floats.Take(k), w.floats.Take(k), w.ints.Take(k)
	for i, j := range kept {
		side, row := m.side[j], m.rows.Row(j)
		poles[i], z[i], place[i] = m.d[j], m.z[j], next[side]
		next[side]++
		if side != rightHalf {
			copy(left.Row(place[i]), row)
		}
		if side != leftHalf {
			copy(right.Row(place[i]-firstBoth), row[m.split:])
		}
	}
	for i, j := range deflated {
		if j >= k {
			continue
		}
		for kept[0] < k {
			kept = kept[1:]
		}
		deflated[i], kept = kept[0], kept[1:]
		m.d[deflated[i]] = m.d[j]
		copy(m.rows.Row(deflated[i]), m.rows.Row(j))
	}

	mix := w.solveSecular(&m.secular, m.d[:k], poles, z, m.rho, place)
	first := max(0, k-m.wanted)
	w.k.Mul(m.rows.Slice(first, k, 0, m.split), 1, mix.Slice(first, k, 0, firstRight), left, 0)
	w.k.Mul(m.rows.Slice(first, k, m.split, cols), 1, mix.Slice(first, k, firstBoth, k), right, 0)
}
