package compare

import (
	"context"
	"errors"
	"fmt"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// images returns a new copy of set i.
func images(d *method.Data, i int) matrix {
	samples, features := d.Sets.Dims(i)
	return kernels.View(samples, features, features, d.Sets.Set(make([]float64, samples*features), i))
}

// perSet returns f of the images of every set, as shared work. f may overwrite them.
func perSet[T any](ctx context.Context, w *linalg.Workspace, d *method.Data, name string, f func(*linalg.Workspace, matrix) (T, error)) ([]T, error) {
	return method.Shared(ctx, d, name, func(ctx context.Context) ([]T, error) {
		return collect(ctx, w, d.Len(), func(w *linalg.Workspace, i int) (T, error) {
			result, err := f(w, images(d, i))
			return result, overflow(err, fmt.Sprint("set ", i))
		})
	})
}

// overflow explains the error of a decomposition that met an infinity, which is
// what finite images give when their squares are too large.
func overflow(err error, what string) error {
	if errors.Is(err, linalg.ErrNotFinite) {
		return fmt.Errorf("%s %w; divide the values with --scale", what, linalg.ErrOverflow)
	}
	return err
}

// principalDirections returns the PCA of all the images of some sets. It holds
// them all at once only if they are fewer than their pixels.
func principalDirections(ctx context.Context, w *linalg.Workspace, d *method.Data, items []int) (subspace, error) {
	k, total, features := w.Kernels(), 0, 0
	for _, i := range items {
		samples, f := d.Sets.Dims(i)
		total, features = total+samples, f
	}
	if total < features {
		all, at := mats.Zeros(total, features), 0
		for _, i := range items {
			x := images(d, i)
			k.Copy(rowRange(all, at, at+height(x)), x)
			at += height(x)
		}
		mats.Centre(w.Kernels(), all)
		s, err := subspaceOf(w, all)
		return s, overflow(err, "the gallery")
	}
	// Merging n images with m others adds nm/(n+m) times the square of the
	// difference of their means to the scatter.
	scatter, mean, seen := mats.Zeros(features, features), make([]float64, features), 0.0
	for _, i := range items {
		if err := ctx.Err(); err != nil {
			return subspace{}, err
		}
		x := images(d, i)
		n, shift := float64(height(x)), mats.Centre(w.Kernels(), x)
		k.AddScaled(shift, -1, mean)
		k.SymRankK(scatter, 1, x.T(), 1)
		k.SymRank1(scatter, n*seen/(n+seen), shift)
		seen += n
		k.AddScaled(mean, n/seen, shift)
	}
	s, err := rangeOf(w, scatter)
	return s, overflow(err, "the gallery")
}
