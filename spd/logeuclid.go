package spd

import (
	"context"

	"github.com/spdkit/spdkit/linalg"
)

var logEuclid = flatGeometry("logeuclid", flatMap{f: linalg.Log, forth: mappingOf(&logarithm), back: mappingOf(&exponential), logarithmic: true}, &tangentMaps{
	start: func(w *linalg.Workspace, t *TangentSpace) error {
		t.log = linalg.MakeBatch(1, t.base.Dim())
		return w.Apply(t.log.At(0), linalg.Log, t.base.At(0))
	},
	log: func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, failed *failures, dst, logs *linalg.Batch) bool {
		addToEach(w, logs, -1, t.log.Data())
		return failed.add(w.DerivativeBatch(ctx, dst, linalg.Exp, t.log, logs))
	},
	exp: func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, step func(error) bool, v *linalg.Batch) {
		if step(w.DerivativeBatch(ctx, v, linalg.Log, t.base, v)) {
			addToEach(w, v, 1, t.log.Data())
			step(w.ApplyBatch(ctx, v, linalg.Exp, v))
		}
	},
	transport: func(ctx context.Context, w *linalg.Workspace, from, to *TangentSpace, dst, v *linalg.Batch) error {
		var failed failures
		if failed.add(w.DerivativeBatch(ctx, dst, linalg.Log, from.base, v)) {
			failed.add(w.DerivativeBatch(ctx, dst, linalg.Exp, to.log, dst))
		}
		return failed.finish(dst)
	},
})
