// Code generated from asm/internal/gen. DO NOT EDIT.

//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

func generatedAVX2(s *micro.Set) {
	s.Lanes, s.Block, s.Band = 4, 4, 12
	s.Solve = solveAVX2
	s.Copy = copyAVX2
	s.Centre = centreAVX2
	s.Dot = dotAVX2
	s.SqDist = sqDistAVX2
	s.MaxAbs = maxAbsAVX2
	s.Scale = scaleAVX2
	s.Times = timesAVX2
	s.Flush = flushAVX2
	s.Combine = combineAVX2
	s.Axpy = axpyAVX2
	s.Axpy2 = axpy2AVX2
	s.AxpyDot = axpyDotAVX2
	s.DotAxpy = dotAxpyAVX2
	s.Mix = mixAVX2
	s.DotRows = dotRowsAVX2
	s.AddRows = addRowsAVX2
	s.AddOuter = addOuterAVX2
	s.Log = logAVX2
	s.Exp = expAVX2
	s.Sweep = sweepAVX2
	s.SweepProduct = sweepProductAVX2
	s.Chase = chaseAVX2
	s.Pivots = pivotsAVX2
	s.Chain = chainAVX2
	s.Climb = climbAVX2
	s.SecularSums = secularSumsAVX2
	s.SecularWeights = secularWeightsAVX2
	s.SecularVector = secularVectorAVX2
	s.LaneScale = laneScaleAVX2
	s.LaneMirror = laneMirrorAVX2
	s.LaneReduce = laneReduceAVX2
	s.LaneRestore = laneRestoreAVX2
	s.LaneTurn = laneTurnAVX2
	s.LaneReflect = laneReflectAVX2
	s.LaneQL = laneQLAVX2
	s.LaneEigen3 = laneEigen3AVX2
	s.LaneEigen2 = laneEigen2AVX2
	s.LaneCompose3 = laneCompose3AVX2
	s.LaneDot = laneDotAVX2
	s.LaneRow = laneRowAVX2
	s.LaneProduct = laneProductAVX2
	s.LaneSolve = laneSolveAVX2
	s.LaneJacobi = laneJacobiAVX2
	s.LaneCongruence = laneCongruenceAVX2
	s.LaneCholesky = laneCholeskyAVX2
	s.LaneFinish = laneFinishAVX2
	s.LaneBounds = laneBoundsAVX2
	s.LaneResolve = laneResolveAVX2
	s.LaneDerive = laneDeriveAVX2
	s.LaneLogSlopes = laneLogSlopesAVX2
	s.LaneLogSquares = laneLogSquaresAVX2
	s.LaneExtent = laneExtentAVX2
	s.LaneClenshaw = laneClenshawAVX2
}

//go:noescape
func solveAVX2(m int, t, b []float64, first, step int)

//go:noescape
func copyAVX2(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func centreAVX2(dst, src []float64, lds, rows, cols int, origin, sums, squares []float64)

//go:noescape
func dotAVX2(x, y []float64) float64

//go:noescape
func sqDistAVX2(x, y []float64) float64

//go:noescape
func maxAbsAVX2(x []float64) float64

//go:noescape
func scaleAVX2(y []float64, alpha float64, x []float64)

//go:noescape
func timesAVX2(y, x []float64)

//go:noescape
func flushAVX2(y []float64, alpha float64, x []float64)

//go:noescape
func combineAVX2(y []float64, alpha float64, x []float64, beta float64, z []float64) float64

//go:noescape
func axpyAVX2(y []float64, alpha float64, x []float64)

//go:noescape
func axpy2AVX2(y []float64, alpha float64, x []float64, beta float64, z []float64)

//go:noescape
func axpyDotAVX2(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func dotAxpyAVX2(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func mixAVX2(y, x []float64, a, b, c, d float64)

//go:noescape
func dotRowsAVX2(y, a []float64, lda int, x []float64)

//go:noescape
func addRowsAVX2(y, a []float64, lda int, x []float64)

//go:noescape
func addOuterAVX2(y, a []float64, lda int, x []float64)

//go:noescape
func logAVX2(x []float64)

//go:noescape
func expAVX2(x []float64)

//go:noescape
func sweepAVX2(n, from, to int, a []float64, lda int, v, w, u, col, row []float64)

//go:noescape
func sweepProductAVX2(n, from, to int, a []float64, lda int, u, col, row []float64)

//go:noescape
func chaseAVX2(rows int, a []float64, ld int, u []float64, tau float64)

//go:noescape
func pivotsAVX2(n int, d, e, s, w, l, g, on, beside []float64)

//go:noescape
func chainAVX2(rows int, x, l, out, by, sums []float64, step int)

//go:noescape
func climbAVX2(rows int, l, g, sum []float64)

//go:noescape
func secularSumsAVX2(d, zz []float64, origin, tau float64) (sum, slope float64)

//go:noescape
func secularWeightsAVX2(d, prod []float64, origin, tau, pole float64)

//go:noescape
func secularVectorAVX2(d, z, x []float64, origin, tau float64) float64

//go:noescape
func laneScaleAVX2(n int, a, scale, diagonal []float64)

//go:noescape
func laneMirrorAVX2(n, side int, a, factor, shift []float64)

//go:noescape
func laneReduceAVX2(n int, a, d, e, tau, work, ahead []float64)

//go:noescape
func laneRestoreAVX2(n int, z, a, tau, work, ahead []float64)

//go:noescape
func laneTurnAVX2(n int, z, a, tau, work, ahead []float64)

//go:noescape
func laneReflectAVX2(m int, z []float64, ld int, u, tau []float64)

//go:noescape
func laneQLAVX2(n int, d, e, z []float64)

//go:noescape
func laneEigen3AVX2(a, d, z []float64)

//go:noescape
func laneEigen2AVX2(a, d, z []float64)

//go:noescape
func laneCompose3AVX2(a, d, z []float64)

//go:noescape
func laneDotAVX2(sum, x, y []float64)

//go:noescape
func laneRowAVX2(n, k int, c, f, a []float64, as int, b []float64, bs int)

//go:noescape
func laneProductAVX2(n, skip int, c, a []float64, ars, acs int, b []float64, brs, bcs int)

//go:noescape
func laneSolveAVX2(n, rows, side int, x, u, inverse []float64)

//go:noescape
func laneJacobiAVX2(n int, g, live, work []float64, floor float64)

//go:noescape
func laneCongruenceAVX2(k, n, side int, c, m, a, work []float64)

//go:noescape
func laneCholeskyAVX2(n int, u, a, inverse []float64, stretch float64)

//go:noescape
func laneFinishAVX2(n int, u, a, inverse, ratio []float64)

//go:noescape
func laneBoundsAVX2(n int, d, e, r, scale, lo, work []float64)

//go:noescape
func laneResolveAVX2(n, count int, z, d, e, r, s, w, work []float64)

//go:noescape
func laneDeriveAVX2(n, count int, z, h, d, e, s, w, work []float64)

//go:noescape
func laneLogSlopesAVX2(n int, a, d []float64)

//go:noescape
func laneLogSquaresAVX2(n, count int, d, e, s, w, sum, logDet, work []float64)

//go:noescape
func laneExtentAVX2(n int, d, e, gap, lo, hi []float64)

//go:noescape
func laneClenshawAVX2(n, width, ld int, y, x, d, e, c []float64)
