package leml

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
)

// The causes that errors wrap, beside those of package linalg.
var (
	// ErrPairs means that the labels or pairs leave nothing to learn from.
	ErrPairs = errors.New("no usable pairs")
	// ErrNotLogged means that Fit was given SPD matrices in place of their logarithms.
	ErrNotLogged = errors.New("the matrices are not logarithms")
	// ErrOption means that an option is out of range, or too large for the data.
	ErrOption = argument.ErrOption
	// ErrLabels means that there is not one label for each item.
	ErrLabels = argument.ErrLabels
	// ErrDim means that matrices are of another order than the Metric.
	ErrDim = argument.ErrDim
)

// Solver is a way to minimise P.
type Solver int

const (
	// Exact converges to the optimum, and stops on a certificate of it.
	Exact Solver = iota
	// Cyclic is the paper's rule: sweeps of one update for each pair. It does not
	// reach the optimum, and may end far from it: see Report.Gap.
	Cyclic
)

// String returns "exact" or "cyclic".
func (s Solver) String() string {
	if s == Exact || s == Cyclic {
		return [...]string{Exact: "exact", Cyclic: "cyclic"}[s]
	}
	return fmt.Sprint(int(s))
}

// Options configure a fit. The zero value is the default.
type Options struct {
	// Engine runs the fit and the methods of its Metric. Nil is the default engine.
	Engine *kernels.Engine
	// Eta is η, the weight of the sum over pairs. Zeta is ζ, the margin in standard
	// deviations. Either, if zero, is chosen by cross-validation on the training
	// data; for no margin, use math.SmallestNonzeroFloat64.
	Eta, Zeta float64
	// Logged vouches that the items are logarithms. It is needed only if all are
	// positive definite, and do not come as a collection from linalg.Log or spd.Embed.
	Logged bool
	// Prior is Q₀, which must be positive definite. Nil is the identity. Unless it is a multiple of
	// that or a *linalg.LowRank, the fit forms d×d matrices.
	Prior mat.Symmetric
	// Solver is Exact by default.
	Solver Solver
	// Tol is the relative duality gap at which Exact stops. Zero means 1e-4.
	Tol float64
	// MaxEvaluations bounds the passes of Exact over the pairs. Zero means 2000.
	MaxEvaluations int
	// Sweeps is the number of passes of Cyclic over the pairs. Zero means 10.
	Sweeps int
	// MaxPairs bounds the pairs that Fit takes from labels. Beyond it, Fit draws a
	// sample, of which same-class pairs may fill half. Zero means 100,000.
	MaxPairs int
	// Seed fixes that sample, the folds, and the order of Cyclic.
	Seed uint64
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// maxEta keeps η·Σh and its derivatives far from overflow.
const maxEta = 1e12

func (o Options) withDefaults() (Options, error) {
	var fault string
	switch {
	case !(o.Eta >= 0 && o.Eta <= maxEta):
		fault = fmt.Sprintf("eta must be positive and at most %g, not %g", maxEta, o.Eta)
	case !(o.Zeta >= 0) || math.IsInf(o.Zeta, 0):
		fault = fmt.Sprintf("zeta must be finite and not negative, not %g", o.Zeta)
	case !(o.Tol >= 0 && o.Tol < 1):
		fault = fmt.Sprintf("tol is a relative gap and must be between 0 and 1, not %g", o.Tol)
	case o.Solver != Exact && o.Solver != Cyclic:
		fault = fmt.Sprintf("there is no solver %d", o.Solver)
	case o.MaxEvaluations < 0 || o.Sweeps < 0:
		fault = "the numbers of evaluations and sweeps cannot be negative"
	case o.MaxPairs < 0 || o.MaxPairs == 1:
		fault = fmt.Sprintf("the limit on pairs must be at least 2, not %d", o.MaxPairs)
	}
	if fault != "" {
		return o, fmt.Errorf("%w: %s", ErrOption, fault)
	}
	o.Tol, o.MaxEvaluations = cmp.Or(o.Tol, 1e-4), cmp.Or(o.MaxEvaluations, 2000)
	o.Sweeps, o.MaxPairs = cmp.Or(o.Sweeps, 10), cmp.Or(o.MaxPairs, 100_000)
	return o, nil
}

// Report tells how a fit went.
type Report struct {
	Eta, Zeta   float64  // as given or chosen
	Objective   float64  // P(Q)
	Gap         float64  // a proven bound on (P(Q) − the optimum)/P(Q), from 0 to 1
	Converged   bool     // whether Gap is within Options.Tol
	Evaluations int      // passes over the pairs, cross-validation aside
	Pairs       int      // pairs learned from
	Active      int      // those that Q leaves short of their target
	Warnings    []string // dropped pairs, a solver that stopped short, and the like
	History     []Step   // the state at the start and after each pass
}

// Step is the state of a fit at one time.
type Step struct {
	Seconds   float64 `json:"seconds"` // since the solver started
	Objective float64 `json:"objective"`
	Gap       float64 `json:"gap"`
}
