// Package cgo is the openblas back end: whole operations in OpenBLAS and its
// LAPACK. It is for package kernels; other programs have no use for it.
//
// It is compiled only with the build tag openblas, which needs a C compiler and
// the library (libopenblas-dev on Debian). Using it sets OpenBLAS to one thread
// for the whole process, because spdkit spreads work over threads itself.
package cgo
