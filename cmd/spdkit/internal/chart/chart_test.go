package chart

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// texts returns every string in the SVG of some charts, which must be well formed.
func texts(t *testing.T, charts ...Chart) (found []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := Save(t.Context(), path, charts...); err != nil {
		t.Fatal(err)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(raw), "NaN") {
		t.Error("a coordinate is NaN")
	}
	for d := xml.NewDecoder(strings.NewReader(string(raw))); ; {
		token, err := d.Token()
		if err == io.EOF {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			found = append(found, string(text))
		}
	}
}

func expect(t *testing.T, found []string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !slices.Contains(found, text) {
			t.Errorf("%q is not drawn", text)
		}
	}
}

func diagonal(n int) (classes []string, counts [][]int) {
	for i := range n {
		classes, counts = append(classes, fmt.Sprint("person ", i)), append(counts, make([]int, n))
		counts[i][i], counts[i][(7*i+3)%n] = 40, i%9
	}
	return classes, counts
}

func TestNamesStayText(t *testing.T) {
	classes := []string{`$\frac{a$`, "<b>&amp;", "two\nlines\x00", "é" + strings.Repeat("x", 500) + "z"}
	counts := [][]int{{17, 0, 0, 0}, {0, 0, 0, 0}, {1, 0, 23, 0}, {0, 0, 0, 5}}
	expect(t, texts(t, Confusion("lem", classes, counts)),
		classes[0], classes[1], "two lines ", "éxxxxxxxxxxx…xxxxxxxxxxxz", "17", "23")
}

func TestManyClassesKeepABoundedPicture(t *testing.T) {
	classes, counts := diagonal(47)
	expect(t, texts(t, Confusion("lem", classes, counts)), classes...)

	classes, counts = diagonal(1595)
	path := filepath.Join(t.TempDir(), "chart.PNG")
	if err := Save(t.Context(), path, Confusion("lem", classes, counts)); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if c, err := png.DecodeConfig(f); err != nil || c.Width > 2000 || c.Height > 2000 {
		t.Errorf("%d×%d, %v", c.Width, c.Height, err)
	}
}

func TestFiguresAreDrawn(t *testing.T) {
	expect(t, texts(t, Accuracy([]Score{{"lem", 89.75, 3.5}, {"leml", 100, 0}})), "lem", "89.75 ± 3.50", "100.00 ± 0.00")
	expect(t, texts(t, ROC([]Curve{{"lem", []float64{0, 0.2, 1}, []float64{0, 0.9, 1}}})), "lem")
}

func TestConvergenceTakesAnyHistory(t *testing.T) {
	expect(t, texts(t, Convergence([]float64{0, 1, 2}, []float64{9, math.Inf(1), 4}, []float64{1, 2e-5, 0})...), "1e-5", "1e0")
	for _, gap := range []float64{0, math.NaN(), math.Inf(1)} {
		charts := Convergence([]float64{0}, []float64{0}, []float64{gap})
		if expect(t, texts(t, charts...), "Objective"); len(charts) != 1 {
			t.Errorf("a gap of %v has a chart", gap)
		}
	}
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	for name, ok := range map[string]bool{"a.png": true, "a.svg": true, "a.txt": false, "a": false, "missing/a.png": false} {
		if err := Check(filepath.Join(dir, name)); (err == nil) != ok {
			t.Errorf("%s: %v", name, err)
		}
	}
}
