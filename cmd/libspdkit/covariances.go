package main

// #include "const.h"
import "C"

import (
	"slices"

	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

//export spdkit_covariances
func spdkit_covariances(state *C.spdkit_call, out *C.double, estimator *C.text, x *C.sets) C.int {
	return run(state, func(c call) error {
		opts := spd.EmbedOptions{Engine: c.engine, Estimator: must(spd.ParseEstimator(C.GoString(estimator))), Plain: true, Units: []float64{1}}
		return c.store(out, must(spd.Embed(c, setsOf(x), opts)))
	})
}

//export spdkit_unit_gap
func spdkit_unit_gap(state *C.spdkit_call, found *C.int64_t, x *C.sets) C.int {
	return run(state, func(c call) error {
		all := pipeline.Items{Sets: setsOf(x)}
		hasGap := func(some pipeline.Items) bool {
			return len(must(spd.Units(some.Sets, spd.EmbedOptions{Engine: c.engine, Estimator: spd.OAS, Plain: true}))) > 1
		}
		// Reading every set costs about as much as their covariances, and the answer changes no result.
		glance := slices.Compact([]int{0, all.Len() / 2, all.Len() - 1})
		gap := 0
		if slices.ContainsFunc(glance, func(i int) bool { return hasGap(all.Range(i, i+1)) }) && hasGap(all) {
			gap = 1
		}
		storeIntegers(found, []int{gap})
		return nil
	})
}
