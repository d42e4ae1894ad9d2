package spd

import (
	"math"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
)

var thompson = geometry{
	name: "thompson", domain: single.Definite, reduces: true, pair: &ratioPair,
	ratios: &ratios{term: squared, largest: true, fast: func(g *lanes.Group, a, b lanes.Matrix) lanes.Vector {
		r := g.With.(*geometry).ratios
		return r.ofLanes(g, g.LogRatios(ratioMatrix(g, a, b), r.wide()))
	}},
	prepare: checked, table: thompsonCells.table,
	bound: &bound{images: whitenedLogs, least: func(gap, d float64) float64 { return gap / math.Sqrt(d) }},
}

var thompsonCells = cells{
	row: whitenerRow,
	fast: func(g *lanes.Group, t *block, _ int, whiten []float64, b lanes.Matrix) lanes.Vector {
		return t.ratios.ofLanes(g, g.LogRatios(g.CongruenceBy(whiten, g.Order(), micro.Lower, b), t.ratios.wide()))
	},
	careful: ofNarrowRatios,
}

// ofNarrowRatios is a careful cell that takes the eigenvalues.
func ofNarrowRatios(w *single.Workspace, t *block, _, _ int, whiten, b view) float64 {
	logs := w.NarrowRatios(whiten.Lower(), b, t.ratios.wide())
	w.Set().Log(logs)
	if !(w.Set().MaxAbs(logs) > single.CloseRatio) {
		return math.NaN()
	}
	return t.ratios.ofLogs(logs, 1)
}
