package spd

import (
	"math"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

// The image holds the Cholesky factor in the upper triangle of a symmetric matrix. Its norm counts
// the entries off the diagonal twice, so those are divided by √2.
var logChol = flatGeometry("logchol", flatMap{forth: &toLogFactor, back: &fromLogFactor, logarithmic: true}, nil)

var toLogFactor = mapping{
	fast: func(g *lanes.Group, a lanes.Matrix) lanes.Matrix {
		return g.Triangle(g.Cholesky(a), 1/math.Sqrt2, g.Workspace().Set().Log, true)
	},
	careful: func(w *single.Workspace, dst view, p single.Precision, a view) *single.Flaw {
		defer w.Release(w.Mark())
		u, f := w.Cholesky(p, a)
		if f == nil {
			mapTriangle(w, dst, u, 1/math.Sqrt2, w.Set().Log)
		}
		return f
	},
}

var fromLogFactor = mapping{
	fast: func(g *lanes.Group, image lanes.Matrix) lanes.Matrix {
		return g.Gram(g.Triangle(image, math.Sqrt2, g.Workspace().Set().Exp, false))
	},
	careful: func(w *single.Workspace, dst view, _ single.Precision, image view) *single.Flaw {
		defer w.Release(w.Mark())
		u := w.Temp(image.Dims())
		mapTriangle(w, u, image, math.Sqrt2, w.Set().Exp)
		w.Kernels().Gram(dst, u.Upper().T())
		return nil
	},
}

// mapTriangle sets the upper triangle of dst to that of a, with the entries off the diagonal
// times factor, and f of those on it.
func mapTriangle(w *single.Workspace, dst, a view, factor float64, f func([]float64)) {
	diagonal := w.Diagonal(a)
	f(diagonal)
	for i, x := range diagonal {
		w.Set().Scale(dst.Row(i)[i:], factor, a.Row(i)[i:])
		dst.Row(i)[i] = x
	}
}
