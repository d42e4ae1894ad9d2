package kernels

import "github.com/spdkit/spdkit/internal/micro"

// portable returns the kernels in plain Go. Every back end starts from these,
// and each assembly routine is the twin of one of them.
func portable(name string) *micro.Set {
	return &micro.Set{
		Name: name,
		MR:   goMR, NR: goNR, MC: 32, KC: 256, Packed: packedElements(),
		Block: 1, Band: goBand, Lanes: 1, LaneMax: 40,

		Tile: micro.AnyHeight(goMR, tileGo), Solve: solveGo, Copy: copyGo, Transpose: transposeGo, Centre: centreGo,

		Dot: dotGo, SqDist: sqDistGo, MaxAbs: maxAbsGo, Scale: scaleGo, Flush: flushGo,
		Axpy: axpyGo, Axpy2: axpy2Go, AxpyDot: axpyDotGo, DotAxpy: dotAxpyGo,
		Mix: mixGo, Log: logGo, Exp: expGo,
		DotRows: dotRowsGo, AddRows: addRowsGo, AddOuter: addOuterGo,

		Sweep: sweepGo, SweepProduct: sweepProductGo, Chase: chaseGo,
		SecularSums: secularSumsGo, SecularWeights: secularWeightsGo, SecularVector: secularVectorGo,
		Pivots: pivotsGo, Chain: chainGo, Climb: climbGo,

		LaneScale: laneScaleGo, LaneMirror: laneMirrorGo, LaneReduce: laneReduceGo, LaneRestore: laneRestoreGo,
		LaneReflect: laneReflectGo, LaneQL: laneQLGo, LaneEigen3: laneEigen3Go,
		LaneRow: laneRowGo, LaneCongruence: laneCongruenceGo, LaneCholesky: laneCholeskyGo,
		LaneBounds: laneBoundsGo, LanePoles: lanePolesGo, LaneResolve: laneResolveGo, LaneLogSquares: laneLogSquaresGo,
	}
}
