package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/linalg"
)

// outputFlag is the destination of a command whose result is one array.
type outputFlag struct {
	Output string `short:"o" placeholder:"FILE" help:"Write to a .npy, .npz, .mat or .csv file. The default is CSV on standard output."`
}

// check finds out before the work whether its result could be written.
func (o outputFlag) check() error {
	if o.Output == "" {
		return nil
	}
	return dataset.CheckOutput(o.Output, 1)
}

// labelOptions asks for labels only if the output has room to pass them on.
func (o outputFlag) labelOptions(a *app) dataset.Options {
	if dataset.HoldsSeveral(o.Output) {
		return dataset.Options{SpareLabels: true}
	}
	a.ignore("only .npz and .mat outputs carry labels", "labels")
	return dataset.Options{SkipLabels: true}
}

// perItem returns an array with an entry of the given shape for each item of d.
// One item in gives one item out.
func perItem(name string, d *dataset.Data, values []float64, shape ...int) dataset.Output {
	if !d.Single {
		shape = append([]int{d.N}, shape...)
	}
	return dataset.Numbers(name, values, shape...)
}

// withLabels returns x, followed by the labels of d if it has any.
func withLabels(x dataset.Output, d *dataset.Data) []dataset.Output {
	if d.Labels == nil {
		return []dataset.Output{x}
	}
	names, whole := make([]string, d.N), make([]int64, 0, d.N)
	for i, class := range d.Labels {
		names[i] = d.Classes[class]
		// MATLAB files hold doubles, which keep any 32-bit number.
		if n, err := strconv.ParseInt(names[i], 10, 32); err == nil && strconv.FormatInt(n, 10) == names[i] {
			whole = append(whole, n)
		}
	}
	y := dataset.Strings("y", names)
	if len(whole) == d.N {
		y.Text, y.Int = nil, whole
	}
	return []dataset.Output{x, y}
}

// fits refuses a result that is beyond the limit on arrays, before it is made.
func fits(shape ...int) error {
	if _, err := array.Count(shape); err != nil {
		return fmt.Errorf("the result would be %s, beyond the limit of %d values; work on part of the data at a time", array.FormatShape(shape), array.MaxValues)
	}
	return nil
}

// written is the JSON result of a command that makes arrays.
type written struct {
	Output  string  `json:"output,omitempty"`
	Shape   []int   `json:"shape"`
	Values  numbers `json:"values,omitempty"`  // Row-major; only without -o.
	Indices []int   `json:"indices,omitempty"` // Likewise, for dist --top.
	Failed  []int   `json:"failed,omitempty"`
}

// numbers is a JSON array in which NaN is null.
type numbers []float64

func (x numbers) MarshalJSON() ([]byte, error) {
	present := make([]*float64, len(x))
	for i := range x {
		if !math.IsNaN(x[i]) {
			present[i] = &x[i]
		}
	}
	return json.Marshal(present)
}

// save writes arrays to path. Without a path, it prints the first.
func (a *app) save(path string, arrays ...dataset.Output) error {
	first := arrays[0]
	result := written{Output: path, Shape: first.Shape, Failed: a.failed}
	switch {
	case path != "":
		if err := dataset.Save(a.ctx, path, arrays...); err != nil {
			return err
		}
	case a.JSON:
		result.Values = first.Float
	default:
		a.bar.clear()
		return dataset.WriteCSV(a.stdout, &first.Array)
	}
	return a.print(result, func(io.Writer) {})
}

// flat returns the values of m in row-major order, without a copy if it can.
func flat(m *mat.Dense) []float64 {
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		raw = mat.DenseCopyOf(m).RawMatrix()
	}
	return raw.Data[:raw.Rows*raw.Cols]
}

// saveMatrices writes a matrix for each item of d.
func (a *app) saveMatrices(path string, d *dataset.Data, matrices linalg.Collection) error {
	side := matrices.Dim()
	if err := fits(d.N, side, side); err != nil {
		return err
	}
	return a.compute("expanding", func(w *linalg.Workspace) error {
		batch, err := w.Dense(a.ctx, matrices)
		if err != nil {
			return err
		}
		return a.save(path, withLabels(perItem("X", d, batch.Data(), side, side), d)...)
	})
}

// checkTable finds out before the work whether saveTable could write what it names to path.
func checkTable(path, what string) error {
	if path != "" && !dataset.HoldsSeveral(path) && !strings.EqualFold(filepath.Ext(path), ".csv") {
		return fmt.Errorf("cannot write %s: the result is %s; use .csv, .npz or .mat", path, what)
	}
	return outputFlag{path}.check()
}

// saveTable writes n rows under a header as CSV, to path or without --json to standard output. A path
// that holds several arrays gets those instead.
func (a *app) saveTable(path string, header []string, n int, row func(i int) ([]string, []float64), arrays ...dataset.Output) error {
	write := func(w io.Writer) error {
		t := table.NewWriter(w)
		err := t.Row(header, nil)
		for i := 0; i < n && err == nil; i++ {
			err = t.Row(row(i))
		}
		return cmp.Or(err, t.Flush())
	}
	switch {
	case dataset.HoldsSeveral(path):
		return dataset.Save(a.ctx, path, arrays...)
	case path != "":
		return atomicfile.Write(a.ctx, path, write)
	case a.JSON:
		return nil
	}
	a.bar.clear()
	return write(a.stdout)
}
