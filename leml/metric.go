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
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// Metric is the squared distance tr(Q·(A − B)²) between logarithms A and B. It is
// immutable and safe for concurrent use.
type Metric struct {
	engine *kernels.Engine
	q      square
	root   kernels.Matrix
	report Report
	frame  func() (*mat.Dense, error) // the Wᵀ of Transform at full rank
}

// NewMetric returns the metric of a positive definite q, which it copies. Its methods
// run on e, or on the default engine if that is nil.
func NewMetric(q mat.Symmetric, e *kernels.Engine) (m *Metric, err error) {
	err = linalg.With(e, func(w *linalg.Workspace) error {
		m, err = newMetric(w, q, e)
		return err
	})
	return m, err
}

func newMetric(w *linalg.Workspace, q mat.Symmetric, e *kernels.Engine) (*Metric, error) {
	root, err := choleskyFactor(w, q)
	if err != nil {
		return nil, err
	}
	m := &Metric{engine: e, q: newSquare(q.SymmetricDim()), root: root}
	m.q.sym().CopySym(q)
	w.Kernels().Mirror(m.q.Matrix)
	m.frame = sync.OnceValues(func() (*mat.Dense, error) { return frameOf(e, m.Q()) })
	return m, nil
}

// Q returns a copy of the metric's matrix, with both triangles stored.
func (m *Metric) Q() *mat.SymDense {
	d := m.q.order()
	data := make([]float64, 0, d*d)
	for i := range d {
		data = append(data, m.q.Row(i)...)
	}
	return mat.NewSymDense(d, data)
}

// Report tells how the fit went. It is zero for a metric from NewMetric.
func (m *Metric) Report() Report {
	r := m.report
	r.Warnings, r.History = slices.Clone(r.Warnings), slices.Clone(r.History)
	return r
}

// with runs f on a workspace, once the collections are known to be of Q's order.
func (m *Metric) with(f func(w *linalg.Workspace) error, all ...linalg.Collection) error {
	for _, c := range all {
		if argument.Len(c) > 0 && c.Dim() != m.q.order() {
			return fmt.Errorf("%w: the matrices are of order %d, and the metric of order %d", ErrDim, c.Dim(), m.q.order())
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
		for lo := 0; lo < b.Len(); lo += step {
			hi, probes := min(lo+step, b.Len()), a
			if same {
				probes = a.Range(0, hi)
			}
			g, err := pairsum.NewGallery(ctx, w, m.q.Matrix, m.root, b.Range(lo, hi))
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
		op, err := pairsum.New(ctx, w, logs, bare)
		if err != nil {
			return err
		}
		if err := op.SqDistances(ctx, dst, m.q.Matrix); err != nil {
			return err
		}
		return op.Refine(ctx, dst, m.q.Matrix)
	}, logs)
}

// Map returns the map whose W = V·Λ^¼ holds the rank largest eigenpairs of Q, in
// descending order, each vector with its largest entry positive. Rank 0 means all.
//
// Frobenius distances between its results are tr(Q^½·Δ·Q^½·Δ) at full rank, which is
// the metric's distance only where Q and Δ commute.
func (m *Metric) Map(rank int) (*Map, error) {
	d := m.q.order()
	if rank < 0 || rank > d {
		return nil, fmt.Errorf("%w: the rank must be from 1 to %d, the order of the matrices, not %d", ErrOption, d, rank)
	}
	frame, err := m.frame()
	if err != nil {
		return nil, err
	}
	return &Map{engine: m.engine, rows: frame.Slice(0, cmp.Or(rank, d), 0, d).(*mat.Dense)}, nil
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
