//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

// Install overrides kernels of s with those of the named back end, and reports
// whether this build has it. The caller must know that the CPU can run it.
func Install(s *micro.Set, name string) bool {
	switch name {
	case "avx512":
		generatedAVX512(s)
		s.MR, s.NR, s.Tile, s.ReduceMax = 8, 24, tileAVX512, 144
		s.BandFrom = 1100 // The tridiagonal sweep is quick for as long as its triangle fits in the L3 cache.
	case "avx2":
		generatedAVX2(s)
		s.MR, s.NR, s.Tile, s.ReduceMax = 4, 12, tileAVX2, 128
	default:
		return false
	}
	// Deep panels spare passes over C, as long as about a hundred columns fit.
	s.MC, s.KC, s.LaneMax, s.RotateMax = 24, s.Packed/96, 64, 32
	s.Transpose, s.Skew = transposeAVX2, skewAVX2
	return true
}

//go:noescape
func tileAVX512(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

//go:noescape
func tileAVX2(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

//go:noescape
func transposeAVX2(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func skewAVX2(gaps, a []float64, n int)
