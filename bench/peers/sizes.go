package main

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/spdkit/spdkit/bench/internal/work"
)

var orders = []int{2, 3, 4, 6, 8, 12, 16, 22, 32, 48, 64, 96, 128, 192, 256, 400, 600, 960}

// sizeRows are logarithms in batches of about equal work, one for each order.
func sizeRows() (rows []work.Row) {
	for _, n := range orders {
		rows = append(rows, work.Logarithms("", max(1, 1<<18/(n*n)), n, 1, 0))
	}
	return rows
}

// plotSizes draws each contestant's speed over the peer's, from the results of sizeRows.
func plotSizes(path string, results []*result, names []string) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Matrix logarithms in a batch, one thread", "Order of the matrices", "Speed over pyRiemann's"
	p.X.Scale, p.Y.Scale, p.Legend.Top = plot.LogScale{}, plot.LogScale{}, true
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks(2, 4, 8, 16, 32, 64, 128, 256, 512, 1024), ticks(0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)
	p.Add(plotter.NewGrid())
	var lines []any
	for _, name := range names {
		points := make(plotter.XYs, len(results))
		for i, r := range results {
			points[i] = plotter.XY{X: float64(orders[i]), Y: r.seconds(peerName) / r.seconds(name)}
		}
		lines = append(lines, name, points)
	}
	if err := plotutil.AddLinePoints(p, lines...); err != nil {
		return err
	}
	return p.Save(7*vg.Inch, 4.5*vg.Inch, path)
}

func ticks(values ...float64) (marks plot.ConstantTicks) {
	for _, x := range values {
		marks = append(marks, plot.Tick{Value: x, Label: fmt.Sprint(x)})
	}
	return marks
}
