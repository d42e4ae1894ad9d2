// Package classify learns to label symmetric positive definite matrices, and
// clusters them.
//
//	FitKNN        a vote among the nearest training matrices, under any metric
//	FitMDM        the nearest class mean: robust with few, noisy matrices
//	FitTangentLR  logistic regression on tangent vectors: the usual choice for EEG
//	FitCDLLDA     discriminant analysis on the logarithms: for image sets
//	FitCDLPLS     partial least squares on the logarithms: for image sets
//	FitKMeans     k-means, without labels
//	FitPotato     rejection of artefacts, without labels
//
// Each takes a [linalg.Collection] in either form, and so does what it returns.
// Labels are any ints, one for each
// matrix, of two classes or more. Inputs are never modified, and may be reused
// once a call returns.
//
// A matrix that is not finite or not positive definite gives a
// [*linalg.MatrixError] with its index. Package model saves and loads classifiers.
//
// FitLogistic, FitLDA and FitSVM take vectors instead, such as those of a tangent space.
package classify
