// Package linalg decomposes symmetric matrices and computes functions of them,
// one at a time or in batches over all cores.
//
// A single matrix is a gonum [mat.Symmetric]. Many travel as a [Batch], or as
// [LowRanks] when each is a multiple of the identity plus a term of low rank.
// Computations read the upper triangle and write both.
//
// The functions of the package run on the default engine and are safe for
// concurrent use. The methods of a [Workspace] do the same and more on an engine
// of your choice, and stop allocating once they have seen their largest input.
//
// The destination comes first. An empty gonum matrix is resized; any other must
// have the right shape. Wrong shapes panic, and so does a destination that overlaps
// a source without being it. Inputs are never modified, unless they are also the
// destination. Bad data gives a [*MatrixError] that wraps one of the package's Err
// values. For a single matrix it leaves the destination as it was. For a batch it
// lists every matrix that failed; their results are NaN, and the others are done.
//
// Definiteness is judged on the matrix scaled to a unit diagonal, so the units of
// its rows do not matter. With ε = 2⁻⁵², that n×n matrix is positive definite if
// λ_min > n·ε·λ_max. It is semidefinite if λ_min ≥ −16·n·ε·λ_max, scaled or as it
// stands. A batch that came from a coarser [Precision] has wider thresholds.
package linalg
