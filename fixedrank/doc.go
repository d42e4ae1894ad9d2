// Package fixedrank fits positive semidefinite matrices of low, fixed rank, for
// regression and for distance learning on tens of thousands of variables.
//
// A d×d matrix W of rank r is held as an r×d factor F, with W = FᵀF, so time
// and memory are linear in d.
//
// [Fit] and [FitPairs] learn a [Metric] from the rows of a matrix, and a
// [Classifier] finds nearest neighbours under it. Both are immutable and safe
// for concurrent use.
//
// The online learners, [Regression], [Oja], [LMS] and [Perceptron], take one
// observation at a time and stop allocating after the first few. Each belongs
// to one goroutine at a time, even for reading. An observation that gives an
// error is not learned from, and the learner stays usable.
//
// A destination or an online observation of the wrong shape panics. Inputs are
// never modified or kept.
package fixedrank
