package kernels

import "github.com/spdkit/spdkit/internal/micro"

// portable returns the kernels in plain Go. Every back end starts from these,
// and each assembly routine is the twin of one of them.
func portable(name string) *micro.Set {
	return &micro.Set{
		Name: name,
		MR:   goMR, NR: goNR, MC: 32, KC: 256, Packed: packedElements(),
		Block: 1, Band: goBand, Lanes: 1,
		Limits: micro.Limits{
			LaneMax: 40, SingleMax: 16, RotateMax: 20, PolesFrom: 4, BandFrom: 700, PanelsFrom: 1000, StripFrom: 128,
			Leaf: 32, Reflectors: 24, Roots: 48,
		},

		Tile: micro.AnyHeight(goMR, tileGo), Solve: solveGo, Copy: copyGo, Transpose: transposeGo, Skew: skewGo, Centre: centreGo,

		Dot: dotGo, SqDist: sqDistGo, MaxAbs: maxAbsGo, Scale: scaleGo, Flush: flushGo, Combine: combineGo,
		Axpy: axpyGo, Axpy2: axpy2Go, AxpyDot: axpyDotGo, DotAxpy: dotAxpyGo,
		Times: timesGo, Mix: mixGo, Log: logGo, Exp: expGo,
		DotRows: dotRowsGo, AddRows: addRowsGo, AddOuter: addOuterGo,

		Sweep: sweepGo, SweepProduct: sweepProductGo, Chase: chaseGo,
		SecularSums: secularSumsGo, SecularWeights: secularWeightsGo, SecularVector: secularVectorGo,
		Pivots: pivotsGo, Chain: chainGo, Climb: climbGo,

		LaneScale: laneScaleGo, LaneMirror: laneMirrorGo, LaneReduce: laneReduceGo, LaneRestore: laneRestoreGo,
		LaneReflect: laneReflectGo, LaneQL: laneQLGo, LaneEigen2: laneEigen2Go, LaneEigen3: laneEigen3Go, LaneCompose3: laneCompose3Go,
		LaneDot: laneDotGo, LaneRow: laneRowGo, LaneCongruence: laneCongruenceGo, LaneCholesky: laneCholeskyGo,
		LaneFinish: laneFinishGo, LaneProduct: laneProductGo, LaneSolve: laneSolveGo, LaneJacobi: laneJacobiGo,
		LaneBounds: laneBoundsGo, LaneResolve: laneResolveGo, LaneLogSquares: laneLogSquaresGo,
		LaneTurn: laneTurnGo, LaneLogSlopes: laneLogSlopesGo, LaneDerive: laneDeriveGo, LaneExtent: laneExtentGo, LaneClenshaw: laneClenshawGo,
	}
}
