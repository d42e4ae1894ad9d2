package main

// #include "const.h"
import "C"

import (
	"fmt"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

//export spdkit_apply
func spdkit_apply(state *C.spdkit_call, out *C.double, name *C.text, power C.double, x *C.matrices) C.int {
	return run(state, func(c call) error {
		f, ok := map[string]linalg.Func{"log": linalg.Log, "exp": linalg.Exp, "sqrt": linalg.Sqrt, "invsqrt": linalg.InvSqrt,
			"inv": linalg.Inv, "pow": linalg.Pow(power)}[C.GoString(name)]
		if !ok || power-power != 0 {
			return fmt.Errorf("%w: the function is %q and the power %g; choose log, exp, sqrt, invsqrt, inv, or pow with a finite power", spd.ErrOption, C.GoString(name), power)
		}
		a := must(c.batch(x))
		return c.with(func(w *linalg.Workspace) error { return w.ApplyBatch(c, destination(out, a.Len(), a.Dim()), f, a) })
	})
}

//export spdkit_eigh
func spdkit_eigh(state *C.spdkit_call, values, vectors *C.double, x *C.matrices) C.int {
	return run(state, func(c call) error {
		a, columns := must(c.batch(x)), []float64(nil)
		if vectors != nil {
			columns = doubles(vectors, len(a.Data()))
		}
		return c.with(func(w *linalg.Workspace) error { return w.EigenBatch(c, doubles(values, a.Len(), a.Dim()), columns, a) })
	})
}

// store copies matrices of either form to the caller.
func (c call) store(out *C.double, x linalg.Collection) error {
	return c.with(func(w *linalg.Workspace) error {
		dense, err := w.Dense(c, x)
		if err == nil {
			copy(doubles(out, len(dense.Data())), dense.Data())
		}
		return err
	})
}
