// Code generated from asm/internal/gen. DO NOT EDIT.

//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

func generatedAVX512(s *micro.Set) {
	s.Lanes, s.Block, s.Band = 8, 8, 16
	s.Solve = solveAVX512
	s.Copy = copyAVX512
	s.Centre = centreAVX512
	s.Dot = dotAVX512
	s.SqDist = sqDistAVX512
	s.MaxAbs = maxAbsAVX512
	s.Scale = scaleAVX512
	s.Times = timesAVX512
	s.Flush = flushAVX512
	s.Combine = combineAVX512
	s.Axpy = axpyAVX512
	s.Axpy2 = axpy2AVX512
	s.AxpyDot = axpyDotAVX512
	s.DotAxpy = dotAxpyAVX512
	s.Mix = mixAVX512
	s.DotRows = dotRowsAVX512
	s.AddRows = addRowsAVX512
	s.AddOuter = addOuterAVX512
	s.Log = logAVX512
	s.Exp = expAVX512
	s.Sweep = sweepAVX512
	s.SweepProduct = sweepProductAVX512
	s.Chase = chaseAVX512
	s.Pivots = pivotsAVX512
	s.Chain = chainAVX512
	s.Climb = climbAVX512
	s.SecularSums = secularSumsAVX512
	s.SecularWeights = secularWeightsAVX512
	s.SecularVector = secularVectorAVX512
	s.LaneScale = laneScaleAVX512
	s.LaneMirror = laneMirrorAVX512
	s.LaneReduce = laneReduceAVX512
	s.LaneRestore = laneRestoreAVX512
	s.LaneTurn = laneTurnAVX512
	s.LaneReflect = laneReflectAVX512
	s.LaneQL = laneQLAVX512
	s.LaneEigen3 = laneEigen3AVX512
	s.LaneEigen2 = laneEigen2AVX512
	s.LaneCompose3 = laneCompose3AVX512
	s.LaneDot = laneDotAVX512
	s.LaneRow = laneRowAVX512
	s.LaneProduct = laneProductAVX512
	s.LaneSolve = laneSolveAVX512
	s.LaneJacobi = laneJacobiAVX512
	s.LaneCongruence = laneCongruenceAVX512
	s.LaneCholesky = laneCholeskyAVX512
	s.LaneFinish = laneFinishAVX512
	s.LaneBounds = laneBoundsAVX512
	s.LaneResolve = laneResolveAVX512
	s.LaneDerive = laneDeriveAVX512
	s.LaneLogSlopes = laneLogSlopesAVX512
	s.LaneLogSquares = laneLogSquaresAVX512
	s.LaneExtent = laneExtentAVX512
	s.LaneClenshaw = laneClenshawAVX512
}

//go:noescape
func solveAVX512(m int, t, b []float64, first, step int)

//go:noescape
func copyAVX512(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func centreAVX512(dst, src []float64, lds, rows, cols int, origin, sums, squares []float64)

//go:noescape
func dotAVX512(x, y []float64) float64

//go:noescape
func sqDistAVX512(x, y []float64) float64

//go:noescape
func maxAbsAVX512(x []float64) float64

//go:noescape
func scaleAVX512(y []float64, alpha float64, x []float64)

//go:noescape
func timesAVX512(y, x []float64)

//go:noescape
func flushAVX512(y []float64, alpha float64, x []float64)

//go:noescape
func combineAVX512(y []float64, alpha float64, x []float64, beta float64, z []float64) float64

//go:noescape
func axpyAVX512(y []float64, alpha float64, x []float64)

//go:noescape
func axpy2AVX512(y []float64, alpha float64, x []float64, beta float64, z []float64)

//go:noescape
func axpyDotAVX512(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func dotAxpyAVX512(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func mixAVX512(y, x []float64, a, b, c, d float64)

//go:noescape
func dotRowsAVX512(y, a []float64, lda int, x []float64)

//go:noescape
func addRowsAVX512(y, a []float64, lda int, x []float64)

//go:noescape
func addOuterAVX512(y, a []float64, lda int, x []float64)

//go:noescape
func logAVX512(x []float64)

//go:noescape
func expAVX512(x []float64)

//go:noescape
func sweepAVX512(n, from, to int, a []float64, lda int, v, w, u, col, row []float64)

//go:noescape
func sweepProductAVX512(n, from, to int, a []float64, lda int, u, col, row []float64)

//go:noescape
func chaseAVX512(rows int, a []float64, ld int, u []float64, tau float64)

//go:noescape
func pivotsAVX512(n int, d, e, s, w, l, g, on, beside []float64)

//go:noescape
func chainAVX512(rows int, x, l, out, by, sums []float64, step int)

//go:noescape
func climbAVX512(rows int, l, g, sum []float64)

//go:noescape
func secularSumsAVX512(d, zz []float64, origin, tau float64) (sum, slope float64)

//go:noescape
func secularWeightsAVX512(d, prod []float64, origin, tau, pole float64)

//go:noescape
func secularVectorAVX512(d, z, x []float64, origin, tau float64) float64

//go:noescape
func laneScaleAVX512(n int, a, scale, diagonal []float64)

//go:noescape
func laneMirrorAVX512(n, side int, a, factor, shift []float64)

//go:noescape
func laneReduceAVX512(n int, a, d, e, tau, work, ahead []float64)

//go:noescape
func laneRestoreAVX512(n int, z, a, tau, work, ahead []float64)

//go:noescape
func laneTurnAVX512(n int, z, a, tau, work, ahead []float64)

//go:noescape
func laneReflectAVX512(m int, z []float64, ld int, u, tau []float64)

//go:noescape
func laneQLAVX512(n int, d, e, z []float64)

//go:noescape
func laneEigen3AVX512(a, d, z []float64)

//go:noescape
func laneEigen2AVX512(a, d, z []float64)

//go:noescape
func laneCompose3AVX512(a, d, z []float64)

//go:noescape
func laneDotAVX512(sum, x, y []float64)

//go:noescape
func laneRowAVX512(n, k int, c, f, a []float64, as int, b []float64, bs int)

//go:noescape
func laneProductAVX512(n, skip int, c, a []float64, ars, acs int, b []float64, brs, bcs int)

//go:noescape
func laneSolveAVX512(n, rows, side int, x, u, inverse []float64)

//go:noescape
func laneJacobiAVX512(n int, g, live, work []float64, floor float64)

//go:noescape
func laneCongruenceAVX512(k, n, side int, c, m, a, work []float64)

//go:noescape
func laneCholeskyAVX512(n int, u, a, inverse []float64, stretch float64)

//go:noescape
func laneFinishAVX512(n int, u, a, inverse, ratio []float64)

//go:noescape
func laneBoundsAVX512(n int, d, e, r, scale, lo, work []float64)

//go:noescape
func laneResolveAVX512(n, count int, z, d, e, r, s, w, work []float64)

//go:noescape
func laneDeriveAVX512(n, count int, z, h, d, e, s, w, work []float64)

//go:noescape
func laneLogSlopesAVX512(n int, a, d []float64)

//go:noescape
func laneLogSquaresAVX512(n, count int, d, e, s, w, sum, logDet, work []float64)

//go:noescape
func laneExtentAVX512(n int, d, e, gap, lo, hi []float64)

//go:noescape
func laneClenshawAVX512(n, width, ld int, y, x, d, e, c []float64)
