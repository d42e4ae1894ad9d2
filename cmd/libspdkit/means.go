package main

// #include "const.h"
import "C"
import (
	"cmp"
	"unsafe"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/spd"
)

//export spdkit_mean
func spdkit_mean(state *C.spdkit_call, out *C.double, metric *C.text, x *C.matrices, weights *C.numbers) C.int {
	var count C.int64_t
	if x != nil {
		count = x.n
	}
	return spdkit_means(state, out, metric, x, nil, weights, 1, count, 0, 0)
}

//export spdkit_means
func spdkit_means(state *C.spdkit_call, out *C.double, metric *C.text, x *C.matrices, listed *C.integers, weighed *C.numbers, count, length C.int64_t, tolerance C.double, iterations C.int64_t) C.int {
	return runItems(state, func(c *itemCall) error {
		m, a, n, k := metricOf(metric), must(c.input(x)), int(count), int(length)
		dst, opts := destination(out, n, a.Dim()), spd.MeanOptions{Engine: c.engine, Tol: float64(tolerance), MaxIterations: int(iterations)}
		require(listed != nil || n*k == a.Len(), "%d matrices do not make %d means of %d", a.Len(), n, k)
		if listed == nil && n == 1 && !c.keepsGoing() {
			if weighed != nil {
				opts.Weights = doubles(weighed, k)
			}
			_, err := spd.Mean(c, dst.At(0), m, a, opts)
			return err
		}
		lists, weights := listsOf(listed, weighed, n, k)
		err := spd.Means(c, dst, m, a, lists, weights, opts)
		if err != nil && listed == nil && !c.keepsGoing() {
			return cmp.Or(m.Check(c, a, c.engine), inSecond(err))
		}
		return inSecond(err)
	})
}

// listsOf returns the rows of two n×k arrays, without the places that name no matrix.
func listsOf(listed *C.integers, weighed *C.numbers, n, k int) (lists [][]int, weights [][]float64) {
	memory.Must("the lists of the means", n, 2*k+6)
	var given []int64
	var shares, kept []float64
	if listed != nil {
		given = view[int64](unsafe.Pointer(listed), n, k)
	}
	if weighed != nil {
		shares, kept, weights = doubles(weighed, n, k), make([]float64, 0, n*k), make([][]float64, n)
	}
	lists, items := make([][]int, n), make([]int, 0, n*k)
	for i := range lists {
		first := len(items)
		for at := i * k; at < (i+1)*k; at++ {
			item := at
			if given != nil {
				item = int(given[at])
			}
			if item == -1 {
				continue
			}
			items = append(items, item)
			if shares != nil {
				kept = append(kept, shares[at])
			}
		}
		lists[i] = items[first:]
		if shares != nil {
			weights[i] = kept[first:]
		}
	}
	return lists, weights
}

//export spdkit_mean_pass
func spdkit_mean_pass(state *C.spdkit_call, out *C.double, length *C.int64_t, metric *C.text, part *C.matrices, earlier *C.numbers, lengths *C.integers, passes C.int64_t) C.int {
	return run(state, func(c call) error {
		a, total := must(c.batch(part)), 0
		averages := make([][]float64, passes)
		for i := range averages {
			n := integers(lengths, len(averages))[i]
			averages[i], total = doubles(earlier, total+n)[total:], total+n
		}
		own, err := spd.MeanPass(c, destination(out, 1, a.Dim()).At(0), metricOf(metric), a, averages, spd.MeanOptions{Engine: c.engine})
		storeIntegers(length, []int{copy(doubles(out, 2*a.Dim()*a.Dim()+1), own)})
		return err
	})
}
