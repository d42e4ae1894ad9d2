package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
)

// dataFlags say how to read a file.
type dataFlags struct {
	Var      string       `placeholder:"NAME" help:"The array that holds the data. A struct field is a.b."`
	LabelVar string       `placeholder:"NAME" help:"The array or column that holds the labels."`
	Labels   string       `placeholder:"FILE" help:"A file with a label for each item."`
	Kind     dataset.Kind `placeholder:"KIND" choices:"spd, sets, vectors" help:"What the items are: spd, sets or vectors."`
	Triangle string       `placeholder:"FORM" choices:"diagonal, strict, lower, lower-strict" help:"The last axis is a triangle, row by row: the upper with its diagonal, or strict; lower, or lower-strict."`
	Samples  string       `placeholder:"AXIS" choices:"rows, columns" help:"Where the samples of a set lie: rows or columns. MNE's trials have them in columns."`
	Decimal  string       `placeholder:"MARK" choices:"point, comma" help:"The decimal mark of a table in which 1.038 has two readings: point or comma."`
	Keep     []string     `placeholder:"COLUMN" help:"Columns of a table that are features, whatever they look like: by heading, or from 1."`
	Drop     []string     `placeholder:"COLUMN" help:"Columns to leave out."`
	Scale    *float64     `placeholder:"S" help:"Divide the values by S. The default is 255 for 8-bit images, and otherwise 1."`
}

// groupsFlag belongs to the commands that learn, or use what was learned.
type groupsFlag struct {
	Groups string `placeholder:"NAME|FILE" help:"Each item's subject or session: an array, a column or a file. The default is one named groups; none ignores that."`
}

// with returns opts that ask for the groups.
func (f groupsFlag) with(opts dataset.Options) dataset.Options {
	opts.Groups, opts.WantGroups = f.Groups, true
	return opts
}

// imageFlags say how to prepare images. A model carries its own.
type imageFlags struct {
	Size     string `placeholder:"HxW" help:"Resize images (folders: 20x20 by default), or give flat pixel vectors their shape."`
	Equalize bool   `help:"Equalise the histogram of each image."`
	Mirror   bool   `help:"Add each image's mirror image to its set."`
}

// load reads the data at path. opts holds what the command asks of it.
func (a *app) load(path string, data dataFlags, images imageFlags, opts dataset.Options) (*dataset.Data, error) {
	opts.Var, opts.LabelVar, opts.Labels, opts.Kind, opts.Triangle = data.Var, data.LabelVar, data.Labels, data.Kind, data.Triangle
	opts.Samples, opts.Decimal, opts.Keep, opts.Drop = strings.ToLower(data.Samples), strings.ToLower(data.Decimal), data.Keep, data.Drop
	opts.Equalize, opts.Mirror = images.Equalize, images.Mirror
	opts.Workers, opts.Warn, opts.Progress = a.engine.Workers(), a.warn, a.bar.track("reading images")
	if err := positive("scale", data.Scale); err != nil {
		return nil, err
	}
	opts.Scale = valueOf(data.Scale)
	if images.Size != "" {
		var err error
		if opts.Height, opts.Width, err = dataset.ParseSize(images.Size); err != nil {
			return nil, err
		}
	}
	d, err := dataset.Load(a.ctx, path, opts)
	if err != nil {
		return nil, err
	}
	line := path + ": " + strings.Join(append([]string{describe(d)}, d.Reading...), "; ")
	a.inputs = append(a.inputs, line)
	a.note("read %s", line)
	return d, nil
}

// loadBatch reads symmetric matrices. The batch shares the data's values.
func (a *app) loadBatch(path string, flags dataFlags, opts dataset.Options) (*dataset.Data, *linalg.Batch, error) {
	d, err := a.loadSquare(path, flags, opts)
	if err != nil {
		return nil, nil, err
	}
	batch, err := batchOf(path, d)
	return d, batch, err
}

// loadSquare reads data that must be matrices.
func (a *app) loadSquare(path string, flags dataFlags, opts dataset.Options) (*dataset.Data, error) {
	opts.Prefer = dataset.SPD
	d, err := a.load(path, flags, imageFlags{}, opts)
	if err != nil {
		return nil, err
	}
	return d, checkSquare(path, d)
}

func checkSquare(path string, d *dataset.Data) error {
	switch d.Kind {
	case dataset.Sets:
		return fmt.Errorf("%s: holds %s, not matrices; turn sets into matrices with spdkit embed", path, describe(d))
	case dataset.Vectors:
		return fmt.Errorf("%s: holds %s, not square matrices; if each row is a matrix, add --kind spd", path, describe(d))
	}
	return nil
}

// batchOf returns the matrices of d, if they are all finite and symmetric.
func batchOf(path string, d *dataset.Data) (*linalg.Batch, error) {
	if err := checkSquare(path, d); err != nil {
		return nil, err
	}
	batch, err := matricesOf(d)
	return batch, blame(path, d, err)
}

// matricesOf is linalg.NewBatch for data that is matrices, at their precision and on one thread.
func matricesOf(d *dataset.Data) (*linalg.Batch, error) {
	batch := linalg.BatchOn(d.N, d.Dim, d.Values)
	batch.SetPrecision(d.Precision)
	one, err := kernels.NewEngine(kernels.Options{Backend: kernels.Backends()[0], Workers: 1})
	if err != nil {
		return batch, err
	}
	return batch, linalg.With(one, func(w *linalg.Workspace) error {
		_, err := w.CheckEntries(context.Background(), batch)
		return err
	})
}

// itemsOf returns data of any kind in the form that the learners take.
func itemsOf(path string, d *dataset.Data) (model.Data, error) {
	items, err := checkedItems(d)
	return items, blame(path, d, err)
}

// checkedItems is itemsOf with errors that give items by index.
func checkedItems(d *dataset.Data) (items model.Data, err error) {
	switch items.Groups = d.Groups; d.Kind {
	case dataset.Vectors:
		if i := slices.IndexFunc(d.Values, func(v float64) bool { return math.Abs(v) > maxValue }); i >= 0 {
			err = &linalg.MatrixError{Index: i / d.Dim, Err: fmt.Errorf("holds %g, beyond the limit of %g; divide the data with --scale", d.Values[i], maxValue)}
		}
		items.Vectors = mat.NewDense(d.N, d.Dim, d.Values)
	case dataset.Sets:
		if items.Sets = d.Sets(); d.Dim > maxFeatures {
			err = fmt.Errorf("holds sets %s, beyond the limit of %d pixels or features; shrink images with --size", itemSize(d.Kind, d.Dim, d.Preprocessing), maxFeatures)
		}
	default:
		items.SPD, err = matricesOf(d)
	}
	return items, err
}

// maxValue bounds the values of vectors, so that sums of their squares are finite.
const maxValue = 1e150

// maxFeatures bounds the images of a set. One matrix of that order takes 2 GiB.
const maxFeatures = 128 * 128

// describe says what d holds, as in "80 sets of 20×20 images".
func describe(d *dataset.Data) string {
	text := count(d.N, nouns[d.Kind]) + " " + itemSize(d.Kind, d.Dim, d.Preprocessing)
	if d.Lead != nil {
		text += " over " + array.FormatShape(d.Lead)
	}
	return text
}

// itemSize spells the size of an item, as in "of 20×20 images".
func itemSize(kind dataset.Kind, dim int, p model.Preprocessing) string {
	switch {
	case kind == dataset.SPD:
		return fmt.Sprintf("of %d×%d", dim, dim)
	case kind == dataset.Vectors:
		return "of " + count(dim, "value")
	case p.Height > 0:
		return fmt.Sprintf("of %d×%d images", p.Height, p.Width)
	}
	return "with " + count(dim, "feature")
}

// positive refuses a flag that is given and is not a positive, finite number.
func positive[T int | float64](flag string, value *T) error {
	if value != nil && !(*value > 0 && float64(*value) <= math.MaxFloat64) {
		return fmt.Errorf("--%s %v: give a positive number", flag, *value)
	}
	return nil
}

// valueOf returns the value of an optional flag, or zero if it was not given.
func valueOf[T any](flag *T) (value T) {
	if flag != nil {
		return *flag
	}
	return value
}
