package linalg

import (
	"fmt"
	"math"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/internal/testmat"
)

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestPanicInACallersFunction(t *testing.T) {
	const n = 600
	for _, d := range []int{4, 40} { // in lanes, and one at a time
		rng := testmat.Rand(5)
		a := batchOf(t, n, func(int) *mat.SymDense { return testmat.Sym(testmat.Dense(rng, d, d)) })
		dst := batchOf(t, n, func(int) *mat.SymDense { return identity(d, 0) })
		w := workspace(t, backends()[0], 3)
		var told atomic.Int64
		progress := func(done, _ int) { told.Store(int64(done)) }
		for name, call := range map[string]func(){
			"Scalar": func() {
				w.ApplyBatch(t.Context(), dst, Scalar(func(float64) float64 { panic("Scalar") }), a)
			},
			"Progress": func() {
				w.Progress = func(int, int) { panic("Progress") }
				defer func() { w.Progress = progress }()
				w.ApplyBatch(t.Context(), dst, Exp, a)
			},
			"Each": func() {
				reached := make(chan struct{})
				w.Each(t.Context(), n, func(w *Workspace, _ int) error {
					if w.Kernels().Index() == 2 {
						close(reached)
						panic("Each")
					}
					<-reached
					return nil
				})
			},
		} {
			w.Progress = progress
			if got := recovered(call); got != name {
				t.Fatalf("order %d: recovered %v, want %s", d, got, name)
			}
			w.Progress = nil
			must(t, w.Each(t.Context(), n, func(member *Workspace, _ int) error {
				if member.mark() != (single.Mark{}) {
					return fmt.Errorf("%s: scratch memory is still lent: %v", name, member.mark())
				}
				return nil
			}))
			w.Progress = progress
			told.Store(0)
			must(t, w.ApplyBatch(t.Context(), dst, Scalar(func(x float64) float64 { return 2 * x }), a))
			for i, x := range a.Data() {
				if !(math.Abs(dst.Data()[i]-2*x) <= 1e-11) {
					t.Fatalf("after %s: entry %d is %v, want %v", name, i, dst.Data()[i], 2*x)
				}
			}
			if told.Load() != n {
				t.Errorf("after %s: progress ended at %d", name, told.Load())
			}
		}
	}
}
