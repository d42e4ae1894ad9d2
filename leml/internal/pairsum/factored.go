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
type factored struct {
	w      *linalg.Workspace
	g      *graph
	d      int
	items  linalg.LowRanks // by vertex
	cross  [][]float64     // Wⱼᵢ of each pair
	chunks []int           // the first vertex of each chunk, and the end
	first  []int           // the row of each vertex in its chunk
	u, z   kernels.Matrix  // a chunk's bases, and one row for each of theirs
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
	var buf scratch.Stack[float64]
	f.u, f.z, f.sum = borrow(&buf, most, d), borrow(&buf, most, d), borrow(&buf, d, d)
	return f
}

// rows returns the rows of m that belong to vertices i to j of the loaded chunk.
func (f *factored) rows(m kernels.Matrix, i, j int) kernels.Matrix {
	return m.Slice(f.first[i], f.first[j]+f.items[j].Rank(), 0, f.d)
}

// eachChunk stacks the bases of vertices lo to hi−1 in u, and calls body.
func (f *factored) eachChunk(body func(lo, hi int, u, z kernels.Matrix) error) error {
	for c := range len(f.chunks) - 1 {
		lo, hi := f.chunks[c], f.chunks[c+1]
		for i := lo; i < hi && f.loaded != c; i++ {
			_, _, u := factors(f.items[i])
			f.w.Kernels().Copy(f.rows(f.u, i, i), u)
		}
		f.loaded = c
		if err := body(lo, hi, f.rows(f.u, lo, hi-1), f.rows(f.z, lo, hi-1)); err != nil {
			return err
		}
	}
	return nil
}

// crossProducts hands visit Uⱼ·Pᵀ for every pair (i, j). Consecutive partners below
// hi are stacked already, and share a product.
func (f *factored) crossProducts(w *linalg.Workspace, i, hi int, p kernels.Matrix, visit func(c int, product []float64)) {
	r, edges := f.items[i].Rank(), f.g.later[i]
	for len(edges) > 0 {
		j, run := f.g.pairs[edges[0]].J, 1
		for run < len(edges) && j+run < hi && f.g.pairs[edges[run]].J == j+run {
			run++
		}
		_, _, u := factors(f.items[j])
		if j < hi {
			u = f.rows(f.u, j, j+run-1)
		}
		rows, _ := u.Dims()
		product := f.stacks.of(w).Take(rows * r)
		w.Kernels().Mul(kernels.View(rows, r, r, product), 1, u, p.T(), 0)
		for at, c := range edges[:run] {
			size := f.items[j+at].Rank() * r
			visit(c, product[:size])
			product = product[size:]
		}
		edges = edges[run:]
	}
}

func (f *factored) plain(ctx context.Context, dst, sizes []float64) error {
	err := f.eachChunk(func(lo, hi int, _, _ kernels.Matrix) error {
		return f.w.Each(ctx, hi-lo, func(w *linalg.Workspace, i int) error {
			i += lo
			_, s, u := factors(f.items[i])
			f.setMoments(i, func(int) float64 { return 1 })
			f.crossProducts(w, i, hi, u, func(c int, cosines []float64) {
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
	err := f.eachChunk(func(lo, hi int, u, z kernels.Matrix) error {
		f.w.Kernels().Mul(z, 1, u, q, 0)
		return f.w.Each(ctx, hi-lo, func(w *linalg.Workspace, i int) error {
			i += lo
			k, u, p := w.Kernels(), f.rows(f.u, i, i), f.rows(f.z, i, i)
			f.setMoments(i, func(row int) float64 { return k.Dot(p.Row(row), u.Row(row)) })
			f.crossProducts(w, i, hi, p, func(c int, product []float64) { dst[c] = k.Dot(f.cross[c], product) })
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
	err := f.eachChunk(func(lo, hi int, u, z kernels.Matrix) error {
		err := f.w.Each(ctx, hi-lo, func(w *linalg.Workspace, i int) error {
			i += lo
			k, z := w.Kernels(), f.rows(f.z, i, i)
			_, s, u := factors(f.items[i])
			for row, x := range s {
				k.Scale(z.Row(row), x*(f.linear[i]+x*f.square[i]), u.Row(row))
			}
			for _, c := range f.g.later[i] {
				if weights[c] != 0 {
					_, t, v := factors(f.items[f.g.pairs[c].J])
					k.Mul(z, -weights[c], kernels.View(len(t), len(s), len(s), f.cross[c]).T(), v, 1)
				}
			}
			return nil
		})
		if err == nil {
			f.w.Kernels().Mul(f.sum, 1, u.T(), z, beta)
			beta = 1
		}
		return err
	})
	addTranspose(f.w.Kernels(), dst, f.sum)
	mats.AddDiagonal(dst, diagonal)
	return err
}
