//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

// Install overrides kernels of s with those of the named back end, and reports
// whether this build has it. Every arm64 CPU can run neon.
func Install(s *micro.Set, name string) bool {
	if name != "neon" {
		return false
	}
	// A panel of KC×NR elements is 20 KB, which fits the smallest L1 caches.
	s.MR, s.NR, s.MC, s.KC = 4, 12, 24, 208
	s.LaneMax, s.Tile, s.Transpose = 48, micro.AnyHeight(s.MR, tileNEON), transposeNEON
	generatedNEON(s)
	return true
}

//go:noescape
func tileNEON(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

//go:noescape
func transposeNEON(dst []float64, ldd int, src []float64, lds, rows, cols int)
