// Package method defines what every method of identification and verification
// looks like to an experiment, and holds the work that methods and splits share.
//
// A method sees items only through [Data], which has no labels, and labels only
// through [Training], which has no probes.
package method

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/pipeline"
)

// Method is one row of a comparison.
type Method struct {
	Name string
	// Check says why the method does not apply to data of the given kind, or to verification if
	// pairs is set.
	Check func(kind pipeline.Kind, pairs bool) error
	// Train learns from t.Items and t.Labels.
	Train func(ctx context.Context, t *Training) (Classifier, error)
	// TrainPairs learns from t.Pairs.
	TrainPairs func(ctx context.Context, t *Training) (Verifier, error)
	// HoldOut says that the method scores its own training pairs too well to set
	// a threshold on. Part of the training pairs is then kept back for that.
	HoldOut bool
}

// Classifier labels items of the data that it was trained on, given by index. It also scores each
// class, in a row for each probe, so that the difference of two scores ranks the probes.
type Classifier func(ctx context.Context, probes []int) (labels []int, scores *mat.Dense, err error)

// Verifier gives each pair a finite score, smaller for items more alike. It is
// called on training pairs and on test pairs, and Same is always false.
type Verifier func(ctx context.Context, pairs []pairing.Pair) ([]float64, error)
