package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/model"
)

func saved(t *testing.T, name string, outputs ...Output) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := Save(t.Context(), path, outputs...); err != nil {
		t.Fatal(err)
	}
	return path
}

func written(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, path string, opts Options) *Data {
	t.Helper()
	d, err := Load(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// describeLoad spells out the result of Load, or its error.
func describeLoad(path string, opts Options) string {
	d, err := Load(context.Background(), path, opts)
	if err != nil {
		return err.Error()
	}
	var values any = d.Values
	if d.Kind == Sets {
		var sets [][]float64
		for i := range d.N {
			sets = append(sets, d.Sets().Set(nil, i))
		}
		values = sets
	}
	return fmt.Sprintf("%v %d of %d: %v %v %v", d.Kind, d.N, d.Dim, values, d.Labels, d.Classes)
}

func TestSaveReadsBack(t *testing.T) {
	// Slight asymmetry shows whether rows and columns keep their places.
	values := []float64{2, 0.1, 0.1 + 1e-9, 3, 4, -1, -1, 5, 1, 0, 0, 1e-300}
	for _, ext := range []string{".npy", ".npz", ".MAT", ".csv"} {
		for _, c := range []struct {
			out    Output
			kind   Kind
			n, dim int
		}{
			{Numbers("X", values[:4], 2, 2), SPD, 1, 2},
			{Numbers("X", values[:4], 1, 2, 2), SPD, 1, 2},
			{Numbers("X", values, 3, 2, 2), SPD, 3, 2},
			{Numbers("X", values[:10], 5, 2), Vectors, 5, 2},
		} {
			d := load(t, saved(t, "a"+ext, c.out), Options{})
			single := c.kind == SPD && len(c.out.Shape) == 2
			if d.Kind != c.kind || d.N != c.n || d.Dim != c.dim || d.Single != single || !slices.Equal(d.Values, c.out.Float) {
				t.Errorf("%s %v: got %+v", ext, c.out.Shape, d)
			}
		}
	}
}

func TestCheckOutput(t *testing.T) {
	dir := t.TempDir()
	for name, arrays := range map[string]int{"a.txt": 1, "a.npy": 2, "no/a.npz": 1} {
		if CheckOutput(filepath.Join(dir, name), arrays) == nil {
			t.Errorf("%s was accepted for %d arrays", name, arrays)
		}
	}
	if err := CheckOutput(filepath.Join(dir, "a.mat"), 2); err != nil {
		t.Error(err)
	}
}

func TestArrays(t *testing.T) {
	x := func(shape ...int) Output { return Numbers("X", []float64{0, 51, 102, 153, 204, 255, 0, 0}, shape...) }
	y := Numbers("y", []float64{10, 9}, 2)
	for _, c := range []struct {
		outputs []Output
		opts    Options
		want    string
	}{
		{[]Output{x(2, 1, 2, 2), y}, Options{}, "sets 2 of 4: [[0 0.2 0.4 0.6] [0.8 1 0 0]] [1 0] [9 10]"},
		{[]Output{x(2, 1, 2, 2)}, Options{Scale: 51, Mirror: true}, "[[0 1 2 3 1 0 3 2] [4 5 0 0 5 4 0 0]]"},
		{[]Output{x(2, 1, 2, 2)}, Options{Fitted: &model.Preprocessing{Height: 2, Width: 2, Equalize: true, Scale: 1, EightBit: true}}, "[[0 85 170 255] [128 255 0 0]]"},
		{[]Output{x(2, 1, 2, 2)}, Options{Height: 1, Width: 1}, "sets 2 of 1"},
		{[]Output{x(2, 2, 2)}, Options{}, "item 0, that is not symmetric"},
		{[]Output{x(2, 2, 2)}, Options{Kind: Sets}, "sets 2 of 2"},
		{[]Output{x(2, 2, 2)}, Options{Height: 2, Width: 2}, "sets 1 of 4"},
		{[]Output{x(2, 1, 4)}, Options{Mirror: true}, "give it with --size"},
		{[]Output{x(2, 1, 4)}, Options{Height: 3, Width: 3}, "vectors of 4 values"},
		{[]Output{x(2, 4), Strings("y", []string{"b10", "B9"})}, Options{}, "[1 0] [B9 b10]"},
		{[]Output{x(2, 4)}, Options{NeedLabels: true}, "has no labels"},
		{[]Output{x(2, 4), Numbers("arr_1", []float64{1, 2}, 2)}, Options{NeedLabels: true}, "--label-var from arr_1"},
		{[]Output{x(2, 1, 2, 2)}, Options{Prefer: SPD, Fitted: &model.Preprocessing{Scale: 1}}, "spdkit embed"},
		{[]Output{x(2, 1, 4)}, Options{Fitted: &model.Preprocessing{Height: 3, Width: 3}}, "the model's 3x3 images"},
		{[]Output{x(8, 1), y}, Options{}, "2 labels for 8 items"},
		{[]Output{x(8, 1), y}, Options{SkipLabels: true}, "vectors 8 of 1"},
		{[]Output{x(4, 2), y, Numbers("set", []float64{7, 3, 7, 7}, 4)}, Options{}, "[[0.4 0.6] [0 0.2 0.8 1 0 0]] [1 0]"},
		{[]Output{x(2, 4)}, Options{Var: "P"}, "give --var one of X"},
		{[]Output{Numbers("X", []float64{1, math.NaN()}, 2, 1)}, Options{}, "holds NaN at"},
		{[]Output{Numbers("X", nil, 0, 3, 3)}, Options{}, "X is empty"},
		{[]Output{Numbers("X", []float64{1, 2, 3, 4, 5, 6, 4, 5, 6, 7, 8, 9}, 2, 2, 3)}, Options{}, "spd 3 of 2"},
	} {
		for _, name := range []string{"a.npz", "a.mat"} {
			if name == "a.mat" && len(c.outputs[0].Shape) == 3 && c.outputs[0].Shape[1] != c.outputs[0].Shape[2] {
				continue // There such an array is features × images × sets.
			}
			if got := describeLoad(saved(t, name, c.outputs...), c.opts); !strings.Contains(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestMissingAndCancelled(t *testing.T) {
	if _, err := Load(t.Context(), filepath.Join(t.TempDir(), "a.npy"), Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, written(t, "a.csv", "1"), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestParseSize(t *testing.T) {
	if h, w, err := ParseSize("24X40"); h != 24 || w != 40 || err != nil {
		t.Errorf("got %d, %d, %v", h, w, err)
	}
	for _, s := range []string{"", "20", "0x5", "2x2x2", "99999x1"} {
		if _, _, err := ParseSize(s); err == nil {
			t.Errorf("%q was accepted", s)
		}
	}
}
