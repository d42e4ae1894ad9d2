package model

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// Prediction is a model's answer for some items.
type Prediction struct {
	// Labels and Names give the class of each item.
	Labels []int
	Names  []string
	// Scores has a row for each item and a column for each of [Model.Classes].
	// No class scores higher than the predicted one, unless it ties with it in the votes of an SVM.
	Scores *mat.Dense
	// Meaning says in words what a score is.
	Meaning string
}

// predictionJSON is a Prediction with its scores as a list of rows.
type predictionJSON struct {
	Labels  []int
	Names   []string
	Scores  [][]float64
	Meaning string
}

// MarshalJSON writes the fields by their names, and the scores as a list for each item.
func (p Prediction) MarshalJSON() ([]byte, error) {
	var rows [][]float64
	for i := 0; p.Scores != nil && i < p.Scores.RawMatrix().Rows; i++ {
		rows = append(rows, p.Scores.RawRowView(i))
	}
	return json.Marshal(predictionJSON{p.Labels, p.Names, rows, p.Meaning})
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (p *Prediction) UnmarshalJSON(text []byte) error {
	var got predictionJSON
	if err := json.Unmarshal(text, &got); err != nil {
		return err
	}
	if slices.ContainsFunc(got.Scores, func(row []float64) bool { return len(row) == 0 || len(row) != len(got.Scores[0]) }) {
		return fmt.Errorf("%w: the rows of the scores are empty or differ in length", ErrData)
	}
	*p = Prediction{got.Labels, got.Names, nil, got.Meaning}
	if len(got.Scores) > 0 {
		p.Scores = mat.NewDense(len(got.Scores), len(got.Scores[0]), slices.Concat(got.Scores...))
	}
	return nil
}

// Predict classifies each item.
func (m *Model) Predict(ctx context.Context, data Data) (*Prediction, error) {
	classes, scores, err := m.fitted.Predict(ctx, data)
	if err != nil {
		return nil, err
	}
	return &Prediction{partition.Pick(m.about.Labels, classes), partition.Pick(m.about.Classes, classes), scores, m.fitted.Meaning()}, nil
}

// Transform maps items into the space that the model learned, which is where its classifier gets them.
//
// The leml methods give SPD, a [*linalg.Batch] of the matrices exp(Wᵀ·log X·W), with
// W as in leml.Metric.Map. The vector methods, and cdl-lda fitted on pairs,
// give Vectors whose Euclidean distances are the model's. tangent-lr gives its
// tangent vectors. The other methods learn no map, which is an error.
func (m *Model) Transform(ctx context.Context, data Data, opts TransformOptions) (Data, error) {
	return m.fitted.Transform(ctx, data, opts)
}

// Distances sets element (i, j) of dst to the distance from item i of a to
// item j of b, or of a if b is the zero Data. An empty dst is resized, and one of the
// wrong shape panics.
//
// For leml that is √tr(Q·(log A − log B)²). For the vector methods and for LDA fitted
// on pairs it is Euclidean, after the learned map. For the other CDL methods it is
// log-Euclidean, after LEML's map if there is one. The rest use their own metric.
func (m *Model) Distances(ctx context.Context, dst *mat.Dense, a, b Data) error {
	return m.fitted.Distances(ctx, dst, a, b)
}

// SqDistances is Distances with every result squared.
func (m *Model) SqDistances(ctx context.Context, dst *mat.Dense, a, b Data) error {
	if err := m.Distances(ctx, dst, a, b); err != nil {
		return err
	}
	if dst.MulElem(dst, dst); math.IsInf(mat.Max(dst), 1) {
		return fmt.Errorf("the model %w on this data", linalg.ErrOverflow)
	}
	return nil
}
