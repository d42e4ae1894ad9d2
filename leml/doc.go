// Package leml learns a log-Euclidean metric on symmetric positive definite
// matrices, after Huang, Wang, Shan, Li and Chen (ICML 2015).
//
// It works on the logarithms T of the matrices, as spd.Embed or
// [linalg.Workspace.ApplyAll] give them, dense or in the low-rank form. The learned
// squared distance is
//
//	D(i, j) = tr(Q·(Tᵢ − Tⱼ)²),
//
// and Q is the positive definite matrix that minimises the convex
//
//	P(Q) = tr(Q·Q₀⁻¹) − logdet(Q·Q₀⁻¹) − d + η·Σ h(D/ξ)
//
// over a list of pairs. With ρ and τ the mean and deviation of their distances under
// Q₀, a same-class pair wants D ≤ ξ = ρ − ζ·τ and any other D ≥ ξ = ρ + ζ·τ.
// h(r) is 0 where the pair has what it wants, and r − log r − 1 elsewhere.
//
// Logarithms in the low-rank form are multiples of I outside the span of their bases, and so is Q. A fit
// works in that span where it is smaller, so that its cost follows the data and not their order.
//
// A destination or prior of the wrong shape panics, and bad data is an error. Inputs
// are never modified.
package leml
