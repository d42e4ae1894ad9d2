// Code generated from asm/internal/gen. DO NOT EDIT.

//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

func generatedNEON(s *micro.Set) {
	s.Lanes, s.Block, s.Band = 2, 4, 12
	s.Solve = solveNEON
	s.Copy = copyNEON
	s.Centre = centreNEON
	s.Dot = dotNEON
	s.SqDist = sqDistNEON
	s.MaxAbs = maxAbsNEON
	s.Scale = scaleNEON
	s.Times = timesNEON
	s.Flush = flushNEON
	s.Combine = combineNEON
	s.Axpy = axpyNEON
	s.Axpy2 = axpy2NEON
	s.AxpyDot = axpyDotNEON
	s.DotAxpy = dotAxpyNEON
	s.Mix = mixNEON
	s.DotRows = dotRowsNEON
	s.AddRows = addRowsNEON
	s.AddOuter = addOuterNEON
	s.Log = logNEON
	s.Exp = expNEON
	s.Sweep = sweepNEON
	s.SweepProduct = sweepProductNEON
	s.Chase = chaseNEON
	s.Pivots = pivotsNEON
	s.Chain = chainNEON
	s.Climb = climbNEON
	s.SecularSums = secularSumsNEON
	s.SecularWeights = secularWeightsNEON
	s.SecularVector = secularVectorNEON
	s.LaneScale = laneScaleNEON
	s.LaneMirror = laneMirrorNEON
	s.LaneReduce = laneReduceNEON
	s.LaneRestore = laneRestoreNEON
	s.LaneTurn = laneTurnNEON
	s.LaneReflect = laneReflectNEON
	s.LaneQL = laneQLNEON
	s.LaneEigen3 = laneEigen3NEON
	s.LaneEigen2 = laneEigen2NEON
	s.LaneCompose3 = laneCompose3NEON
	s.LaneDot = laneDotNEON
	s.LaneRow = laneRowNEON
	s.LaneProduct = laneProductNEON
	s.LaneSolve = laneSolveNEON
	s.LaneJacobi = laneJacobiNEON
	s.LaneCongruence = laneCongruenceNEON
	s.LaneCholesky = laneCholeskyNEON
	s.LaneFinish = laneFinishNEON
	s.LaneBounds = laneBoundsNEON
	s.LaneResolve = laneResolveNEON
	s.LaneDerive = laneDeriveNEON
	s.LaneLogSlopes = laneLogSlopesNEON
	s.LaneLogSquares = laneLogSquaresNEON
	s.LaneExtent = laneExtentNEON
	s.LaneClenshaw = laneClenshawNEON
}

//go:noescape
func solveNEON(m int, t, b []float64, first, step int)

//go:noescape
func copyNEON(dst []float64, ldd int, src []float64, lds, rows, cols int)

//go:noescape
func centreNEON(dst, src []float64, lds, rows, cols int, origin, sums, squares []float64)

//go:noescape
func dotNEON(x, y []float64) float64

//go:noescape
func sqDistNEON(x, y []float64) float64

//go:noescape
func maxAbsNEON(x []float64) float64

//go:noescape
func scaleNEON(y []float64, alpha float64, x []float64)

//go:noescape
func timesNEON(y, x []float64)

//go:noescape
func flushNEON(y []float64, alpha float64, x []float64)

//go:noescape
func combineNEON(y []float64, alpha float64, x []float64, beta float64, z []float64) float64

//go:noescape
func axpyNEON(y []float64, alpha float64, x []float64)

//go:noescape
func axpy2NEON(y []float64, alpha float64, x []float64, beta float64, z []float64)

//go:noescape
func axpyDotNEON(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func dotAxpyNEON(y []float64, alpha float64, x, z []float64) float64

//go:noescape
func mixNEON(y, x []float64, a, b, c, d float64)

//go:noescape
func dotRowsNEON(y, a []float64, lda int, x []float64)

//go:noescape
func addRowsNEON(y, a []float64, lda int, x []float64)

//go:noescape
func addOuterNEON(y, a []float64, lda int, x []float64)

//go:noescape
func logNEON(x []float64)

//go:noescape
func expNEON(x []float64)

//go:noescape
func sweepNEON(n, from, to int, a []float64, lda int, v, w, u, col, row []float64)

//go:noescape
func sweepProductNEON(n, from, to int, a []float64, lda int, u, col, row []float64)

//go:noescape
func chaseNEON(rows int, a []float64, ld int, u []float64, tau float64)

//go:noescape
func pivotsNEON(n int, d, e, s, w, l, g, on, beside []float64)

//go:noescape
func chainNEON(rows int, x, l, out, by, sums []float64, step int)

//go:noescape
func climbNEON(rows int, l, g, sum []float64)

//go:noescape
func secularSumsNEON(d, zz []float64, origin, tau float64) (sum, slope float64)

//go:noescape
func secularWeightsNEON(d, prod []float64, origin, tau, pole float64)

//go:noescape
func secularVectorNEON(d, z, x []float64, origin, tau float64) float64

//go:noescape
func laneScaleNEON(n int, a, scale, diagonal []float64)

//go:noescape
func laneMirrorNEON(n, side int, a, factor, shift []float64)

//go:noescape
func laneReduceNEON(n int, a, d, e, tau, work, ahead []float64)

//go:noescape
func laneRestoreNEON(n int, z, a, tau, work, ahead []float64)

//go:noescape
func laneTurnNEON(n int, z, a, tau, work, ahead []float64)

//go:noescape
func laneReflectNEON(m int, z []float64, ld int, u, tau []float64)

//go:noescape
func laneQLNEON(n int, d, e, z []float64)

//go:noescape
func laneEigen3NEON(a, d, z []float64)

//go:noescape
func laneEigen2NEON(a, d, z []float64)

//go:noescape
func laneCompose3NEON(a, d, z []float64)

//go:noescape
func laneDotNEON(sum, x, y []float64)

//go:noescape
func laneRowNEON(n, k int, c, f, a []float64, as int, b []float64, bs int)

//go:noescape
func laneProductNEON(n, skip int, c, a []float64, ars, acs int, b []float64, brs, bcs int)

//go:noescape
func laneSolveNEON(n, rows, side int, x, u, inverse []float64)

//go:noescape
func laneJacobiNEON(n int, g, live, work []float64, floor float64)

//go:noescape
func laneCongruenceNEON(k, n, side int, c, m, a, work []float64)

//go:noescape
func laneCholeskyNEON(n int, u, a, inverse []float64, stretch float64)

//go:noescape
func laneFinishNEON(n int, u, a, inverse, ratio []float64)

//go:noescape
func laneBoundsNEON(n int, d, e, r, scale, lo, work []float64)

//go:noescape
func laneResolveNEON(n, count int, z, d, e, r, s, w, work []float64)

//go:noescape
func laneDeriveNEON(n, count int, z, h, d, e, s, w, work []float64)

//go:noescape
func laneLogSlopesNEON(n int, a, d []float64)

//go:noescape
func laneLogSquaresNEON(n, count int, d, e, s, w, sum, logDet, work []float64)

//go:noescape
func laneExtentNEON(n int, d, e, gap, lo, hi []float64)

//go:noescape
func laneClenshawNEON(n, width, ld int, y, x, d, e, c []float64)
