package linalg

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
)

// congruence has the inputs A and M.
var congruence = lanes.Op{
	Fast: func(g *lanes.Group) {
		if m := &g.In[1]; m.Step == 0 {
			g.StoreFinite(0, g.CongruenceBy(m.Data, m.Rows, g.With.(side).of(), g.Load(0)))
		} else {
			g.StoreFinite(0, g.Congruence(g.LoadGeneral(1), g.Load(0)))
		}
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		m := it.Input(1)
		if it.With.(side) == lower {
			m = m.Lower()
		}
		return w.Congruence(it.Output(0), m, it.Input(0))
	},
}

// side says whether M is lower triangular, which saves half the work.
type side bool

const lower side = true

func (s side) of() int {
	if s == lower {
		return micro.Lower
	}
	return micro.Whole
}

// Congruence sets dst = M·A·Mᵀ, where M is k×d and A is d×d. dst may be a.
func (w *Workspace) Congruence(dst *mat.SymDense, m mat.Matrix, a mat.Symmetric) error {
	defer w.release(w.mark())
	k, _ := m.Dims()
	return w.core().Congruence(symmetricResult(dst, k, a), w.general(m), w.symmetric(a)).Err()
}

// CongruenceBatch is Congruence by one M for every matrix of a batch. Errors are
// as in ApplyBatch.
func (w *Workspace) CongruenceBatch(ctx context.Context, dst *Batch, m mat.Matrix, a *Batch) error {
	defer w.release(w.mark())
	k, d := m.Dims()
	need(dst.n == a.n && dst.d == k && a.d == d)
	packed := w.floats(k * d)
	w.Kernels().Copy(kernels.View(k, d, d, packed), w.general(m))
	return w.CongruenceEach(ctx, dst, packed, a)
}

// CongruenceEach sets matrix i of dst to Mᵢ·Aᵢ·Mᵢᵀ. m holds the k×d matrices Mᵢ one after another, in
// row-major order, where k is the order of dst. m or a may hold just one, which serves every item.
// Errors are as in ApplyBatch.
func (w *Workspace) CongruenceEach(ctx context.Context, dst *Batch, m []float64, a *Batch) error {
	k, d, shared := dst.d, a.d, len(m) == dst.d*a.d
	need((a.n == dst.n || a.n == 1) && (shared || len(m) == dst.n*k*d))
	argument.Apart(dst.data, m)
	defer dst.overwrite(a).reset(false)
	shape := side(shared && k == d)
	for i := 0; i < k && shape == lower; i++ {
		shape = w.set().MaxAbs(m[i*d:][i+1:d]) == 0
	}
	args := lanes.Args{In: arrays{a.array(), lanes.Of(k, d, m)}, Out: arrays{dst.array()}, With: shape}
	if k > d || k < d && !shared {
		args.Reach = -1
	}
	return lanes.Map(ctx, w.core(), &congruence, dst.n, &args)
}
