package dataset

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
	"github.com/spdkit/spdkit/internal/format/matfile"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/memory"
)

// Output is a named array to save. Load finds the data under the name "X" and
// labels under "y".
type Output struct {
	Name string
	array.Array
}

// Numbers returns an Output that shares the row-major values: d×d for a matrix,
// n×d×d for a batch, n×d for vectors.
func Numbers(name string, values []float64, shape ...int) Output {
	return Output{name, array.Array{Shape: shape, Float: values}}
}

// Strings returns an Output that is a list of text.
func Strings(name string, values []string) Output {
	return Output{name, array.Array{Shape: []int{len(values)}, Text: values}}
}

// CheckOutput reports, before the work is done, whether Save could write that
// many arrays to path.
func CheckOutput(path string, arrays int) error {
	switch ext := extension(path); {
	case HoldsSeveral(path):
	case arrays != 1:
		return fmt.Errorf("cannot write %s: the result is %d arrays; use .npz or .mat", path, arrays)
	case ext != ".npy" && ext != ".csv":
		return fmt.Errorf("cannot write %s: the name must end in .npy, .npz, .mat or .csv", path)
	}
	return atomicfile.Check(path)
}

// HoldsSeveral reports whether the format of path can hold more than one array.
func HoldsSeveral(path string) bool { return extension(path) == ".npz" || extension(path) == ".mat" }

// Save replaces the file at path atomically, in the format of its extension. It
// does not modify the outputs. In .mat a batch is d×d×n; in .csv it has a row
// for each matrix, and there is no header.
func Save(ctx context.Context, path string, outputs ...Output) error {
	if err := CheckOutput(path, len(outputs)); err != nil {
		return err
	}
	return atomicfile.Write(ctx, path, func(w io.Writer) error {
		switch extension(path) {
		case ".npy":
			return npy.Write(w, &outputs[0].Array)
		case ".npz":
			return finishNPZ(npy.NewArchiveWriter(w), outputs)
		case ".mat":
			return writeMAT(w, outputs)
		}
		return WriteCSV(w, &outputs[0].Array)
	})
}

func finishNPZ(z *npy.ArchiveWriter, outputs []Output) error {
	for _, out := range outputs {
		if err := z.Add(out.Name, &out.Array); err != nil {
			return err
		}
	}
	return z.Close()
}

func writeMAT(w io.Writer, outputs []Output) error {
	if err := matfile.WriteHeader(w); err != nil {
		return err
	}
	for _, out := range outputs {
		a := &out.Array
		// The file reverses all axes; rows and columns must keep their places.
		if n := len(a.Shape); n >= 2 {
			memory.Must("the result in MATLAB's order", a.Len())
			a = &array.Array{Shape: slices.Clone(a.Shape), Float: slices.Clone(a.Floats()), Text: slices.Clone(a.Text)}
			a.Transpose(a.Shape[n-2], a.Shape[n-1])
			slices.Reverse(a.Shape[n-2:])
		}
		if err := matfile.WriteVariable(w, out.Name, a); err != nil {
			return err
		}
	}
	return nil
}

// WriteCSV writes numbers as Save does to a .csv file.
func WriteCSV(w io.Writer, a *array.Array) error {
	width := max(1, a.Len()/max(1, a.Shape[0]))
	t := table.NewWriter(w)
	for row := range slices.Chunk(a.Floats(), width) {
		if err := t.Row(nil, row); err != nil {
			return err
		}
	}
	return t.Flush()
}
