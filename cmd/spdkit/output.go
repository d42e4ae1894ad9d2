package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/memory"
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
	if d.Lead != nil {
		shape = slices.Concat(d.Lead, shape)
	} else if !d.Single {
		shape = append([]int{d.N}, shape...)
	}
	return dataset.Numbers(name, values, shape...)
}

// labelsOf returns the labels of d as an array, if it has any.
func labelsOf(d *dataset.Data) []dataset.Output {
	if d.Labels == nil {
		return nil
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
	return []dataset.Output{y}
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
		if err := memory.Check("printing the result as JSON", 28, first.Len()); err != nil {
			return fmt.Errorf("%w; write it to a file with -o", err)
		}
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

// saveParts writes results for each item of d, which f computes for the items lo to hi − 1 at a time.
// It gives the values of each of the arrays. last runs when they are
// all known, and its error leaves no file.
func (a *app) saveParts(path string, d *dataset.Data, arrays []dataset.Output, f func(lo, hi int) ([][]float64, error), last func() error) error {
	first := &arrays[0]
	if err := fits(first.Shape...); err != nil {
		return err
	}
	size, _ := array.Count(first.Shape)
	count, width := len(arrays), size/d.N
	fill := func(put func(...[]float64) error) error {
		progress := a.bar.track(a.parsed.Selected().Name)
		var writing errgroup.Group // A part is written while the next is computed.
		defer writing.Wait()
		for lo, hi := range d.Spans(width) {
			values, err := f(lo, hi)
			if err = cmp.Or(writing.Wait(), err, a.ctx.Err()); err != nil {
				return err
			}
			if writing.Go(func() error { return put(values...) }); progress != nil {
				progress(hi, d.N)
			}
		}
		if err := writing.Wait(); err != nil {
			return err
		}
		return last()
	}
	if d.Lead != nil && !a.JSON && path == "" {
		first.Shape = []int{d.N, width}
	}
	if arrays = append(arrays, labelsOf(d)...); path == "" || d.Single {
		arrays, err := dataset.Collect(arrays, count, fill)
		if err != nil {
			return err
		}
		return a.save(path, arrays...)
	}
	if err := dataset.Stream(a.ctx, path, arrays, count, width, fill); err != nil {
		return err
	}
	return a.print(written{Output: path, Shape: first.Shape, Failed: a.failed}, func(io.Writer) {})
}

// checkTable finds out before the work whether saveTable could write what it names to path.
func checkTable(path, what string) error {
	if path != "" && !dataset.HoldsSeveral(path) && !strings.EqualFold(filepath.Ext(path), ".csv") {
		return fmt.Errorf("cannot write %s: the result is %s; use .csv, .npz or .mat", path, what)
	}
	return outputFlag{path}.check()
}

// rows gives put each row of a table in turn.
type rows func(put func(text []string, numbers []float64) error) error

func rowsOf(n int, row func(i int) ([]string, []float64)) rows {
	return func(put func([]string, []float64) error) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = put(row(i))
		}
		return err
	}
}

// saveTable writes rows under a header as CSV, to path or without --json to standard output. A path
// that holds several arrays gets those instead.
func (a *app) saveTable(path string, header []string, fill rows, arrays ...dataset.Output) error {
	write := func(w io.Writer) error {
		t := table.NewWriter(w)
		put := func(text []string, numbers []float64) error {
			if path == "" { // It may reach a terminal, even through a pipe.
				text = slices.Clone(text)
				for i := range text {
					text[i] = harmless(text[i])
				}
			}
			return t.Row(text, numbers)
		}
		if err := put(header, nil); err != nil {
			return err
		}
		return cmp.Or(fill(put), t.Flush())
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
