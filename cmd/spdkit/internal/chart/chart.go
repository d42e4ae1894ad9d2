// Package chart draws the results of experiments. Names are drawn as plain
// text, never as markup.
package chart

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	_ "gonum.org/v1/plot/vg/vgimg" // Each of these registers its formats.
	_ "gonum.org/v1/plot/vg/vgsvg"

	"github.com/spdkit/spdkit/internal/format/atomicfile"
)

// Chart is one panel of a figure.
type Chart struct {
	plot          *plot.Plot
	width, height vg.Length
}

const margin = 10 * vg.Millimeter / 3

// Check reports, before the work is done, whether Save could write to path.
func Check(path string) error {
	if !slices.Contains([]string{"png", "svg", "jpg", "jpeg"}, format(path)) {
		return fmt.Errorf("cannot write %s: the name of a plot must end in .png, .svg or .jpg", path)
	}
	return atomicfile.Check(path)
}

func format(path string) string { return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")) }

// Save draws charts side by side, and replaces the file at path atomically.
func Save(ctx context.Context, path string, charts ...Chart) error {
	width, height := margin, vg.Length(0)
	for _, c := range charts {
		width, height = width+c.width+margin, max(height, c.height+2*margin)
	}
	canvas, err := draw.NewFormattedCanvas(width, height, format(path))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	page, left := draw.New(canvas), margin
	page.SetColor(color.White)
	page.Fill(page.Path())
	for _, c := range charts {
		page.Rectangle = vg.Rectangle{
			Min: vg.Point{X: left, Y: height - margin - c.height},
			Max: vg.Point{X: left + c.width, Y: height - margin},
		}
		c.plot.Draw(page)
		left += c.width + margin
	}
	return atomicfile.Write(ctx, path, func(w io.Writer) error {
		_, err := canvas.WriteTo(w)
		return err
	})
}

// palette is the colours of Okabe and Ito, which the colour-blind can tell apart.
var palette = []color.Color{
	color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255}, color.RGBA{204, 121, 167, 255},
	color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255}, color.Black,
}

var faint = color.Gray{215}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.Padding = 6
	for _, style := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.Legend.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label,
	} {
		style.Font.Variant = "Sans"
	}
	p.Legend.TextStyle.Font.Size = 10
	return p
}

func newGrid() *plotter.Grid {
	g := plotter.NewGrid()
	g.Horizontal.Color, g.Vertical.Color = faint, faint
	return g
}

// newLine returns the i-th curve of a plot.
func newLine(i int, points plotter.XYs) *plotter.Line {
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: palette[i%len(palette)], Width: 1.5}}
	if round := i / len(palette); round > 0 {
		line.Dashes = []vg.Length{vg.Length(8 / round), 2}
	}
	return line
}

// painter draws on a plot whose ranges are set by hand.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

func (f painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	f(c, x, y)
}

func box(left, bottom, right, top vg.Length) []vg.Point {
	return []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
}

// label fits a name on one short line. It keeps both ends, where names differ.
func label(name string) string {
	const half = 12
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, name))
	if len(runes) > 2*half+1 {
		return string(runes[:half]) + "…" + string(runes[len(runes)-half:])
	}
	return string(runes)
}
