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
	return atomicfile.Write(ctx, path, func(w io.Writer) error {
		switch extension(path) {
		case ".npy":
			return streamNPY(arrays, fill, w)
		case ".csv":
			return fill(func(values ...[]float64) error {
				return WriteCSV(w, &array.Array{Shape: []int{len(values[0]) / width, width}, Float: values[0]})
			})
		}
		z := npy.NewArchiveWriter(w)
		last, err := z.Create(arrays[count-1].Name)
		if err == nil && count == 1 {
			err = streamNPY(arrays, fill, last)
		} else if err == nil {
			err = streamTwo(z, last, filepath.Dir(atomicfile.Target(path)), arrays, fill)
		}
		return cmp.Or(err, finishNPZ(z, arrays[count:]))
	})
}

// streamNPY writes the first of some arrays, each to its own writer.
func streamNPY(arrays []Output, fill Filler, writers ...io.Writer) (err error) {
	for i, w := range writers {
		err = cmp.Or(err, npy.WriteHeader(w, arrays[i].Shape))
	}
	return fill(func(values ...[]float64) error {
		for i, w := range writers {
			err = cmp.Or(err, array.Encode(w, values[i]))
		}
		return err
	})
}

// streamTwo writes the second array to its entry of z. The first, the smaller, waits in dir, since
// an archive takes one at a time.
func streamTwo(z *npy.ArchiveWriter, second io.Writer, dir string, arrays []Output, fill Filler) error {
	spare, err := os.CreateTemp(dir, ".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(spare.Name())
	defer spare.Close()
	if err := streamNPY(arrays, fill, spare, second); err != nil {
		return err
	}
	first, err := z.Create(arrays[0].Name)
	if err == nil {
		_, err = io.Copy(first, io.NewSectionReader(spare, 0, math.MaxInt64))
	}
	return err
}

// Tiles writes a rows×cols .npy file whose blocks fill gives to put, in any order.
func Tiles(ctx context.Context, path string, rows, cols int, fill func(put func(top, left int, block *mat.Dense) error) error) error {
	return atomicfile.WriteFile(ctx, path, func(f *os.File) error {
		var header bytes.Buffer
		_ = npy.WriteHeader(&header, []int{rows, cols}) // A buffer takes everything.
		_, err := f.Write(header.Bytes())
		return fill(func(top, left int, block *mat.Dense) error {
			for i := 0; i < block.RawMatrix().Rows && err == nil; i++ {
				err = array.Encode(io.NewOffsetWriter(f, int64(header.Len())+8*(int64(top+i)*int64(cols)+int64(left))), block.RawRowView(i))
			}
			return err
		})
	})
}
