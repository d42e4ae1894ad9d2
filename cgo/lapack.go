//go:build openblas && !purego

package cgo

/*
#include <stddef.h>

// The trailing sizes are the lengths of Fortran's character arguments.
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
void dsyevd_(const char *jobz, const char *uplo, const int *n, double *a, const int *lda, double *w,
	double *work, const int *lwork, int *iwork, const int *liwork, int *info, size_t, size_t);

// A row-major upper triangle is a column-major lower one.

static int cholesky(int n, double *a, int lda) {
	int info;
	dpotrf_("L", &n, a, &lda, &info, 1);
	return info;
}

static int eigen(int vectors, int n, double *a, int lda, double *w, double *work, int lwork, int *iwork, int liwork) {
	int info;
	dsyevd_(vectors ? "V" : "N", "L", &n, a, &lda, w, work, &lwork, iwork, &liwork, &info, 1, 1);
	return info;
}
*/
import "C"

import (
	"math"
	"slices"
	"sync"

	"github.com/spdkit/spdkit/internal/micro"
)

func (library) Cholesky(n int, a micro.Operand) bool {
	enter()
	defer leave()
	if C.cholesky(C.int(n), (*C.double)(&a.Data[0]), C.int(a.Stride)) != 0 {
		return false
	}
	// OpenBLAS lets a NaN pivot through, and it spreads to the last one.
	return !math.IsNaN(a.Data[(n-1)*(a.Stride+1)])
}

type eigenWork struct {
	floats []C.double
	ints   []C.int
}

var eigenWorks = sync.Pool{New: func() any { return new(eigenWork) }}

func (library) Eigen(values []float64, a micro.Operand, vectors bool) bool {
	enter()
	defer leave()
	work := eigenWorks.Get().(*eigenWork)
	defer eigenWorks.Put(work)
	// The documented least sizes, plus room for the blocked algorithms.
	n := len(values)
	job, floats, ints := 0, 1+70*n+8192, 3+5*n
	if vectors {
		job, floats = 1, floats+2*n*n
	}
	work.floats = slices.Grow(work.floats[:0], floats)[:floats]
	work.ints = slices.Grow(work.ints[:0], ints)[:ints]
	return C.eigen(C.int(job), C.int(n), (*C.double)(&a.Data[0]), C.int(a.Stride), (*C.double)(&values[0]),
		&work.floats[0], C.int(floats), &work.ints[0], C.int(ints)) == 0
}
