//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

func installAVX512(s *micro.Set) {
	// Deep panels spare passes over C, as long as about a hundred columns fit.
	s.MR, s.NR, s.MC, s.KC = 8, 24, 24, s.Packed/96
	s.Block, s.Lanes, s.LaneMax = 8, 8, 64
	s.Transpose = transposeAVX2
	s.Tile = tileAVX512
	s.Solve = solveAVX512
	s.Copy = copyAVX512
	s.Dot = dotAVX512
	s.SqDist = sqDistAVX512
	s.MaxAbs = maxAbsAVX512
	s.Scale = scaleAVX512
	s.Axpy = axpyAVX512
	s.Axpy2 = axpy2AVX512
	s.AxpyDot = axpyDotAVX512
	s.DotAxpy = dotAxpyAVX512
	s.Log = logAVX512
	s.Exp = expAVX512
	s.Sweep = sweepAVX512
	s.SecularSums = secularSumsAVX512
	s.SecularWeights = secularWeightsAVX512
	s.SecularVector = secularVectorAVX512
	s.LaneScale = laneScaleAVX512
	s.LaneReflector = laneReflectorAVX512
	s.LaneSimilar = laneSimilarAVX512
	s.LaneReflect = laneReflectAVX512
	s.LaneQL = laneQLAVX512
	s.LaneRotate = laneRotateAVX512
	s.LaneRow = laneRowAVX512
}

//go:noescape
func tileAVX512(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

//go:noescape
func solveAVX512(m int, t, b []float64, first, step int)

//go:noescape
func copyAVX512(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func dotAVX512(x, y []float64) float64

//go:noescape
func sqDistAVX512(x, y []float64) float64

//go:noescape
func maxAbsAVX512(x []float64) float64

//go:noescape
func scaleAVX512(y []float64, alpha float64, x []float64)

//go:noescape
func axpyAVX512(y []float64, alpha float64, x []float64)

//go:noescape
func axpy2AVX512(y []float64, alpha float64, x []float64, beta float64, z []float64)

//go:noescape
func axpyDotAVX512(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func dotAxpyAVX512(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func logAVX512(x []float64)

//go:noescape
func expAVX512(x []float64)

//go:noescape
func sweepAVX512(n, from int, a []float64, lda int, v, w, u, col, row []float64)

//go:noescape
func secularSumsAVX512(d, zz []float64, origin, tau float64) (sum, slope float64)

//go:noescape
func secularWeightsAVX512(d, prod []float64, origin, tau, pole float64)

//go:noescape
func secularVectorAVX512(d, z, x []float64, origin, tau float64) float64

//go:noescape
func laneScaleAVX512(n int, a, scale []float64)

//go:noescape
func laneReflectorAVX512(m int, x, beta, tau []float64)

//go:noescape
func laneSimilarAVX512(m int, a []float64, ld int, u, tau, work []float64)

//go:noescape
func laneReflectAVX512(m int, z []float64, ld int, u, tau []float64)

//go:noescape
func laneQLAVX512(n int, d, e, z []float64)

//go:noescape
func laneRotateAVX512(a, z []float64, p, q, rp, rq int) bool

//go:noescape
func laneRowAVX512(n, k int, c, f, a []float64, as int, b []float64, bs int)
