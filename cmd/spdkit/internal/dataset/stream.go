package dataset

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/memory"
)

// A Filler gives put the next values of each of some arrays, until it has given them all.
type Filler func(put func(values ...[]float64) error) error

// Collect returns arrays with the values that fill gives to the first count of them.
func Collect(arrays []Output, count int, fill Filler) ([]Output, error) {
	arrays, total := slices.Clone(arrays), 0.0
	return arrays, fill(func(values ...[]float64) error {
		for i, a := range arrays[:count] {
			size, _ := array.Count(a.Shape)
			if a.Float == nil && len(values[i]) == size {
				arrays[i].Float = values[i]
				continue
			}
			if total += float64(size); a.Float == nil {
				if err := memory.Check("holding the result", 2*total); err != nil {
					return fmt.Errorf("%w; a .npy, .npz or .csv file is written in parts", err)
				}
			}
			arrays[i].Float = append(slices.Grow(a.Float, size-len(a.Float)), values[i]...)
		}
		return nil
	})
}

// Stream is Save for arrays of which the first count, one or two, get their values from fill. It
// holds none of those, unless the file is .mat. A .csv file has rows of so many values. An error of
// fill's own is returned as it is, and leaves no file.
func Stream(ctx context.Context, path string, arrays []Output, count, width int, fill Filler) error {
	if extension(path) == ".mat" {
		arrays, err := Collect(arrays, count, fill)
		if err != nil {
			return err
		}
		return Save(ctx, path, arrays...)
	}
	if !HoldsSeveral(path) {
		arrays = arrays[:1]
	}
	var own error
	err := atomicfile.Write(ctx, path, func(w io.Writer) (err error) {
		writers, finish := []io.Writer{w}, func() error { return nil }
		if HoldsSeveral(path) {
			var spare *os.File
			if count > 1 { // The first array, the smaller, waits beside the output, since an archive takes one at a time.
				if spare, err = os.CreateTemp(filepath.Dir(atomicfile.Target(path)), ".*.tmp"); err != nil {
					return err
				}
				defer os.Remove(spare.Name())
				defer spare.Close()
			}
			if writers, finish, err = startArchive(w, arrays, spare); err != nil {
				return err
			}
		}
		put := func(w io.Writer, values []float64) error {
			return WriteCSV(w, &array.Array{Shape: []int{len(values) / width, width}, Float: values})
		}
		if extension(path) != ".csv" {
			put = array.Encode[float64]
			for i, w := range writers {
				err = cmp.Or(err, npy.WriteHeader(w, arrays[i].Shape))
			}
		}
		own = fill(func(values ...[]float64) error {
			for i := 0; i < len(writers) && err == nil; i++ {
				err = put(writers[i], values[i])
			}
			return err
		})
		if err != nil {
			own = nil
		}
		if err = cmp.Or(err, own); err != nil {
			return err
		}
		return finish()
	})
	return cmp.Or(own, err)
}

// startArchive returns the writers of one array, or of two if there is a spare file for the first.
// finish adds what is in that, and the rest.
func startArchive(w io.Writer, arrays []Output, spare *os.File) (writers []io.Writer, finish func() error, err error) {
	z := npy.NewArchiveWriter(w)
	direct := arrays[0]
	if spare != nil {
		direct = arrays[1]
	}
	first, err := z.Create(direct.Name)
	if writers = []io.Writer{first}; spare != nil {
		writers = []io.Writer{spare, first}
	}
	return writers, func() (err error) {
		if spare != nil {
			if w, err = z.Create(arrays[0].Name); err == nil {
				_, err = io.Copy(w, io.NewSectionReader(spare, 0, math.MaxInt64))
			}
		}
		for _, a := range arrays[len(writers):] {
			err = cmp.Or(err, z.Add(a.Name, &a.Array))
		}
		return cmp.Or(err, z.Close())
	}, err
}

// Tiles writes a rows×cols .npy file whose blocks fill gives to put, in any order.
func Tiles(ctx context.Context, path string, rows, cols int, fill func(put func(top, left int, block *mat.Dense) error) error) error {
	var own error
	err := atomicfile.WriteFile(ctx, path, func(f *os.File) (err error) {
		var header bytes.Buffer
		_ = npy.WriteHeader(&header, []int{rows, cols}) // A buffer takes everything.
		_, err = f.Write(header.Bytes())
		own = fill(func(top, left int, block *mat.Dense) error {
			for i := 0; i < block.RawMatrix().Rows && err == nil; i++ {
				err = array.Encode(io.NewOffsetWriter(f, int64(header.Len())+8*(int64(top+i)*int64(cols)+int64(left))), block.RawRowView(i))
			}
			return err
		})
		if err != nil {
			own = nil
		}
		return cmp.Or(err, own)
	})
	return cmp.Or(own, err)
}
