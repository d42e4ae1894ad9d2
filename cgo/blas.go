//go:build openblas && !purego

package cgo

/*
#cgo LDFLAGS: -lopenblas
void openblas_set_num_threads(int);
int openblas_get_parallel(void);
*/
import "C"

import (
	"runtime"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/netlib/blas/netlib"

	"github.com/spdkit/spdkit/internal/micro"
)

// Install makes s call OpenBLAS, and reports whether this build has it.
func Install(s *micro.Set) bool {
	s.Library = library{}
	s.LaneMax = 8 // below this, crossing into C costs more than the work
	return true
}

var (
	impl      netlib.Implementation
	oneThread = sync.OnceFunc(func() { C.openblas_set_num_threads(1) })
	// An OpenMP build takes its thread count from the calling thread's own setting.
	openMP = sync.OnceValue(func() bool { return C.openblas_get_parallel() == 2 })
	// OpenBLAS has a fixed table of buffers, and aborts when callers outnumber it.
	callers = make(chan struct{}, 32)
)

func enter() {
	oneThread()
	callers <- struct{}{}
	if openMP() {
		runtime.LockOSThread()
		C.openblas_set_num_threads(1)
	}
}

func leave() {
	if openMP() {
		runtime.UnlockOSThread()
	}
	<-callers
}

type library struct{}

func transpose(a micro.Operand) blas.Transpose {
	if a.Trans {
		return blas.Trans
	}
	return blas.NoTrans
}

func (library) Mul(m, n, k int, c micro.Operand, alpha float64, a, b micro.Operand, beta float64) {
	enter()
	defer leave()
	impl.Dgemm(transpose(a), transpose(b), m, n, k, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, c.Data, c.Stride)
}

func (library) RankK(n, k int, c micro.Operand, alpha float64, a micro.Operand, beta float64) {
	enter()
	defer leave()
	impl.Dsyrk(blas.Upper, transpose(a), n, k, alpha, a.Data, a.Stride, beta, c.Data, c.Stride)
}

func (library) Rank1(c micro.Operand, alpha float64, x []float64) {
	enter()
	defer leave()
	impl.Dsyr(blas.Upper, len(x), alpha, x, 1, c.Data, c.Stride)
}

func (library) Rank2(c micro.Operand, alpha float64, x, y []float64) {
	enter()
	defer leave()
	impl.Dsyr2(blas.Upper, len(x), alpha, x, 1, y, 1, c.Data, c.Stride)
}

func (library) SymMulVec(y []float64, a micro.Operand, x []float64) {
	enter()
	defer leave()
	clear(y) // some versions multiply y by β = 0, which keeps NaN
	impl.Dsymv(blas.Upper, len(x), 1, a.Data, a.Stride, x, 1, 0, y, 1)
}

func (library) Solve(m, n int, b, t micro.Operand, lower bool) {
	enter()
	defer leave()
	uplo := blas.Upper
	if lower {
		uplo = blas.Lower
	}
	impl.Dtrsm(blas.Left, uplo, transpose(t), blas.NonUnit, m, n, 1, t.Data, t.Stride, b.Data, b.Stride)
}
