package spd

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/linalg"
)

var thompson = geometry{
	name: "thompson", ratios: &ratios{term: squared, largest: true},
	prepare: checked, table: (*operands).byRows, row: densePairs.spectralRow, pair: thompsonPair,
	bound: &bound{images: whitenedLogs, least: func(gap, d float64) float64 { return gap / math.Sqrt(d) }},
}

func thompsonPair(w *Workspace, g *geometry) float64 {
	if w.w.Check(context.Background(), linalg.Log, w.pair) == nil {
		if raw, err := g.ratios.ofPair(w.w, &w.s, w.matrices[0], w.matrices[1]); err == nil {
			return raw
		}
	}
	return math.NaN()
}
