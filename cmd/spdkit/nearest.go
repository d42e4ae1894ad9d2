package main

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/linalg"
)

// nearest writes the result of dist --top, which search finds: for each row in turn, its nearest columns.
func (c *distCmd) nearest(a *app, rows, columns *dataset.Data, search func(ids []int, distances []float64) error) error {
	k := *c.Top
	if k > columns.N {
		return fmt.Errorf("--top %d: %s holds only %s", k, cmp.Or(c.B, c.A), count(columns.N, "item"))
	} else if err := fits(rows.N, k); err != nil {
		return err
	}
	if err := memory.Check("holding the result", 4, rows.N, k); err != nil {
		return err
	}
	ids, distances := make([]int, rows.N*k), make([]float64, rows.N*k)
	if err := search(ids, distances); err != nil {
		return err
	}
	if c.Squared {
		if floats.Mul(distances, distances); math.IsInf(floats.Max(distances), 1) {
			return fmt.Errorf("squaring the distances %w; drop --squared", linalg.ErrOverflow)
		}
	}
	indices := dataset.Numbers("indices", nil, rows.N, k)
	for _, id := range ids {
		indices.Int = append(indices.Int, int64(id))
	}
	err := a.saveTable(c.Output, []string{"item", "neighbor", "distance"}, rowsOf(len(ids), func(i int) ([]string, []float64) {
		return []string{rows.Name(i / k), columns.Name(ids[i])}, distances[i : i+1]
	}), indices, dataset.Numbers("distances", distances, rows.N, k))
	if err != nil {
		return err
	}
	result := written{Output: c.Output, Shape: indices.Shape}
	if c.Output == "" {
		result.Values, result.Indices = distances, ids
	}
	return a.print(result, func(io.Writer) {})
}
