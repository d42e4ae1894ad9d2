package pairsum

import (
	"context"
	"fmt"
	"sync"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Gallery is items that are prepared for their distances to many probes. It is safe for concurrent use.
type Gallery struct {
	root   *Factors
	items  linalg.Collection
	images []image // if the factors suit the items

	mu     sync.Mutex
	packed *packedGallery // otherwise, and from the first dense probe on
}

// NewGallery prepares items for the Q with the given factors, and keeps both.
func NewGallery(ctx context.Context, w *linalg.Workspace, root *Factors, items linalg.Collection) (g *Gallery, err error) {
	g = &Gallery{root: root, items: items}
	if root.Suit(items) {
		g.images, err = root.imagesOf(ctx, w, items.(linalg.LowRanks))
	} else {
		_, err = g.pack(ctx, w)
	}
	return g, err
}

func (g *Gallery) pack(ctx context.Context, w *linalg.Workspace) (*packedGallery, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.packed != nil {
		return g.packed, nil
	}
	q, root, d := g.root.dense, g.root.rows, g.items.Dim()
	if err := memory.Check(fmt.Sprintf("a gallery for dense matrices of order %d", d), g.items.Len()/2+4, d, d); err != nil {
		return nil, err
	}
	if !g.root.cholesky {
		q, root = kernels.ViewOfSym(g.root.Expand(w.Kernels())), kernels.View(d, d, d, make([]float64, d*d))
		if !w.Kernels().Cholesky(root, q) {
			return nil, &linalg.MatrixError{Index: -1, Err: linalg.ErrNotPositiveDefinite}
		}
	}
	packed, err := newPacked(ctx, w, q, root, g.items)
	if err == nil {
		g.packed = packed
	}
	return packed, err
}

// probeBlock is how many probes have their images held at a time.
const probeBlock = 32

// SqDistances sets element (i, j) of dst to tr(Q·Δ²) between probe i and item j.
func (g *Gallery) SqDistances(ctx context.Context, w *linalg.Workspace, dst kernels.Matrix, probes linalg.Collection) error {
	low, ok := probes.(linalg.LowRanks)
	if !ok || g.images == nil {
		packed, err := g.pack(ctx, w)
		if err != nil {
			return err
		}
		return packed.sqDistances(ctx, w, dst, probes)
	}
	for lo, n := 0, len(g.images); lo < len(low); lo += probeBlock {
		images, err := g.root.imagesOf(ctx, w, low[lo:min(lo+probeBlock, len(low))])
		if err != nil {
			return linalg.Renumber(err, func(i int) int { return lo + i })
		}
		err = w.Each(ctx, len(images)*n, func(w *linalg.Workspace, at int) (err error) {
			dst.Row(lo + at/n)[at%n], err = g.root.sqDistance(w, images[at/n], g.images[at%n])
			return err
		})
		if err != nil {
			return linalg.Renumber(err, func(at int) int { return lo + at/n })
		}
	}
	return nil
}
