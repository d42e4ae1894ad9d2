package fixedrank

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Regression learns ŷ = tr(W·X) online, over the positive semidefinite W of one
// rank. With e = ŷ − y, or 0 if an inequality holds, a step on the loss e²/2 is
//
//	Flat:  G −= 2s·e·X·G
//	Polar: U ← qf(U − 2λ·s·e·(I − U·Uᵀ)·X·U·R·Rᵀ)
//	       R ← R·exp(−(1 − λ)·s·e·RᵀUᵀX·U·R/2)
//
// where qf is the Q of a QR factorisation. A normalised step is divided by the
// curvature of that observation's loss; in the polar geometry it also scales
// all of R a little towards the target, so that the size of the start hardly
// matters. For X = x·xᵀ a step reads and writes the factor once.
type Regression struct {
	ws    *linalg.Workspace
	point learner
	steps schedule
	reach reach
}

// learner is a matrix W in one geometry.
type learner interface {
	// observe and observeSym take in X = v·vᵀ with v = plus − less, or any X.
	observe(plus, less []float64) observation
	observeSym(x *mat.SymDense) observation
	// propose prepares the step of size s for the last observation's error e,
	// and returns the trace that W would have. It changes nothing. normalised
	// is the step before its division by the curvature, or 0 for a raw one.
	propose(s, e, normalised float64) (trace float64)
	// commit takes that step, or changes nothing and returns false.
	commit() bool
	factor() *mat.Dense
}

// observation describes ŷ near the present W. The curvature of the loss is at
// most about sqSlope + |e|·bend.
type observation struct {
	prediction float64
	norm       float64 // ‖X‖
	sqSlope    float64 // the squared norm of ŷ's gradient
	bend       float64 // the size of its second derivative
}

func (o observation) value() (float64, error) {
	if !finite(o.prediction + o.norm + o.sqSlope + o.bend) {
		return 0, errObservation
	}
	return o.prediction, nil
}

// RandomFactor returns a rank×dim start for a learner. Its entries are normal
// with variance 1/dim, so its rows are near to orthonormal when rank ≪ dim.
func RandomFactor(rank, dim int, seed uint64) *mat.Dense {
	rng := rand.New(rand.NewPCG(seed, 3))
	f := mat.NewDense(rank, dim, nil)
	data, scale := f.RawMatrix().Data, 1/math.Sqrt(float64(dim))
	for i := range data {
		data[i] = scale * rng.NormFloat64()
	}
	return f
}

// NewRegression returns a learner that starts at W = FᵀF, for the r×d matrix F
// in start. Its rows must be independent, as those of a [RandomFactor] are.
func NewRegression(start mat.Matrix, opts OnlineOptions) (*Regression, error) {
	steps, err := newSchedule(opts, 0.5)
	if err != nil {
		return nil, err
	}
	lambda, err := opts.Geometry.lambda(opts.Lambda)
	if err != nil {
		return nil, err
	}
	w, err := linalg.NewWorkspace(opts.Engine)
	if err != nil {
		return nil, err
	}
	u, r, err := decompose(w, start)
	if err != nil {
		return nil, err
	}
	trace := mats.Inner(w.Kernels(), r, r)
	if !finite(trace) {
		return nil, fmt.Errorf("the start %w", linalg.ErrOverflow)
	}
	l := &Regression{ws: w, steps: steps, reach: reach(trace)}
	if opts.Geometry == Polar {
		l.point = newPolar(w, u, r, lambda)
	} else {
		l.point = &flat{g: newStream(w.Kernels(), kernels.ViewOf(mat.DenseCopyOf(start))), trace: trace}
	}
	return l, nil
}

// Update learns that xᵀW·x stands in relation rel to y, and returns its value
// from before the step.
func (l *Regression) Update(x []float64, rel Relation, y float64) (float64, error) {
	return l.learn(l.point.observe(x, nil), rel, y)
}

// UpdatePair is Update for x = a − b: y is a squared distance.
func (l *Regression) UpdatePair(a, b []float64, rel Relation, y float64) (float64, error) {
	if len(a) != len(b) {
		panic(mat.ErrShape)
	}
	return l.learn(l.point.observe(a, b), rel, y)
}

// UpdateSym is Update for tr(W·X), in O(d²·r) steps.
func (l *Regression) UpdateSym(x *mat.SymDense, rel Relation, y float64) (float64, error) {
	return l.learn(l.point.observeSym(x), rel, y)
}

// Predict returns xᵀW·x.
func (l *Regression) Predict(x []float64) (float64, error) { return l.point.observe(x, nil).value() }

// PredictSym returns tr(W·X).
func (l *Regression) PredictSym(x *mat.SymDense) (float64, error) {
	return l.point.observeSym(x).value()
}

// Factor returns a copy of the r×d matrix F of W = FᵀF, which is Gᵀ or RᵀUᵀ.
// [NewMetric] makes a distance of it, and [NewRegression] resumes from it.
func (l *Regression) Factor() *mat.Dense { return l.point.factor() }

// Parts returns copies of Uᵀ, as r orthonormal rows, and of the r×r matrix R of
// W = U·R·Rᵀ·Uᵀ. It panics unless the geometry is Polar.
func (l *Regression) Parts() (basis, r *mat.Dense) {
	p, ok := l.point.(*polar)
	if !ok {
		panic("fixedrank: Parts needs the polar geometry")
	}
	return copyOf(l.ws.Kernels(), p.u.current()), copyOf(l.ws.Kernels(), p.r)
}

func (l *Regression) learn(o observation, rel Relation, y float64) (float64, error) {
	e := rel.residual(o.prediction, y)
	curvature := o.sqSlope + math.Abs(e)*o.bend
	if _, err := o.value(); err != nil || !finite(y) || !finite(curvature) {
		return 0, errObservation
	}
	if e != 0 && o.norm > 0 {
		var normalised float64
		if !l.steps.raw {
			normalised = l.steps.size(1)
		}
		trace := l.point.propose(l.steps.size(curvature), e, normalised)
		if !l.reach.allows(trace, math.Abs(y)/o.norm) || !l.point.commit() {
			return 0, errStep
		}
	}
	l.steps.seen++
	return o.prediction, nil
}
