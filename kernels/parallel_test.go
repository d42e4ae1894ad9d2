package kernels

import (
	"runtime"
	"sync/atomic"
	"testing"
)

type taskFunc func(w *Workspace, i int)

func (f taskFunc) Run(w *Workspace, i int) { f(w, i) }

// onWorker returns a task whose first piece on the given worker calls end. The
// other workers wait for that, so they cannot take all the pieces.
func onWorker(index int, running *atomic.Int32, end func()) Task {
	reached := make(chan struct{})
	return taskFunc(func(w *Workspace, _ int) {
		running.Add(1)
		defer running.Add(-1)
		if w.Index() == index {
			close(reached)
			end()
		}
		<-reached
	})
}

func expectUsable(t *testing.T, w *Workspace) {
	t.Helper()
	c := &counting{runs: make([]atomic.Int32, 30), t: t}
	w.Parallel(len(c.runs), c)
	for i := range c.runs {
		if n := c.runs[i].Load(); n != 1 || w.Workers() != 4 {
			t.Fatalf("piece %d ran %d times, and %d workers are left", i, n, w.Workers())
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	w := workspace(t, "go", 4)
	for round := range 100 {
		var running atomic.Int32
		want := new(int)
		func() {
			defer func() {
				if got := recover(); got != want || running.Load() != 0 {
					t.Fatalf("recovered %v with %d pieces running, want %v", got, running.Load(), want)
				}
			}()
			w.Parallel(50, onWorker(round%4, &running, func() { panic(want) }))
		}()
		expectUsable(t, w)
	}
}

func TestPanicOnEveryWorker(t *testing.T) {
	w := workspace(t, "go", 4)
	for range 100 {
		func() {
			defer func() {
				if got := recover(); got != "all" {
					t.Fatalf("recovered %v", got)
				}
			}()
			w.Parallel(50, taskFunc(func(*Workspace, int) {
				runtime.Gosched()
				panic("all")
			}))
		}()
		expectUsable(t, w)
	}
}

// This is what t.Fatal does inside a piece.
func TestGoexitReachesTheCaller(t *testing.T) {
	w := workspace(t, "go", 4)
	for index := range 4 {
		exited := make(chan any)
		go func() {
			defer func() { exited <- recover() }()
			w.Parallel(50, onWorker(index, new(atomic.Int32), runtime.Goexit))
			t.Error("Parallel returned")
		}()
		if p := <-exited; p != nil {
			t.Fatal(p)
		}
		expectUsable(t, w)
	}
}

func TestParallelDoesNotAllocate(t *testing.T) {
	w := workspace(t, "go", 4)
	task := taskFunc(func(*Workspace, int) { runtime.Gosched() })
	if allocs := testing.AllocsPerRun(200, func() { w.Parallel(16, task) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}
