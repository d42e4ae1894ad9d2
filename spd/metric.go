package spd

import (
	"context"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Metric is a way to measure how far apart two SPD matrices are. Below, λ runs
// over the eigenvalues of B⁻¹·A, and ‖·‖ is the Frobenius norm. Wasserstein takes
// singular matrices too, and Euclid any symmetric ones.
type Metric int

const (
	// Riemann is the affine-invariant distance √Σ log² λ.
	Riemann Metric = iota
	// LogEuclid is ‖log A − log B‖.
	LogEuclid
	// Stein is √(logdet((A+B)/2) − ½·logdet(A·B)), the root of the Stein divergence.
	Stein
	// Wasserstein is the Bures distance √(tr A + tr B − 2·tr (B^½·A·B^½)^½).
	Wasserstein
	// LogChol is the Euclidean distance between the Cholesky factors, with their
	// diagonals replaced by logarithms.
	LogChol
	// Thompson is max |log λ|.
	Thompson
	// KL is ½·Σ (λ − 1 − log λ), the Kullback-Leibler divergence of N(0, A) from
	// N(0, B). No root is taken, and it is not symmetric.
	KL
	// Jeffreys is KL(A, B) + KL(B, A).
	Jeffreys
	// Euclid is ‖A − B‖.
	Euclid
	// Harmonic is ‖A⁻¹ − B⁻¹‖, whose mean is the harmonic mean.
	Harmonic
)

var geometries = []*geometry{
	Riemann: &riemann, LogEuclid: &logEuclid, Stein: &stein, Wasserstein: &wasserstein, LogChol: &logChol,
	Thompson: &thompson, KL: &kl, Jeffreys: &jeffreys, Euclid: &euclid, Harmonic: &harmonic,
}

var metrics = enum{"metric", namesWith(func(*geometry) bool { return true })}

// geometry is what a metric can do. Each has a file of its own, and an operation that it
// lacks is nil. A raw value is the square of a distance, or a divergence itself.
type geometry struct {
	name       string
	domain     single.Domain
	divergence bool
	reduces    bool // as in lanes.Args, for its operations on pairs

	flat   *flatMap // if it is the Frobenius distance between images of the matrices
	ratios *ratios  // if it is a function of the eigenvalues of B⁻¹·A

	// These operations have the inputs A and B, and are given the geometry in With.
	pair     *lanes.Op // the distance
	geodesic *lanes.Op // the point at the position in a third input
	gradient *lanes.Op // that of the squared distance, with respect to A

	// prepare checks a collection, and returns it in the form that a table takes, with a number for each
	// matrix. table finds all the raw values by a quick formula, or NaN where that would lose digits.
	// Those pairs go to prepared, which is pair for matrices in that form.
	prepare  func(ctx context.Context, w *linalg.Workspace, g *geometry, c linalg.Collection) (linalg.Collection, []float64, error)
	table    func(o *operands, ctx context.Context, w *linalg.Workspace, dst *mat.Dense) error
	prepared *lanes.Op

	bound *bound // for an Index

	mean, median meanFunc
	ofParts      partsFunc                      // the mean of matrices in parts, unless it is the mean of the parts' means
	listed       func(g *lanes.Group, l *slots) // stores a mean in each lane
	tangent      *tangentMaps
}

type meanFunc func(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error

func (m Metric) geometry() (*geometry, error) {
	if err := metrics.check(int(m)); err != nil {
		return nil, err
	}
	return geometries[m], nil
}

// geometryWith is geometry for an operation that not every metric has.
func (m Metric) geometryWith(operation string, has func(*geometry) bool) (*geometry, error) {
	g, err := m.geometry()
	if err == nil && !has(g) {
		return nil, badOption("%v has no %s; choose from %s", m, operation, strings.Join(namesWith(has), ", "))
	}
	return g, err
}

func namesWith(has func(*geometry) bool) (names []string) {
	for _, g := range geometries {
		if has(g) {
			names = append(names, g.name)
		}
	}
	return names
}

// ParseMetric returns the metric of the given name, which is that of its constant
// in any case. The error lists the names.
func ParseMetric(name string) (Metric, error) {
	i, err := metrics.parse(name)
	return Metric(i), err
}

// String returns the name of m's constant in lower case.
func (m Metric) String() string { return metrics.name(int(m)) }

// Metrics lists every metric.
func Metrics() []Metric {
	all := make([]Metric, len(geometries))
	for i := range all {
		all[i] = Metric(i)
	}
	return all
}

// HasMean reports whether [Mean] takes m.
func (m Metric) HasMean() bool {
	g, err := m.geometry()
	return err == nil && g.mean != nil
}

// HasTangentSpace reports whether [NewTangentSpace] takes m.
func (m Metric) HasTangentSpace() bool {
	g, err := m.geometry()
	return err == nil && g.tangent != nil
}

// Check returns the error that lists the matrices of x on which m is not defined. e may be nil.
func (m Metric) Check(ctx context.Context, x linalg.Collection, e *kernels.Engine) error {
	g, err := m.geometry()
	if err != nil {
		return err
	}
	return linalg.With(e, func(w *linalg.Workspace) error { return validate(ctx, w, g, x) })
}
