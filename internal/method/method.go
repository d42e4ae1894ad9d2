// Package method defines what every method of identification and verification
// looks like to an experiment, and holds the work that methods and splits share.
//
// A method sees items only through [Data], which has no labels, and labels only
// through [Training], which has no probes.
package method

import (
	"context"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/internal/pairing"
)

// Method is one row of a comparison.
type Method struct {
	Name string
	// Kinds lists the data that the method takes.
	Kinds []Kind
	// Train learns from t.Items and t.Labels.
	Train func(ctx context.Context, t *Training) (Classifier, error)
	// TrainPairs learns from t.Pairs. It is nil if the method cannot verify.
	TrainPairs func(ctx context.Context, t *Training) (Verifier, error)
	// NoPairs says why TrainPairs is nil, as in "its classifier needs classes".
	NoPairs string
	// HoldOut says that the method scores its own training pairs too well to set
	// a threshold on. Part of the training pairs is then kept back for that.
	HoldOut bool
}

// Classifier labels items of the data that it was trained on, given by index.
type Classifier func(ctx context.Context, probes []int) ([]int, error)

// Verifier gives each pair a finite score, smaller for items more alike. It is
// called on training pairs and on test pairs, and Same is always false.
type Verifier func(ctx context.Context, pairs []Pair) ([]float64, error)

// Pair says whether items I and J are of the same class.
type Pair = pairing.Pair

// Refuses says why m does not apply to data of the given kind, or to
// verification if pairs is set. It returns "" if m applies.
func (m Method) Refuses(kind Kind, pairs bool) string {
	if !slices.Contains(m.Kinds, kind) {
		needs := m.Kinds[0].Noun()
		for _, k := range m.Kinds[1:] {
			needs += " or " + k.Noun()
		}
		return fmt.Sprintf("it needs %s, and the data holds %s", needs, kind.Noun())
	}
	if pairs && m.TrainPairs == nil {
		return "it cannot learn from pairs: " + m.NoPairs
	}
	return ""
}

// Kind is what the items of a data set are.
type Kind int

// The kinds of data.
const (
	SPD Kind = iota + 1
	Sets
	Vectors
)

// Noun names the items for a message.
func (k Kind) Noun() string {
	return [...]string{"nothing", "SPD matrices", "sets", "vectors"}[k]
}
