package spd

// Metric is a way to measure how far apart two SPD matrices are. Below, λ runs
// over the eigenvalues of B⁻¹·A, and ‖·‖ is the Frobenius norm. Euclid and
// Wasserstein take singular matrices too.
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

var metrics = enum{"metric", []string{
	"riemann", "logeuclid", "stein", "wasserstein", "logchol", "thompson", "kl", "jeffreys", "euclid", "harmonic",
}}

// ParseMetric returns the metric of the given name, which is that of its constant
// in any case. The error lists the names.
func ParseMetric(name string) (Metric, error) {
	i, err := metrics.parse(name)
	return Metric(i), err
}

// String returns the name of m's constant in lower case.
func (m Metric) String() string { return metrics.name(int(m)) }

// takesSingular reports whether m is defined on semidefinite matrices.
func (m Metric) takesSingular() bool { return m == Euclid || m == Wasserstein }
