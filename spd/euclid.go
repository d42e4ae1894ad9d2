package spd

import (
	"context"

	"github.com/spdkit/spdkit/linalg"
)

var euclid = flatGeometry("euclid", flatMap{}, &tangentMaps{
	start: func(*linalg.Workspace, *TangentSpace) error { return nil },
	log: func(_ context.Context, w *linalg.Workspace, t *TangentSpace, _ *failures, dst, x *linalg.Batch) bool {
		copy(dst.Data(), x.Data())
		addToEach(w, dst, -1, t.base.Data())
		mirrorEach(w, dst)
		return true
	},
	exp: func(_ context.Context, w *linalg.Workspace, t *TangentSpace, _ func(error) bool, v *linalg.Batch) {
		addToEach(w, v, 1, t.base.Data())
		mirrorEach(w, v)
	},
	transport: func(_ context.Context, w *linalg.Workspace, _, _ *TangentSpace, dst, v *linalg.Batch) error {
		copy(dst.Data(), v.Data())
		mirrorEach(w, dst)
		_, err := linalg.NewBatch(dst.Len(), dst.Dim(), dst.Data()) // refuses NaN
		return err
	},
})

var harmonic = flatGeometry("harmonic", flatMap{f: linalg.Inv, forth: mappingOf(&inversion), back: mappingOf(&inversion)}, nil)

func mirrorEach(w *linalg.Workspace, b *linalg.Batch) {
	for i := range b.Len() {
		w.Kernels().Mirror(viewOf(b, i))
	}
}
