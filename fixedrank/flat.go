package fixedrank

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
)

// flat is W = G·Gᵀ in the flat geometry.
type flat struct {
	g     *stream // Gᵀ
	trace float64 // ‖G‖²

	seen      observation
	general   bool    // X was not given as a vector, and g's scratch holds GᵀX
	alpha     float64 // the proposed step is G += α·X·G
	nextTrace float64
}

func (f *flat) observe(plus, less []float64) observation {
	g := f.g
	norm := g.read(plus, less)
	prediction := g.w.Dot(g.product, g.product)
	f.general, f.seen = false, observation{prediction, norm, 4 * prediction * norm, 2 * norm}
	return f.seen
}

func (f *flat) observeSym(x *mat.SymDense) observation {
	w, g, gx := f.g.w, f.g.current(), f.g.scratch()
	norm := mulSym(w, gx, g, x)
	f.general, f.seen = true, observation{mats.Inner(w, gx, g), norm, 4 * mats.Inner(w, gx, gx), 2 * norm}
	return f.seen
}

// propose expands ‖G + α·X·G‖², which needs no pass over G.
func (f *flat) propose(s, e, _ float64) float64 {
	f.alpha = -2 * s * e
	f.nextTrace = max(f.trace+f.alpha*(2*f.seen.prediction+f.alpha*f.seen.sqSlope/4), 0)
	return f.nextTrace
}

func (f *flat) commit() bool {
	g := f.g
	if f.general {
		addTo(g.w, g.scratch(), g.current(), f.alpha)
		g.swap()
	} else {
		g.update(f.alpha, g.product)
	}
	f.trace = f.nextTrace
	return true
}

func (f *flat) factor() *mat.Dense { return copyOf(f.g.w, f.g.current()) }
