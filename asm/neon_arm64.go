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
	s.Block = 4
	s.LaneMax = 24 // the lanes are in Go, and the other path is not
	s.Tile = micro.AnyHeight(s.MR, tileNEON)
	s.Solve = solveNEON
	s.Dot = dotNEON
	s.SqDist = sqDistNEON
	s.MaxAbs = maxAbsNEON
	s.Scale = scaleNEON
	s.Axpy = axpyNEON
	s.Axpy2 = axpy2NEON
	s.AxpyDot = axpyDotNEON
	s.DotAxpy = dotAxpyNEON
	s.Sweep = sweepNEON
	return true
}

//go:noescape
func tileNEON(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

//go:noescape
func solveNEON(m int, t, b []float64, first, step int)

//go:noescape
func dotNEON(x, y []float64) float64

//go:noescape
func sqDistNEON(x, y []float64) float64

//go:noescape
func maxAbsNEON(x []float64) float64

//go:noescape
func scaleNEON(y []float64, alpha float64, x []float64)

//go:noescape
func axpyNEON(y []float64, alpha float64, x []float64)

//go:noescape
func axpy2NEON(y []float64, alpha float64, x []float64, beta float64, z []float64)

//go:noescape
func axpyDotNEON(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func dotAxpyNEON(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func sweepNEON(n, from int, a []float64, lda int, v, w, u, col, row []float64)
