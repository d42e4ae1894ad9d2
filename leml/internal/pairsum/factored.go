package pairsum

import (
	"context"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// chunkElements bounds the bases that are stacked for one product: 32 MB.
var chunkElements = 1 << 22

// factored is the route for items T = a·I + X with X = Uᵀ·S·U. With g = aᵢ − aⱼ,
//
//	Δ² = g²·I + 2g·(Xᵢ − Xⱼ) + Xᵢ² + Xⱼ² − Xᵢ·Xⱼ − Xⱼ·Xᵢ,  Xⱼ·Xᵢ = Uⱼᵀ·Wⱼᵢ·Uᵢ,
//
// where the small Wⱼᵢ = Sⱼ·Uⱼ·Uᵢᵀ·Sᵢ is computed once. Either map then costs r·d²
// for an item and r²·d for a pair.
//
// Products skip the trailing columns in which an item and all later ones are zero. For items in the
// coordinates of their own span, that is most of the work.
type factored struct {
	w      *linalg.Workspace
	g      *graph
	d      int
	items  linalg.LowRanks // by vertex
	cross  [][]float64     // Wⱼᵢ of each pair
	chunks []int           // the first vertex of each chunk, and the end
	first  []int           // the row of each vertex in its chunk
	width  []int           // the columns that each vertex or a later one uses
	u, z   kernels.Matrix  // a chunk's bases, and one row for each of a band's
	loaded int             // the chunk that is in u
	sum    kernels.Matrix
	stacks stacks

	linear, square []float64 // two numbers for each vertex
}

func newFactored(w *linalg.Workspace, items linalg.LowRanks, g *graph) *factored {
	n, d := len(g.items), items.Dim()
	f := &factored{w: w, g: g, d: d, items: linalg.Select(items, g.items), cross: make([][]float64, len(g.pairs)),
		chunks: []int{0}, first: make([]int, n), loaded: -1, stacks: newStacks(w), linear: make([]float64, n), square: make([]float64, n)}
	rows, most := 0, 0
	for i, item := range f.items {
		if rows > 0 && (rows+item.Rank())*d > chunkElements {
			f.chunks, rows = append(f.chunks, i), 0
		}
		f.first[i] = rows
		rows += item.Rank()
		most = max(most, rows)
	}
	f.chunks = append(f.chunks, n)
	f.width = widths(f.items)
	tallest := 0
	for c := range len(f.chunks) - 1 {
		for lo, end := f.chunks[c], f.chunks[c+1]; lo < end; lo = f.bandEnd(lo, end) {
			last := f.bandEnd(lo, end) - 1
			tallest = max(tallest, f.first[last]+f.items[last].Rank()-f.first[lo])
		}
	}
	var buf scratch.Stack[float64]
	f.u, f.z, f.sum = borrow(&buf, most, d), borrow(&buf, tallest, d), borrow(&buf, d, d)
	return f
}

// widths returns, for each item, a count of columns beyond which its basis and all later ones are zero.
// The first item gets all the columns.
func widths(items linalg.LowRanks) []int {
	d, used := items.Dim(), 1
	width := make([]int, len(items))
	for i := len(items) - 1; i > 0; i-- {
		_, s, u := factors(items[i])
		for row := range s {
			end := d
			for end > used && u.Row(row)[end-1] == 0 {
				end--
			}
			used = end
		}
		width[i] = min(roundUp(used, 8), d)
	}
	width[0] = d
	return width
}

// bandEnd returns the end of the band from vertex lo: the vertices before end that are nearly as wide.
func (f *factored) bandEnd(lo, end int) int {
	const bands = 8
	hi := lo + 1
	for hi < end && f.width[lo]-f.width[hi] <= f.d/bands {
		hi++
	}
	return hi
}

// bases returns the stacked bases of vertices lo to hi−1 of the loaded chunk, as wide as the first.
func (f *factored) bases(lo, hi int) kernels.Matrix {
	return f.u.Slice(f.first[lo], f.first[hi-1]+f.items[hi-1].Rank(), 0, f.width[lo])
}

// band is vertices lo to hi−1, which share their large products, in a chunk that stops at end.
type band struct {
	lo, hi, end int
	u, z        kernels.Matrix // their bases, and scratch of that shape
}

// rows returns the rows of a band's u or z that belong to vertex i.
func (f *factored) rows(b band, m kernels.Matrix, i int) kernels.Matrix {
	top := f.first[i] - f.first[b.lo]
	return m.Slice(top, top+f.items[i].Rank(), 0, f.width[b.lo])
}

// eachBand stacks the bases of each chunk in turn, and calls body on its bands.
func (f *factored) eachBand(body func(b band) error) error {
	for c := range len(f.chunks) - 1 {
		start, end := f.chunks[c], f.chunks[c+1]
		for i := start; i < end && f.loaded != c; i++ {
			_, s, u := factors(f.items[i])
			f.w.Kernels().Copy(f.u.Slice(f.first[i], f.first[i]+len(s), 0, f.d), u)
		}
		f.loaded = c
		for lo := start; lo < end; lo = f.bandEnd(lo, end) {
			b := band{lo: lo, hi: f.bandEnd(lo, end), end: end}
			b.u = f.bases(lo, b.hi)
			rows, cols := b.u.Dims()
			b.z = f.z.Slice(0, rows, 0, cols)
			if err := body(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// crossProducts hands visit Uⱼ·Pᵀ for every pair (i, j). Consecutive partners below
// end are stacked already, and those of one band share a product.
func (f *factored) crossProducts(w *linalg.Workspace, i, end int, p kernels.Matrix, visit func(c int, product []float64)) {
	r, edges := f.items[i].Rank(), f.g.later[i]
	for len(edges) > 0 {
		j, run := f.g.pairs[edges[0]].J, 1
		_, t, u := factors(f.items[j])
		u = u.Slice(0, len(t), 0, f.width[j])
		if j < end {
			for limit := f.bandEnd(j, min(end, j+len(edges))); j+run < limit && f.g.pairs[edges[run]].J == j+run; {
				run++
			}
			u = f.bases(j, j+run)
		}
		rows, cols := u.Dims()
		product := f.stacks.of(w).Take(rows * r)
		w.Kernels().Mul(kernels.View(rows, r, r, product), 1, u, p.Slice(0, r, 0, cols).T(), 0)
		for at, c := range edges[:run] {
			size := f.items[j+at].Rank() * r
			visit(c, product[:size])
			product = product[size:]
		}
		edges = edges[run:]
	}
}

func (f *factored) plain(ctx context.Context, dst, sizes []float64) error {
	err := f.eachBand(func(b band) error {
		return f.w.Each(ctx, b.hi-b.lo, func(w *linalg.Workspace, i int) error {
			i += b.lo
			_, s, u := factors(f.items[i])
			f.setMoments(i, func(int) float64 { return 1 })
			f.crossProducts(w, i, b.end, u, func(c int, cosines []float64) {
				_, t, _ := factors(f.items[f.g.pairs[c].J])
				f.cross[c] = make([]float64, len(cosines))
				for p, tp := range t {
					from, to := cosines[p*len(s):][:len(s)], f.cross[c][p*len(s):][:len(s)]
					for q, sq := range s {
						to[q] = tp * sq * from[q]
					}
				}
				dst[c] = w.Kernels().Dot(f.cross[c], cosines)
			})
			return nil
		})
	})
	f.assemble(dst, sizes, float64(f.d))
	return err
}

// setMoments stores tr(Q·Xᵢ) and tr(Q·Xᵢ²), given uₖᵀ·Q·uₖ.
func (f *factored) setMoments(i int, form func(k int) float64) {
	_, s, _ := factors(f.items[i])
	var linear, square float64
	for k, x := range s {
		y := x * form(k)
		linear, square = linear+y, square+x*y
	}
	f.linear[i], f.square[i] = linear, square
}

// assemble turns each tr(Q·Xᵢ·Xⱼ) in dst into tr(Q·Δ²). sizes may be nil.
func (f *factored) assemble(dst, sizes []float64, traceQ float64) {
	for c, p := range f.g.pairs {
		g := f.scalarGap(p)
		size := g*g*traceQ + f.square[p.I] + f.square[p.J]
		dst[c] = size + 2*g*(f.linear[p.I]-f.linear[p.J]) - 2*dst[c]
		if sizes != nil {
			sizes[c] = size
		}
	}
}

func (f *factored) scalarGap(p Pair) float64 {
	a, _, _ := f.items[p.I].Parts()
	b, _, _ := f.items[p.J].Parts()
	return a - b
}

func (f *factored) sqDists(ctx context.Context, dst []float64, q kernels.Matrix) error {
	err := f.eachBand(func(b band) error {
		f.w.Kernels().Mul(b.z, 1, b.u, q.Slice(0, f.width[b.lo], 0, f.width[b.lo]), 0)
		return f.w.Each(ctx, b.hi-b.lo, func(w *linalg.Workspace, i int) error {
			i += b.lo
			k, u, p := w.Kernels(), f.rows(b, b.u, i), f.rows(b, b.z, i)
			f.setMoments(i, func(row int) float64 { return k.Dot(p.Row(row), u.Row(row)) })
			f.crossProducts(w, i, b.end, p, func(c int, product []float64) { dst[c] = k.Dot(f.cross[c], product) })
			return nil
		})
	})
	f.assemble(dst, nil, mats.Trace(q))
	return err
}

// scatter forms N = Σ Uᵢᵀ·Zᵢ, where Zᵢ holds half of item i's own terms and one of
// the two cross terms of each of its later pairs. The result is N + Nᵀ + Σ w·g²·I.
func (f *factored) scatter(ctx context.Context, dst kernels.Matrix, weights []float64) error {
	clear(f.linear)
	clear(f.square)
	var diagonal, beta float64
	for c, p := range f.g.pairs {
		g, w := f.scalarGap(p), weights[c]
		diagonal += w * g * g
		f.linear[p.I] += w * g
		f.linear[p.J] -= w * g
		f.square[p.I] += w / 2
		f.square[p.J] += w / 2
	}
	err := f.eachBand(func(b band) error {
		err := f.w.Each(ctx, b.hi-b.lo, func(w *linalg.Workspace, i int) error {
			i += b.lo
			k, u, z := w.Kernels(), f.rows(b, b.u, i), f.rows(b, b.z, i)
			_, s, _ := factors(f.items[i])
			for row, x := range s {
				k.Scale(z.Row(row), x*(f.linear[i]+x*f.square[i]), u.Row(row))
			}
			for _, c := range f.g.later[i] {
				if weights[c] != 0 {
					j := f.g.pairs[c].J
					_, t, v := factors(f.items[j])
					cross := kernels.View(len(t), len(s), len(s), f.cross[c])
					k.Mul(z.Slice(0, len(s), 0, f.width[j]), -weights[c], cross.T(), v.Slice(0, len(t), 0, f.width[j]), 1)
				}
			}
			return nil
		})
		if err == nil {
			f.w.Kernels().Mul(f.sum.Slice(0, f.width[b.lo], 0, f.width[b.lo]), 1, b.u.T(), b.z, beta)
			beta = 1
		}
		return err
	})
	addTranspose(f.w.Kernels(), dst, f.sum)
	mats.AddDiagonal(dst, diagonal)
	return err
}
