package fixedrank

import (
	"errors"
	"fmt"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/linalg"
)

// The causes that errors wrap, besides [linalg.ErrNotFinite] for NaN or
// infinite data and [linalg.ErrOverflow] for data too large to square.
var (
	// ErrOption means that an option or argument is outside its range.
	ErrOption = argument.ErrOption
	// ErrLabels means that there is not one label for each item, or that a
	// Perceptron's is neither −1 nor 1.
	ErrLabels = argument.ErrLabels
	// ErrDim means that items have another number of variables than the Metric.
	ErrDim = argument.ErrDim
	// ErrDiverged means that a step was too long, and was not taken.
	ErrDiverged = errors.New("the step diverged")
	// ErrRank means that the data or the starting factor cannot supply the rank.
	ErrRank = errors.New("rank is out of range")
	// ErrPairs means that a pair is invalid, or that the labels or pairs do not
	// give both items that belong together and items that do not.
	ErrPairs = errors.New("unusable labels or pairs")
)

var (
	errStep        = fmt.Errorf("%w; use a smaller or a normalised step", ErrDiverged)
	errObservation = fmt.Errorf("the observation %w, or is too large to square", linalg.ErrNotFinite)
)

func finite(v float64) bool { return v-v == 0 }
