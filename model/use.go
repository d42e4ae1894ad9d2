package model

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/itml"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method/learner"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Prediction is a model's answer for some items.
type Prediction struct {
	// Labels and Names give the class of each item.
	Labels []int
	Names  []string
	// Scores has a row for each item and a column for each of [Model.Classes].
	// No class scores higher than the predicted one.
	Scores *mat.Dense
	// Meaning says in words what a score is.
	Meaning string
}

// Predict classifies each item.
func (m *Model) Predict(ctx context.Context, data Data) (*Prediction, error) {
	if m.learner.Classes == 0 {
		return nil, fmt.Errorf("%w: the model was fitted on pairs without labels, so it gives distances but no classes", ErrMethod)
	}
	items, err := m.accept(data)
	if err != nil {
		return nil, err
	}
	classes, scores, err := m.learner.Predict(ctx, items, nil)
	if err == nil {
		err = checkResult(scores)
	}
	if err != nil {
		return nil, err
	}
	return &Prediction{kernelfit.Pick(m.about.Labels, classes), kernelfit.Pick(m.about.Classes, classes), scores, m.learner.Meaning()}, nil
}

func checkResult(result *mat.Dense) error {
	if itml.CheckFinite(result) != nil {
		return fmt.Errorf("the model %w on this data", linalg.ErrOverflow)
	}
	return nil
}

// TransformOptions configure Transform. The zero value is the default.
type TransformOptions struct {
	// Rank is the order of LEML's matrices. Zero means that of the fit, which is the
	// only rank that other methods have.
	Rank int
	// Log asks for the logarithms of LEML's matrices.
	Log bool
}

// Transform maps items into the space that the model learned.
//
// The leml methods give SPD, a [*linalg.Batch] of the matrices exp(Wᵀ·log X·W), with
// W as in leml.Metric.Transform. The vector methods, and cdl-lda fitted on pairs,
// give Vectors whose Euclidean distances are the model's. tangent-lr gives its
// tangent vectors. The others learn no map, which is an error.
func (m *Model) Transform(ctx context.Context, data Data, opts TransformOptions) (Data, error) {
	l := m.learner
	if l.Input != learner.Vectors && !l.UsesLEML && l.Basis == nil && l.Rule != learner.TangentLR {
		return Data{}, fmt.Errorf("%w: this %s model has no map to transform by; those of leml, tangent-lr and the vector methods do", ErrMethod, l.Name)
	}
	items, err := m.accept(data)
	if err != nil {
		return Data{}, err
	}
	if l.UsesLEML {
		logs, err := items.Logs(ctx)
		if err != nil {
			return Data{}, err
		}
		return m.transformLogs(ctx, logs, opts)
	}
	f, err := l.Features(ctx, items, nil)
	if err == nil && l.Rule == learner.TangentLR {
		f.Points, err = m.tangentVectors(ctx, f.Matrices)
	}
	if err != nil {
		return Data{}, err
	}
	if _, rank := f.Points.Dims(); opts.Rank != 0 && opts.Rank != rank {
		return Data{}, fmt.Errorf("%w: this %s model maps to %d dimensions, not %d; choose the rank when fitting", ErrMethod, l.Name, rank, opts.Rank)
	}
	if f.Points == data.Vectors {
		f.Points = mat.DenseCopyOf(f.Points)
	}
	return Data{Vectors: f.Points}, checkResult(f.Points)
}

func (m *Model) transformLogs(ctx context.Context, logs linalg.Collection, opts TransformOptions) (Data, error) {
	if opts.Rank < 0 || opts.Rank > logs.Dim() {
		return Data{}, fmt.Errorf("%w: rank is %d; it must be from 1 to %d", ErrOption, opts.Rank, logs.Dim())
	}
	mapped, err := m.learner.LEML.Transform(ctx, logs, cmp.Or(opts.Rank, m.learner.Rank))
	if err == nil && !opts.Log {
		err = linalg.With(m.learner.Engine, func(w *linalg.Workspace) error { return w.ApplyBatch(ctx, mapped, linalg.Exp, mapped) })
	}
	if err != nil {
		return Data{}, err
	}
	return Data{SPD: mapped}, nil
}

func (m *Model) tangentVectors(ctx context.Context, x linalg.Collection) (*mat.Dense, error) {
	base := m.classifierState().Matrices.(*linalg.Batch).At(0)
	space, err := spd.NewTangentSpace(m.learner.Metric, base, m.learner.Engine)
	if err != nil {
		return nil, err
	}
	vectors := &mat.Dense{}
	return vectors, space.Vectors(ctx, vectors, x)
}

// SqDistances sets element (i, j) of dst to the squared distance from item i of a to
// item j of b, or of a if b is the zero Data. An empty dst is resized, and one of the
// wrong shape panics.
//
// For leml that is tr(Q·(log A − log B)²). For the vector methods and for LDA fitted
// on pairs it is Euclidean, after the learned map. For the other CDL methods it is
// log-Euclidean, after LEML's map if there is one. The rest use their own metric.
func (m *Model) SqDistances(ctx context.Context, dst *mat.Dense, a, b Data) error {
	from, err := m.features(ctx, a)
	if err != nil {
		return err
	}
	var to learner.Features
	if b.fields() > 0 {
		if to, err = m.features(ctx, b); err != nil {
			return fmt.Errorf("in the second collection: %w", err)
		}
	}
	rows, cols := from.Len(), cmp.Or(to.Len(), from.Len())
	if dst.IsEmpty() {
		dst.ReuseAs(rows, cols)
	} else if r, c := dst.Dims(); r != rows || c != cols {
		panic(mat.ErrShape)
	}
	if err := m.learner.SqDistances(ctx, dst, from, to); err != nil {
		return err
	}
	return checkResult(dst)
}

// Distances is SqDistances with the root taken of every result.
func (m *Model) Distances(ctx context.Context, dst *mat.Dense, a, b Data) error {
	if err := m.SqDistances(ctx, dst, a, b); err != nil {
		return err
	}
	for i := range dst.RawMatrix().Rows {
		row := dst.RawRowView(i)
		for j, v := range row {
			row[j] = math.Sqrt(v)
		}
	}
	return nil
}

func (m *Model) features(ctx context.Context, data Data) (learner.Features, error) {
	items, err := m.accept(data)
	if err != nil {
		return learner.Features{}, err
	}
	return m.learner.Features(ctx, items, nil)
}
