package main

// #include "const.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// call is a call in progress, and its context, which ends when the caller sets cancel. The library
// polls Err and never waits for Done, so a call needs no goroutine to watch the flag.
type call struct {
	context.Context
	c      *C.spdkit_call
	engine *kernels.Engine
}

func (c call) Err() error {
	if atomic.LoadInt32((*int32)(unsafe.Pointer(&c.c.cancel))) != 0 {
		return context.Canceled
	}
	return nil
}

// engines holds an engine for each number of threads.
var engines sync.Map

func engineOf(threads int) (*kernels.Engine, error) {
	e, ok := engines.Load(threads)
	if !ok {
		fresh, err := kernels.NewEngine(kernels.Options{Workers: threads})
		if err != nil {
			return nil, fmt.Errorf("%w: %v", spd.ErrOption, err)
		}
		e, _ = engines.LoadOrStore(threads, fresh)
	}
	return e.(*kernels.Engine), nil
}

// run does the work of an exported function, and reports its error or panic in c.
func run(c *C.spdkit_call, work func(c call) error) (kind C.int) {
	if c == nil {
		c = new(C.spdkit_call)
	}
	c.operand, c.failed, c.items, c.message[0] = 0, 0, nil, 0
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *memory.Error, refusal:
			kind = report(c, cause.(error))
		default:
			kind = report(c, fmt.Errorf("%w: %v", errInternal, cause))
		}
	}()
	e, err := engineOf(int(c.threads))
	if err == nil {
		err = work(call{context.Background(), c, e})
	}
	return report(c, err)
}

// refusal is the panic of must.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// must ends the call if an argument could not be converted.
func must[T any](value T, err error) T {
	if err != nil {
		panic(refusal{err})
	}
	return value
}

// require ends the call unless its arguments fit together.
func require(ok bool, format string, args ...any) {
	if !ok {
		panic(refusal{fmt.Errorf(format, args...)})
	}
}

// second marks an error as one about a call's second array.
type second struct{ error }

func (s second) Unwrap() error { return s.error }

func inSecond(err error) error {
	if err == nil {
		return nil
	}
	return second{err}
}

var errInternal = errors.New("internal error")

var kinds = []struct {
	cause error
	kind  C.int
}{
	{errInternal, C.SPDKIT_INTERNAL}, {context.Canceled, C.SPDKIT_CANCELLED},
	{model.ErrFormat, C.SPDKIT_BAD_MODEL}, {model.ErrVersion, C.SPDKIT_BAD_MODEL},
	{spd.ErrOption, C.SPDKIT_BAD_OPTION}, {model.ErrMethod, C.SPDKIT_BAD_OPTION},
	{linalg.ErrNotFinite, C.SPDKIT_NOT_FINITE}, {linalg.ErrNotSymmetric, C.SPDKIT_NOT_SYMMETRIC},
	{linalg.ErrNotPositiveDefinite, C.SPDKIT_NOT_POSITIVE_DEFINITE},
	{linalg.ErrOverflow, C.SPDKIT_OVERFLOW}, {linalg.ErrNoConvergence, C.SPDKIT_NO_CONVERGENCE},
	{errFile, C.SPDKIT_FILE}, {errNoMemory, C.SPDKIT_NO_MEMORY},
}

// report describes err in c, and returns its kind.
func report(c *C.spdkit_call, err error) C.int {
	if err == nil {
		return C.SPDKIT_OK
	}
	message, text := unsafe.Slice((*byte)(unsafe.Pointer(&c.message)), len(c.message)), err.Error()
	message[copy(message, strings.ToValidUTF8(text[:min(len(text), len(message)-1)], ""))] = 0
	if _, ok := errors.AsType[second](err); ok {
		c.operand = 1
	}
	if bad, ok := errors.AsType[*linalg.MatrixError](err); ok && len(bad.Indices) > 0 {
		c.failed, c.items = C.int64_t(len(bad.Indices)), (*C.int64_t)(C.malloc(C.size_t(8*len(bad.Indices))))
		storeIntegers(c.items, bad.Indices)
	}
	for _, k := range kinds {
		if errors.Is(err, k.cause) {
			return k.kind
		}
	}
	if _, ok := errors.AsType[*memory.Error](err); ok {
		return C.SPDKIT_NO_MEMORY
	}
	return C.SPDKIT_BAD_DATA
}

//export spdkit_free
func spdkit_free(p unsafe.Pointer) { C.free(p) }
