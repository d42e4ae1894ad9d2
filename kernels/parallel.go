package kernels

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Task is work in numbered pieces.
type Task interface {
	// Run does piece i, with a workspace that no other running piece has.
	Run(w *Workspace, i int)
}

// Parallel runs pieces 0 to n−1 of t across the workers, starting them in
// order, and returns when all are done. Calls made inside a piece use one
// thread, unless it is the only piece.
//
// If a piece panics, no more are started. Parallel waits for those that are
// running and panics with the same value on the caller's goroutine, and w stays
// usable. A call of runtime.Goexit is passed on in the same way.
func (w *Workspace) Parallel(n int, t Task) {
	helpers := min(n, w.Workers()) - 1
	if helpers <= 0 {
		for i := range n {
			t.Run(w, i)
		}
		return
	}
	tm := &w.team
	for len(tm.helpers) < helpers {
		tm.add(&Workspace{set: w.set, workers: 1, index: len(tm.helpers) + 1})
	}
	tm.task, tm.pieces = t, int64(n)
	tm.next.Store(0)
	for _, h := range tm.helpers[:helpers] {
		h.offer()
	}
	defer tm.finish(helpers)
	tm.drain(w)
}

// Workers returns how many threads a call on w may use now.
func (w *Workspace) Workers() int {
	w.ready()
	if w.team.task != nil {
		return 1
	}
	return w.workers
}

// Index tells apart the workspaces that one call of Parallel hands out. It is
// less than the engine's worker count.
func (w *Workspace) Index() int { return w.index }

// linger is how long a goroutine polls for its next piece of news before it
// sleeps or exits. Waking a thread costs about this much, and the phases of an
// eigendecomposition follow each other more closely than that.
const linger = 150 * time.Microsecond

// team is the goroutines that help one workspace.
type team struct {
	helpers []*helper
	task    Task
	pieces  int64
	next    atomic.Int64
}

// The states of a helper.
const (
	gone    = iota // it has no goroutine
	waiting        // its goroutine polls for an offer
	offered
	working
)

type helper struct {
	state atomic.Int32
	done  chan struct{}
	serve func() // made once: a go statement with arguments would allocate

	// Set before the send on done, if a piece ended the goroutine.
	ended      bool
	panicValue any // nil for runtime.Goexit
}

func (tm *team) add(w *Workspace) {
	h := &helper{done: make(chan struct{}, 1)}
	h.serve = func() {
		retired := false
		defer func() {
			if !retired {
				tm.stop()
				h.ended, h.panicValue = true, recover()
				h.state.Store(gone)
				h.done <- struct{}{}
			}
		}()
		for !retired {
			poll(func() bool { return h.state.Load() == offered })
			if h.state.CompareAndSwap(offered, working) {
				tm.drain(w)
				h.state.Store(waiting)
				h.done <- struct{}{}
			} else {
				retired = h.state.CompareAndSwap(waiting, gone)
			}
		}
	}
	tm.helpers = append(tm.helpers, h)
}

func (h *helper) offer() {
	if !h.state.CompareAndSwap(waiting, offered) {
		h.state.Store(offered)
		go h.serve()
	}
}

func (tm *team) drain(w *Workspace) {
	for i := tm.next.Add(1) - 1; i < tm.pieces; i = tm.next.Add(1) - 1 {
		tm.task.Run(w, int(i))
	}
}

// stop leaves the remaining pieces unstarted.
func (tm *team) stop() { tm.next.Store(tm.pieces) }

// finish withdraws the offers that were not taken and waits for the rest. If a
// piece ended a helper's goroutine, it ends this one in the same way.
func (tm *team) finish(helpers int) {
	tm.stop() // in case the caller's own piece panicked
	var ended bool
	var panicValue any
	for _, h := range tm.helpers[:helpers] {
		if !h.state.CompareAndSwap(offered, waiting) {
			poll(func() bool { return len(h.done) > 0 })
			<-h.done
		}
		if h.ended {
			if ended = true; panicValue == nil {
				panicValue = h.panicValue
			}
			h.ended, h.panicValue = false, nil
		}
	}
	tm.task = nil
	if panicValue != nil {
		panic(panicValue)
	} else if ended {
		runtime.Goexit()
	}
}

// poll returns when ready does, or after linger.
func poll(ready func() bool) {
	for start := time.Now(); time.Since(start) < linger; runtime.Gosched() {
		for range 2000 {
			if ready() {
				return
			}
		}
	}
}
