package main

// #include "const.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// functionOf returns the function of a name, with its power and its floor or cutoff.
func functionOf(name *C.text, power, limit C.double) linalg.Func {
	f, ok := map[string]linalg.Func{"log": linalg.Log, "exp": linalg.Exp, "sqrt": linalg.Sqrt, "invsqrt": linalg.InvSqrt,
		"inv": linalg.Inv, "pow": linalg.Pow(power), "pseudo": linalg.PseudoPow{Power: float64(power), Cutoff: float64(limit)}}[C.GoString(name)]
	require(ok, "%w: the function is %q; choose log, exp, sqrt, invsqrt, inv or pow", spd.ErrOption, C.GoString(name))
	if _, pseudo := f.(linalg.PseudoPow); !pseudo && !math.IsInf(float64(limit), -1) {
		f = linalg.Floored{Of: f, Floor: float64(limit)}
	}
	return f
}

//export spdkit_apply
func spdkit_apply(state *C.spdkit_call, out *C.double, name *C.text, power C.double, x *C.matrices) C.int {
	return spdkit_apply_limited(state, out, name, power, C.double(math.Inf(-1)), x)
}

//export spdkit_apply_limited
func spdkit_apply_limited(state *C.spdkit_call, out *C.double, name *C.text, power, limit C.double, x *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		f, a := functionOf(name, power, limit), must(c.input(x))
		return c.with(func(w *linalg.Workspace) error { return w.ApplyBatch(c, destination(out, a.Len(), a.Dim()), f, a) })
	})
}

//export spdkit_derivative
func spdkit_derivative(state *C.spdkit_call, out *C.double, name *C.text, power, limit C.double, x, h *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		f, a, directions := functionOf(name, power, limit), must(c.input(x)), unchecked(h)
		require(a.Dim() == directions.Dim(), "the matrices are of unlike orders, %d and %d", a.Dim(), directions.Dim())
		requirePairs(a.Len(), directions.Len(), directions.Len())
		dst := destination(out, directions.Len(), a.Dim())
		return c.with(func(w *linalg.Workspace) error {
			if err := w.Symmetrize(c, dst, directions); err != nil {
				return err
			}
			return w.DerivativeBatch(c, dst, f, a, dst)
		})
	})
}

//export spdkit_cholesky
func spdkit_cholesky(state *C.spdkit_call, out *C.double, x *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		a := must(c.input(x))
		return c.with(func(w *linalg.Workspace) error { return w.CholeskyBatch(c, destination(out, a.Len(), a.Dim()), a) })
	})
}

//export spdkit_logdet
func spdkit_logdet(state *C.spdkit_call, out *C.double, x *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		a := must(c.input(x))
		return c.with(func(w *linalg.Workspace) error { return w.LogDetBatch(c, doubles(out, a.Len()), a) })
	})
}

//export spdkit_with_vectors
func spdkit_with_vectors(state *C.spdkit_call, out *C.double, what *C.text, given *C.matrices, x *C.vectors) C.int {
	return runItems(state, func(c *itemCall) error {
		a, rows := must(c.input(given)), vectorsOf(x)
		n, d := rows.Dims()
		require(d == a.Dim() && n%a.Len() == 0, "%d vectors of %d numbers do not suit %d matrices of order %d", n, d, a.Len(), a.Dim())
		return c.with(func(w *linalg.Workspace) error {
			switch C.GoString(what) {
			case "solve":
				return w.SolveBatch(c, table(out, n, d), a, rows)
			case "correlate":
				return w.CorrelateBatch(c, table(out, n, d), a, rows)
			case "mahalanobis":
				return w.MahalanobisBatch(c, doubles(out, n), a, rows)
			}
			return fmt.Errorf("%w: there is no %q; choose solve, correlate or mahalanobis", spd.ErrOption, C.GoString(what))
		})
	})
}

//export spdkit_congruence
func spdkit_congruence(state *C.spdkit_call, out *C.double, m *C.numbers, count, k C.int64_t, x *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		a := must(c.input(x))
		by, n := doubles(m, int(count), int(k), a.Dim()), max(int(count), a.Len())
		requirePairs(int(count), a.Len(), n)
		return c.with(func(w *linalg.Workspace) error { return w.CongruenceEach(c, destination(out, n, int(k)), by, a) })
	})
}

//export spdkit_eigh
func spdkit_eigh(state *C.spdkit_call, values, vectors *C.double, x *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		a, columns := must(c.input(x)), []float64(nil)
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
