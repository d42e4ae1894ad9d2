//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

func installAVX2(s *micro.Set) {
	s.MR, s.NR, s.MC, s.KC = 4, 12, 24, s.Packed/96
	s.Block, s.Lanes, s.LaneMax = 4, 4, 64
	s.Transpose = transposeAVX2
	s.Tile = tileAVX2
	s.Solve = solveAVX2
	s.Copy = copyAVX2
	s.Dot = dotAVX2
	s.SqDist = sqDistAVX2
	s.MaxAbs = maxAbsAVX2
	s.Scale = scaleAVX2
	s.Axpy = axpyAVX2
	s.Axpy2 = axpy2AVX2
	s.AxpyDot = axpyDotAVX2
	s.DotAxpy = dotAxpyAVX2
	s.Log = logAVX2
	s.Exp = expAVX2
	s.Sweep = sweepAVX2
	s.SecularSums = secularSumsAVX2
	s.SecularWeights = secularWeightsAVX2
	s.SecularVector = secularVectorAVX2
	s.LaneScale = laneScaleAVX2
	s.LaneReflector = laneReflectorAVX2
	s.LaneSimilar = laneSimilarAVX2
	s.LaneReflect = laneReflectAVX2
	s.LaneQL = laneQLAVX2
	s.LaneRotate = laneRotateAVX2
	s.LaneRow = laneRowAVX2
}

//go:noescape
func transposeAVX2(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func tileAVX2(k int, a []float64, rsa, csa int, b, c []float64, ldc int, alpha, beta float64, m, n, diag int)

//go:noescape
func solveAVX2(m int, t, b []float64, first, step int)

//go:noescape
func copyAVX2(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func dotAVX2(x, y []float64) float64

//go:noescape
func sqDistAVX2(x, y []float64) float64

//go:noescape
func maxAbsAVX2(x []float64) float64

//go:noescape
func scaleAVX2(y []float64, alpha float64, x []float64)

//go:noescape
func axpyAVX2(y []float64, alpha float64, x []float64)

//go:noescape
func axpy2AVX2(y []float64, alpha float64, x []float64, beta float64, z []float64)

//go:noescape
func axpyDotAVX2(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func dotAxpyAVX2(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func logAVX2(x []float64)

//go:noescape
func expAVX2(x []float64)

//go:noescape
func sweepAVX2(n, from int, a []float64, lda int, v, w, u, col, row []float64)

//go:noescape
func secularSumsAVX2(d, zz []float64, origin, tau float64) (sum, slope float64)

//go:noescape
func secularWeightsAVX2(d, prod []float64, origin, tau, pole float64)

//go:noescape
func secularVectorAVX2(d, z, x []float64, origin, tau float64) float64

//go:noescape
func laneScaleAVX2(n int, a, scale []float64)

//go:noescape
func laneReflectorAVX2(m int, x, beta, tau []float64)

//go:noescape
func laneSimilarAVX2(m int, a []float64, ld int, u, tau, work []float64)

//go:noescape
func laneReflectAVX2(m int, z []float64, ld int, u, tau []float64)

//go:noescape
func laneQLAVX2(n int, d, e, z []float64)

//go:noescape
func laneRotateAVX2(a, z []float64, p, q, rp, rq int) bool

//go:noescape
func laneRowAVX2(n, k int, c, f, a []float64, as int, b []float64, bs int)
