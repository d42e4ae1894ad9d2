package leml

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/leml/internal/span"
	"github.com/spdkit/spdkit/linalg"
)

// compactOrder is the order beyond which a Q in the low-rank form is never expanded.
var compactOrder = 2048

// Metric is the squared distance tr(Q·(A − B)²) between logarithms A and B. It is
// immutable and safe for concurrent use.
type Metric struct {
	engine  *kernels.Engine
	dim     int
	compact *linalg.LowRank // Q, beyond compactOrder if it has that form
	q       square          // Q otherwise
	root    *pairsum.Factors
	report  Report
	frame   func() (*mat.Dense, error) // the Wᵀ of Transform at full rank
}

// NewMetric returns the metric of a positive definite q. It copies q, unless that is a
// [*linalg.LowRank] of an order beyond 2,048, which it keeps in that form. Its methods run
// on e, or on the default engine if that is nil.
func NewMetric(q mat.Symmetric, e *kernels.Engine) (m *Metric, err error) {
	err = linalg.With(e, func(w *linalg.Workspace) error {
		m, err = newMetric(w, q, e)
		return err
	})
	return m, err
}

func newMetric(w *linalg.Workspace, q mat.Symmetric, e *kernels.Engine) (*Metric, error) {
	m := &Metric{engine: e, dim: q.SymmetricDim()}
	if low, ok := q.(*linalg.LowRank); ok {
		if m.dim > compactOrder {
			m.compact, m.root = low, pairsum.LowRankFactors(low)
			if _, err := w.LogDet(low); err != nil {
				return nil, err
			}
			return m, nil
		}
		q = pairsum.LowRankFactors(low).Expand(w.Kernels())
	}
	root, err := choleskyFactor(w, q)
	if err != nil {
		return nil, err
	}
	m.q = newSquare(m.dim, 0)
	m.q.sym().CopySym(q)
	w.Kernels().Mirror(m.q.Matrix)
	m.root = pairsum.CholeskyFactors(m.q.Matrix, root)
	m.frame = sync.OnceValues(func() (*mat.Dense, error) { return frameOf(e, m.Q()) })
	return m, nil
}

func choleskyFactor(w *linalg.Workspace, a mat.Symmetric) (kernels.Matrix, error) {
	d := a.SymmetricDim()
	data := make([]float64, d*d)
	err := w.Cholesky(mat.NewTriDense(d, mat.Upper, data), a)
	return kernels.View(d, d, d, data).Upper(), err
}

// Q returns a copy of the metric's matrix, with both triangles stored. That is d×d numbers even
// where the metric holds far fewer: see [Metric.Compact].
func (m *Metric) Q() (q *mat.SymDense) {
	if m.compact == nil {
		data := make([]float64, 0, m.dim*m.dim)
		for i := range m.dim {
			data = append(data, m.q.Row(i)...)
		}
		return mat.NewSymDense(m.dim, data)
	}
	_ = linalg.With(m.engine, func(w *linalg.Workspace) error { // The engine has worked before.
		q = m.root.Expand(w.Kernels())
		return nil
	})
	return q
}

// Compact returns Q as q·I plus a term of low rank, if the metric holds it so, and otherwise nil.
// A fit gives that form beyond order 2,048, if the training logarithms are in it and do not
// span the whole space. [NewMetric] takes it back.
func (m *Metric) Compact() *linalg.LowRank { return m.compact }

// Report tells how the fit went. It is zero for a metric from NewMetric.
func (m *Metric) Report() Report {
	r := m.report
	r.Warnings, r.History = slices.Clone(r.Warnings), slices.Clone(r.History)
	return r
}

// with runs f on a workspace, once the collections are known to be of Q's order.
func (m *Metric) with(f func(w *linalg.Workspace) error, all ...linalg.Collection) error {
	for _, c := range all {
		if argument.Len(c) > 0 && c.Dim() != m.dim {
			return fmt.Errorf("%w: the matrices are of order %d, and the metric of order %d", ErrDim, c.Dim(), m.dim)
		}
	}
	return linalg.With(m.engine, f)
}

// galleryElements bounds the packed items that SqDistances holds at a time: 512 MB.
var galleryElements = 1 << 26

// SqDistances sets element (i, j) of dst, which is resized if it is empty, to the squared
// distance between Aᵢ and Bⱼ. A nil b means a. Near-equal matrices keep their relative
// accuracy, and equal ones give 0. To measure against one b often, use a [Classifier].
func (m *Metric) SqDistances(ctx context.Context, dst *mat.Dense, a, b linalg.Collection) error {
	same := argument.Nil(b)
	if same {
		b = a
	}
	if argument.Len(a) == 0 || b.Len() == 0 {
		return nil
	}
	out := result(dst, a.Len(), b.Len())
	return m.with(func(w *linalg.Workspace) error {
		step := max(1, galleryElements/(b.Dim()*(b.Dim()+1)/2))
		if _, low := a.(linalg.LowRanks); low && m.root.Suit(b) {
			step = b.Len() // Nothing is packed.
		}
		for lo := 0; lo < b.Len(); lo += step {
			hi, probes := min(lo+step, b.Len()), a
			if same {
				probes = a.Range(0, hi)
			}
			g, err := pairsum.NewGallery(ctx, w, m.root, b.Range(lo, hi))
			if err != nil {
				return fromSpan(err, lo)
			}
			if err := g.SqDistances(ctx, w, out.Slice(0, probes.Len(), lo, hi), probes); err != nil {
				return err
			}
		}
		if same {
			w.Kernels().Mirror(out)
		}
		return nil
	}, a, b)
}

func fromSpan(err error, lo int) error {
	return linalg.Renumber(err, func(i int) int { return lo + i })
}

func result(dst *mat.Dense, rows, cols int) kernels.Matrix {
	mats.Resize(dst, rows, cols)
	return kernels.ViewOf(dst)
}

// PairSqDistances stores the squared distance of each listed pair of logs in dst, which
// is as long as the list. Pair.Same is not read.
func (m *Metric) PairSqDistances(ctx context.Context, dst []float64, logs linalg.Collection, list []Pair) error {
	if len(dst) != len(list) {
		panic(mat.ErrShape)
	}
	bare, err := indices(list, argument.Len(logs))
	if err != nil || len(list) == 0 {
		return err
	}
	return m.with(func(w *linalg.Workspace) error {
		q := m.q.Matrix
		if low, ok := logs.(linalg.LowRanks); ok && m.compact != nil {
			return m.root.PairSqDistances(ctx, w, dst, low, bare)
		} else if m.compact != nil {
			q = kernels.ViewOfSym(m.root.Expand(w.Kernels()))
		}
		op, err := pairsum.New(ctx, w, logs, bare)
		if err != nil {
			return err
		}
		if err := op.SqDistances(ctx, dst, q); err != nil {
			return err
		}
		return op.Refine(ctx, dst, q)
	}, logs)
}

// Map returns the map whose W = V·Λ^¼ holds the rank largest eigenpairs of Q, in
// descending order, each vector with its largest entry positive. Rank 0 means all.
//
// A [Metric.Compact] Q is a multiple of I outside the r vectors of its form, where the training logarithms are
// too. So its eigenpairs along those vectors come first, and rank 0 means r.
//
// Frobenius distances between its results are tr(Q^½·Δ·Q^½·Δ) at full rank, which is
// the metric's distance only where Q and Δ commute.
func (m *Metric) Map(rank int) (*Map, error) {
	d := m.dim
	if rank < 0 || rank > d {
		return nil, fmt.Errorf("%w: the rank must be from 1 to %d, the order of the matrices, not %d", ErrOption, d, rank)
	}
	if m.compact != nil {
		return m.compactMap(cmp.Or(rank, m.compact.Rank()))
	}
	frame, err := m.frame()
	if err != nil {
		return nil, err
	}
	return &Map{engine: m.engine, rows: frame.Slice(0, cmp.Or(rank, d), 0, d).(*mat.Dense)}, nil
}

func (m *Metric) compactMap(rank int) (*Map, error) {
	if err := memory.Check(fmt.Sprintf("a map from order %d to %d", m.dim, rank), rank, m.dim); err != nil {
		return nil, err
	}
	q, weights, vectors := m.compact.Parts()
	r, rows := len(weights), mat.NewDense(rank, m.dim, nil)
	order := partition.Range(0, r)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	var completed *mat.Dense
	if rank > r {
		var err error
		if _, completed, err = span.Orthonormal(m.engine, linalg.LowRanks{m.compact}, rank-r); err != nil {
			return nil, err
		}
	}
	for i := range rank {
		row, value := rows.RawRowView(i), q
		if i < r {
			copy(row, vectors.RawRowView(order[i]))
			value += weights[order[i]]
		} else {
			mat.Col(row, i, completed)
		}
		largest := slices.MaxFunc(row, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
		floats.Scale(math.Copysign(math.Sqrt(math.Sqrt(value)), largest), row)
	}
	return &Map{engine: m.engine, rows: rows}, nil
}

// Transform is [Map.Transform] for the metric's Map of the given rank.
func (m *Metric) Transform(ctx context.Context, logs linalg.Collection, rank int) (*linalg.Batch, error) {
	to, err := m.Map(rank)
	if err != nil {
		return nil, err
	}
	return to.Transform(ctx, logs)
}

// frameOf returns Λ^¼·Vᵀ for the eigenpairs of Q, in descending order.
func frameOf(e *kernels.Engine, q *mat.SymDense) (frame *mat.Dense, err error) {
	err = linalg.With(e, func(w *linalg.Workspace) (err error) {
		var values []float64
		values, frame, err = mats.Spectrum(w, mat.DenseCopyOf(q))
		for i, value := range values {
			floats.Scale(math.Sqrt(math.Sqrt(value)), frame.RawRowView(i))
		}
		return err
	})
	return frame, err
}
