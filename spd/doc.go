// Package spd is the geometry of symmetric positive definite (SPD) matrices:
// covariances from samples, distances, means, geodesics and tangent spaces.
//
// Many matrices travel as a [linalg.Collection], which [Embed] makes from sets of
// samples and [linalg.BatchOf] from gonum matrices. Work is spread over all cores
// unless an Engine in the options says otherwise, and every function is safe for
// concurrent use.
//
// The conventions are pyRiemann's: distances are not squared unless asked,
// weights are normalised to sum to 1, and a tangent vector is an upper triangle
// by rows with the entries off the diagonal times √2.
//
// The destination comes first. An empty gonum matrix is resized; any other must
// have the right shape. Inputs are never modified. Wrong shapes panic, and so does a
// destination that overlaps a source without being it. Bad data gives an error from
// which errors.As takes a [*linalg.MatrixError] with the indices of the items.
//
// Package linalg says what counts as positive definite. Every tolerance is relative,
// so the unit of the data does not matter, except to the Gaussian embedding.
package spd
