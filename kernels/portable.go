package kernels

import "github.com/spdkit/spdkit/internal/micro"

// portable returns the kernels in plain Go. Every back end starts from these,
// and each assembly routine is the twin of one of them.
func portable(name string) *micro.Set {
	return &micro.Set{
		Name: name,
		MR:   goMR, NR: goNR, MC: 32, KC: 256, Packed: packedElements(),
		Block: 1, Lanes: 1, LaneMax: 40,

		Tile: micro.AnyHeight(goMR, tileGo), Solve: solveGo, Copy: copyGo, Transpose: transposeGo,

		Dot: dotGo, SqDist: sqDistGo, MaxAbs: maxAbsGo, Scale: scaleGo,
		Axpy: axpyGo, Axpy2: axpy2Go, AxpyDot: axpyDotGo, DotAxpy: dotAxpyGo,
		Log: logGo, Exp: expGo,

		Sweep: sweepGo, SecularSums: secularSumsGo,
		SecularWeights: secularWeightsGo, SecularVector: secularVectorGo,

		LaneScale: laneScaleGo, LaneReflector: laneReflectorGo, LaneSimilar: laneSimilarGo,
		LaneReflect: laneReflectGo, LaneQL: laneQLGo, LaneRotate: laneRotateGo, LaneRow: laneRowGo,
	}
}
