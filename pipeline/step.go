package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Step is a pointer to a struct whose fields are the options of a step.
type Step interface {
	// Declare describes the step with its present options, for items of a kind, which is empty while it
	// is unknown. Only Traits, Err and New may depend on the options or the kind.
	Declare(in Kind) Declaration
}

// Declaration is all that a pipeline knows of a step. Its text form, help and model file follow from it.
type Declaration struct {
	Name, Help string
	From       []Kind
	To         Kind
	Learns     Learning
	Traits     Trait
	Options    []Option // One for each field of the step.
	Err        error    // Why the options do not suit each other or the input, if they do not.
	// New returns a [Classifier] if To is Scores, and otherwise a [Transformer].
	New func(s Setting) Learner

	onPairs []Step       // what stands for it in learning from pairs
	mapping *Declaration // the hidden step that follows it, unless the next one keeps its distance
	metric  *spd.Metric  // that which it measures its SPD input by, if it does
	units   unitRule
}

// Learning is what a step learns from.
type Learning int

// What steps learn from, least first.
const (
	FromNothing Learning = iota // Each result depends on its own item alone, and Fit may be skipped.
	FromItems
	FromLabelsOrPairs
	FromLabels
)

// Trait is a set of facts about a step.
type Trait uint

// The traits.
const (
	UsesGroups         Trait = 1 << iota // A result depends on the others of its group, which must be given whole.
	HoldsOut                             // It fits its own pairs too well to set a threshold on them.
	GivesProbabilities                   // Its scores are such.
	TakesLogs                            // It gets SPD matrices as their logarithms.
	GivesLogs                            // It gives them so.
	TakesSingular                        // Its SPD matrices need only be semidefinite.
	GivesSingular                        // Those that it gives may be so.
	DropsMean                            // It turns sets into matrices that ignore their means, as suits signals.
	KeepsMean                            // It turns them into matrices that hold their means, as suits pixels from 0 to 1.
	Asymmetric                           // Its distance from a to b is not that from b to a.
	RecordsHistory                       // It fills the History of the Report.

	fusesLogs     // It can take the logarithms of its results itself.
	keepsDistance // It takes items as the step before gives them, with any distance that it has learned.
	idle          // It changes only the kind of its items.
	endsInClasses // After a map, it belongs to the classifier.
)

// when returns t if a condition holds, and otherwise no trait.
func (t Trait) when(condition bool) Trait {
	if condition {
		return t
	}
	return 0
}

// anyFlat is the kinds that have inner products, SPD matrices by their logarithms.
var anyFlat = []Kind{SPD, Symmetric, Vectors}

// Learner is one use of a step. After Fit, or Arrays that loads, it must be safe for concurrent use.
// It must not modify the items that it is given, nor keep them.
type Learner interface {
	// Fit learns from the training items.
	Fit(ctx context.Context, x Items, t *Training) error
	// Arrays saves all that Fit learned, or loads it in place of Fit.
	Arrays(a *Archive)
}

// Transformer is a Learner that gives items.
type Transformer interface {
	Learner
	// Transform returns an item for each of x.
	Transform(ctx context.Context, x Items) (Items, error)
	// Reshape sets the Dim of those, if it is not that of the input.
	Reshape(out *Shape)
}

// Classifier is a Learner that gives scores.
type Classifier interface {
	Learner
	// Score fills dst, which has a row for each item and a column for each class, and returns the best classes.
	Score(ctx context.Context, dst *mat.Dense, x Items) (labels []int, err error)
	// Meaning says in words what a score is.
	Meaning() string
}

// Setting is what a Learner is made with. Embedded in one, it supplies the methods that it has no use for.
type Setting struct {
	In      Shape
	Classes int // It is 0 without labels.
	Engine  *kernels.Engine

	fused, implied bool // as in its call
}

// Fit learns nothing.
func (Setting) Fit(context.Context, Items, *Training) error { return nil }

// Arrays moves nothing.
func (Setting) Arrays(*Archive) {}

// Reshape changes nothing.
func (Setting) Reshape(*Shape) {}

// Training is what one step's fit may use, and the Report that it may fill.
type Training struct {
	Targets
	Report
	Seed     uint64
	Progress func(done, total int) // It may be nil.
}

// with lends f a workspace.
func with[T any](s Setting, f func(w *linalg.Workspace) (T, error)) (result T, err error) {
	err = linalg.With(s.Engine, func(w *linalg.Workspace) error {
		result, err = f(w)
		return err
	})
	return result, err
}
