package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// tileSide is the side of the blocks in which a large table goes to a .npy file.
var tileSide = 1 << 11

// between sets dst to the distances from rows lo to hi − 1 to columns left to right − 1.
type between func(dst *mat.Dense, lo, hi, left, right int) error

// table writes all the distances. A symmetric table is computed above its diagonal only.
func (c *distCmd) table(a *app, rows, columns *dataset.Data, symmetric bool, measure between) error {
	if err := fits(rows.N, columns.N); err != nil {
		return err
	}
	var block, turned mat.Dense
	large := rows.N*columns.N > 2*tileSide*tileSide || rows.OnDisk() || columns.OnDisk()
	if !large || !strings.EqualFold(filepath.Ext(c.Output), ".npy") || rows.Groups != nil || columns.Groups != nil {
		if err := memory.Check(fmt.Sprintf("a table of %d×%d distances", rows.N, columns.N), 1.1*float64(rows.N), float64(columns.N)); err != nil {
			return fmt.Errorf("%w; write it to a .npy file, which is done in blocks, or give --top", err)
		}
		if err := measure(&block, 0, rows.N, 0, columns.N); err != nil {
			return err
		}
		return a.save(c.Output, dataset.Numbers("X", flat(&block), rows.N, columns.N))
	}
	// A thin table has longer blocks, as far as their matrices fit.
	side := func(d, other *dataset.Data) int {
		if d.OnDisk() {
			return max(2, min(tileSide*tileSide/min(other.N, tileSide), 1<<22/d.Dim/d.Dim))
		}
		return tileSide * tileSide / min(other.N, tileSide)
	}
	height, width, progress := side(rows, columns), side(columns, rows), a.bar.track("blocks")
	err := dataset.Tiles(a.ctx, c.Output, rows.N, columns.N, func(put func(top, left int, block *mat.Dense) error) (err error) {
		for top := 0; top < rows.N; top += height {
			for left := 0; left < columns.N && err == nil; left += width {
				if symmetric && left < top {
					continue
				}
				block.Reset()
				if err = measure(&block, top, min(top+height, rows.N), left, min(left+width, columns.N)); err == nil {
					err = put(top, left, &block)
				}
				if symmetric && left > top && err == nil {
					turned.Reset()
					turned.ReuseAs(block.T().Dims())
					err = cmp.Or(linalg.With(a.engine, func(w *linalg.Workspace) error {
						w.Kernels().Copy(kernels.ViewOf(&turned), kernels.ViewOf(&block).T())
						return nil
					}), put(left, top, &turned))
				}
			}
			if progress != nil {
				progress(min(top+height, rows.N), rows.N)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.print(written{Output: c.Output, Shape: []int{rows.N, columns.N}}, func(io.Writer) {})
}
