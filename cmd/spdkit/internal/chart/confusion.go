package chart

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	mostCounted = 20  // Cells show their counts up to this many classes.
	mostNamed   = 100 // Past this many classes, only every so many is named.
)

// Confusion draws counts[i][j], the items of class i that were taken for class
// j. A cell's shade is its share of its row.
func Confusion(title string, classes []string, counts [][]int) Chart {
	p := newPlot(label(title)+": confusion matrix", "Predicted class", "True class")
	n := len(classes)
	row := func(i int) float64 { return float64(n - 1 - i) }
	var across, down plot.ConstantTicks
	var widest vg.Length
	for i := 0; i < n; i += (n + mostNamed - 1) / mostNamed {
		name := label(classes[i])
		across, down = append(across, plot.Tick{Value: float64(i), Label: name}), append(down, plot.Tick{Value: row(i), Label: name})
		widest = max(widest, p.Y.Tick.Label.Width(name))
	}
	side := 12 * vg.Length(min(n, mostNamed))
	if n <= mostCounted {
		side = 28 * vg.Length(max(n, 8))
	}
	figures := p.Y.Tick.Label
	figures.XAlign, figures.Font.Size = draw.XCenter, 9
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.FillPolygon(shade(0), box(c.Min.X, c.Min.Y, c.Max.X, c.Max.Y))
		for i, cells := range counts {
			total := 0
			for _, count := range cells {
				total += count
			}
			for j, count := range cells {
				if count == 0 {
					continue
				}
				share, column := float64(count)/float64(total), float64(j)
				c.FillPolygon(shade(share), box(x(column-0.5), y(row(i)-0.5), x(column+0.5), y(row(i)+0.5)))
				if figures.Color = color.Black; share > 0.35 {
					figures.Color = color.White
				}
				if n <= mostCounted {
					c.FillText(figures, vg.Point{X: x(column), Y: y(row(i))}, fmt.Sprint(count))
				}
			}
		}
	}))
	p.X.Tick.Marker, p.X.Min, p.X.Max = across, -0.5, float64(n)-0.5
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = down, -0.5, float64(n)-0.5
	below := vg.Length(12)
	if widest > 0.9*side/vg.Length(len(across)) {
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
		below = widest
	}
	return Chart{p, side + widest + 35, side + below + 55}
}

// shade runs from nearly white to dark blue. The root keeps rare errors visible.
func shade(share float64) color.Color {
	t := math.Sqrt(share)
	mix := func(from, to float64) uint8 { return uint8(from + t*(to-from)) }
	return color.RGBA{mix(245, 8), mix(248, 60), mix(252, 130), 255}
}
