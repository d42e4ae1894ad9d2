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
// have the right shape. Wrong shapes panic. Bad data gives a [*MatrixError] that
// wraps one of the package's Err values, and leaves that matrix's destination as
// it was. Inputs are never modified, unless they are also the destination.
//
// An n×n matrix is positive definite if λ_min > n·ε·λ_max, with ε = 2⁻⁵². Every
// threshold is relative, so results commute with scaling.
package linalg
