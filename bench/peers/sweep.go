package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/spdkit/spdkit/bench/internal/work"
)

func sweepRows() (rows []work.Row) {
	for _, n := range work.Orders {
		rows = append(rows, work.Sweep(n, *eth80)...)
	}
	return rows
}

// speedUp returns the time of the fastest rival over ours, or NaN if none could do the row.
func (r *result) speedUp(ours string, rivals []*contestant) float64 {
	if rival := r.fastest(rivals); rival != "" {
		return r.seconds(rival) / r.seconds(ours)
	}
	return math.NaN()
}

// families is the table of each operation on even matrices and on its worst family, at each order that has them.
func families(results []*result, ours string, rivals []*contestant) string {
	var works []string
	var even *result // A family follows the even row.
	cells, worst := map[string][]string{}, 0.0
	for _, r := range results {
		ratio := r.speedUp(ours, rivals)
		if r.Family == "" {
			even, worst = r, math.Inf(1)
			continue
		}
		if !(ratio < worst) {
			continue
		}
		// One large pair stands in the row of many small ones.
		name := strings.NewReplacer("one ", "", "distances of pairs", "distance", "geodesics of pairs", "geodesic").Replace(r.Work)
		if cells[name] == nil {
			works, cells[name] = append(works, name), make([]string, len(work.FamilyOrders))
		}
		mark := map[bool]string{true: " †"}[r.differs]
		worst, cells[name][slices.Index(work.FamilyOrders, r.N)] = ratio, fmt.Sprintf("%s / %s, %s%s", twoDigits(even.speedUp(ours, rivals)), twoDigits(ratio), r.Family, mark)
	}
	text := "| Work |"
	for _, n := range work.FamilyOrders {
		text += fmt.Sprintf(" n = %d |", n)
	}
	text += "\n|---|" + strings.Repeat("---|", len(work.FamilyOrders)) + "\n"
	for _, name := range works {
		text += "| " + name + " | " + strings.Join(cells[name], " | ") + " |\n"
	}
	return text
}

func twoDigits(x float64) string {
	if x >= 10 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.2g", x)
}

// losses lists the rows of the sweep on even matrices in which a rival is faster than ours.
func losses(results []*result, ours string, rivals []*contestant) string {
	var works []string
	lost, count, ratios := map[string][]string{}, 0, []float64{}
	for _, r := range results {
		if r.Family != "" {
			continue
		}
		ratio := r.speedUp(ours, rivals)
		if ratios = append(ratios, ratio); ratio >= 1 {
			continue
		}
		work := r.Work
		if r.Batch > 1 {
			work += ", in a batch"
		}
		if count++; lost[work] == nil {
			works = append(works, work)
		}
		lost[work] = append(lost[work], fmt.Sprintf("%d (%.2g×)", r.N, ratio))
	}
	text := fmt.Sprintf("Over %d cases, `%s` is a median of %.1f× as fast as the fastest rival. It is slower in %d:\n\n| Work | Orders, with our speed |\n|---|---|\n",
		len(ratios), ours, quantile(ratios, 0.5), count)
	for _, work := range slices.Sorted(slices.Values(works)) {
		text += "| " + work + " | " + strings.Join(lost[work], ", ") + " |\n"
	}
	return text
}

// plotOrders draws the time of a logarithm, in the largest batch of each order.
func plotOrders(path string, results []*result, all []*contestant) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Matrix logarithms on one thread", "Order of the matrices", "Microseconds for one"
	p.X.Scale, p.Y.Scale, p.Legend.Top, p.Legend.Left = plot.LogScale{}, plot.LogScale{}, true, true
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks(2, 4, 8, 16, 32, 64, 128, 256, 512, 960), ticks(0.1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6)
	p.Add(plotter.NewGrid())
	var lines []any
	for i, c := range all {
		var points plotter.XYs
		for _, r := range results {
			if r.Work == "logarithm" && r.Family == "" {
				points = slices.DeleteFunc(points, func(at plotter.XY) bool { return at.X == float64(r.N) })
				points = append(points, plotter.XY{X: float64(r.N), Y: 1e6 * r.seconds(c.name) / float64(r.Items)})
			}
		}
		label := "pyRiemann on " + c.name
		if i == 0 {
			label = "spdkit, " + c.name
		}
		lines = append(lines, label, points)
	}
	if err := plotutil.AddLinePoints(p, lines...); err != nil {
		return err
	}
	return p.Save(7*vg.Inch, 4.5*vg.Inch, path)
}

func ticks(values ...float64) (marks plot.ConstantTicks) {
	for _, x := range values {
		marks = append(marks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'f', -1, 64)})
	}
	return marks
}
