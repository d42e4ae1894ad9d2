package main

// #include "const.h"
import "C"

import (
	"errors"
	"math"
	"sync"

	"github.com/spdkit/spdkit/linalg"
)

func (c call) keepsGoing() bool { return c.c.flags&C.SPDKIT_KEEP_GOING != 0 }

// runItems is run for a function that works item by item, and so follows the flags.
func runItems(state *C.spdkit_call, work func(c *itemCall) error) C.int {
	return run(state, func(c call) error {
		own := &itemCall{call: c}
		defer func() {
			for _, room := range own.borrowed {
				idleRooms.Put(room)
			}
		}()
		err := work(own)
		if bad, ok := errors.AsType[*linalg.MatrixError](err); ok && len(bad.Indices) > 0 && c.keepsGoing() {
			return nil
		}
		return err
	})
}

// itemCall is such a call, with the copies that it has made.
type itemCall struct {
	call
	borrowed []*[]float64
}

var idleRooms = sync.Pool{New: func() any { return new([]float64) }}

// like borrows a batch of b's shape and precision.
func (c *itemCall) like(b *linalg.Batch) *linalg.Batch {
	room := idleRooms.Get().(*[]float64)
	if len(*room) < len(b.Data()) {
		*room = linalg.MakeBatch(b.Len(), b.Dim()).Data()
	}
	c.borrowed = append(c.borrowed, room)
	other := linalg.BatchOn(b.Len(), b.Dim(), (*room)[:len(b.Data())])
	other.SetPrecision(b.Precision())
	return other
}

// input returns the matrices, or under a flag a copy that is symmetric. If the call keeps going, a matrix
// that is not symmetric is NaN there, so that whatever uses it fails.
func (c *itemCall) input(x *C.matrices) (*linalg.Batch, error) {
	b, symmetrize := unchecked(x), c.c.flags&C.SPDKIT_SYMMETRIZE != 0
	judged := b.Slice(0, b.Len())
	if symmetrize {
		judged.SetPrecision(max(b.Precision(), linalg.Float32))
	}
	exact, err := c.checkEntries(judged)
	bad, _ := errors.AsType[*linalg.MatrixError](err)
	if err != nil && (bad == nil || !c.keepsGoing()) {
		return b, err
	}
	var unseen []int // Computations read only the upper triangle, and its first entry is enough to fail them.
	for size := b.Dim() * b.Dim(); bad != nil && len(bad.Indices) > 0; bad.Indices = bad.Indices[1:] {
		if i := bad.Indices[0]; !math.IsNaN(b.Data()[i*size]) {
			unseen = append(unseen, i)
		}
	}
	if exact || !symmetrize && unseen == nil {
		return b, nil
	}
	own := c.like(b)
	if err := c.with(func(w *linalg.Workspace) error { return w.Symmetrize(c, own, b) }); err != nil {
		return b, err
	}
	for _, i := range unseen {
		own.At(i).SetSym(0, 0, math.NaN())
	}
	return own, nil
}

// pairs returns two lots of matrices of one order, and how many pairs they make if one matrix alone serves all.
func (c *itemCall) pairs(a, b *C.matrices) (x, y *linalg.Batch, n int) {
	x = must(c.input(a))
	y, err := c.input(b)
	require(x.Dim() == y.Dim(), "the matrices are of unlike orders, %d and %d", x.Dim(), y.Dim())
	return x, must(y, inSecond(err)), max(x.Len(), y.Len())
}

func requirePairs(a, b, n int) {
	require((a == n || a == 1) && (b == n || b == 1), "%d and %d matrices do not make %d pairs", a, b, n)
}
