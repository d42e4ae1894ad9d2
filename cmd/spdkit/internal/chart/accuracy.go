package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Score is a method's accuracy over splits, in percent.
type Score struct {
	Method    string
	Mean, Std float64
}

// Accuracy draws a bar for each method, from the top down, with whiskers of one
// standard deviation.
func Accuracy(scores []Score) Chart {
	p := newPlot("Accuracy by method", "Accuracy (%), mean ± standard deviation", "")
	row := func(i int) float64 { return float64(len(scores) - 1 - i) }
	var names, percents plot.ConstantTicks
	for i, s := range scores {
		names = append(names, plot.Tick{Value: row(i), Label: label(s.Method)})
	}
	for v := 0; v <= 100; v += 20 {
		percents = append(percents, plot.Tick{Value: float64(v), Label: fmt.Sprint(v)})
	}
	grid := newGrid()
	grid.Horizontal.Color = nil
	figures := p.Y.Tick.Label
	figures.XAlign = draw.XLeft
	p.Add(grid, painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		whisker := draw.LineStyle{Color: color.Black, Width: 1}
		for i, s := range scores {
			middle, low, high := y(row(i)), x(max(s.Mean-s.Std, 0)), x(min(s.Mean+s.Std, 100))
			c.FillPolygon(palette[5], box(x(0), y(row(i)-0.35), x(s.Mean), y(row(i)+0.35)))
			c.StrokeLine2(whisker, low, middle, high, middle)
			c.StrokeLine2(whisker, low, middle-3, low, middle+3)
			c.StrokeLine2(whisker, high, middle-3, high, middle+3)
			c.FillText(figures, vg.Point{X: x(102), Y: middle}, fmt.Sprintf("%.2f ± %.2f", s.Mean, s.Std))
		}
	}))
	p.X.Tick.Marker, p.X.Min, p.X.Max = percents, 0, 122 // The rest is for the figures.
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = names, -0.6, float64(len(scores))-0.4
	return Chart{p, 480, 70 + 22*vg.Length(len(scores))}
}
