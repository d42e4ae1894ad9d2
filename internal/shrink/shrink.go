// Package shrink holds the rules for how far to shrink a covariance toward a multiple of the identity.
// Each takes n samples of d features, and the squared norm of their scatter matrix over its squared trace.
package shrink

// LedoitWolf is the rule of Ledoit and Wolf. kurtosis is Σ (‖xᵢ − mean‖²/trace)².
func LedoitWolf(n, d int, norm, kurtosis float64) float64 {
	return share(max(0, kurtosis-norm/float64(n)), d, norm)
}

// OAS is the rule of oracle approximating shrinkage.
func OAS(n, d int, norm float64) float64 { return share((norm+1)/float64(n+1), d, norm) }

// share returns how much of the squared distance from the target is noise.
func share(noise float64, d int, norm float64) float64 {
	if spread := norm - 1/float64(d); spread > noise {
		return noise / spread
	}
	return 1
}
