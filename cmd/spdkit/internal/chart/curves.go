package chart

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curve is a named line through the points (X[i], Y[i]).
type Curve struct {
	Name string
	X, Y []float64
}

// points leaves out those that are not finite, and those whose Y is at most floor.
func (c Curve) points(floor float64) (points plotter.XYs) {
	for i, x := range c.X {
		if y := c.Y[i]; y > floor && plotter.CheckFloats(x, y) == nil {
			points = append(points, plotter.XY{X: x, Y: y})
		}
	}
	return points
}

// ROC draws true-positive rates (Y) against false-positive rates (X).
func ROC(curves []Curve) Chart {
	p := newPlot("ROC", "False-positive rate", "True-positive rate")
	chance := draw.LineStyle{Color: faint, Width: 1, Dashes: []vg.Length{4, 3}}
	p.Add(newGrid(), &plotter.Line{XYs: plotter.XYs{{}, {X: 1, Y: 1}}, LineStyle: chance})
	for i, c := range curves {
		line := newLine(i, c.points(math.Inf(-1)))
		p.Add(line)
		p.Legend.Add(label(c.Name), line)
	}
	p.Legend.XOffs, p.Legend.YOffs = -6, 6
	side := max(380, 30*vg.Length(len(curves)))
	return Chart{p, side, side}
}

// Convergence draws a solver's objective against seconds, and beside it the
// relative duality gap on a logarithmic scale, if any gap is positive.
func Convergence(seconds, objective, gap []float64) []Chart {
	charts := []Chart{history("Objective", Curve{X: seconds, Y: objective}.points(math.Inf(-1)))}
	if points := (Curve{X: seconds, Y: gap}).points(0); len(points) > 0 {
		c := history("Relative duality gap", points)
		y := &c.plot.Y
		low, high := math.Floor(math.Log10(y.Min)), math.Floor(math.Log10(y.Max))+1
		var decades plot.ConstantTicks
		for e := low; e <= high; e++ {
			decades = append(decades, plot.Tick{Value: math.Pow(10, e), Label: fmt.Sprintf("1e%d", int(e))})
		}
		y.Scale, y.Tick.Marker, y.Min, y.Max = plot.LogScale{}, decades, math.Pow(10, low), math.Pow(10, high)
		charts = append(charts, c)
	}
	return charts
}

func history(title string, points plotter.XYs) Chart {
	p := newPlot(title, "Seconds", "")
	p.Add(newGrid(), newLine(0, points),
		&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: palette[0], Radius: 2, Shape: draw.CircleGlyph{}}})
	p.X.Min = 0
	return Chart{p, 360, 280}
}
