package dataset

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

// Kind is what the items of a data set are. The empty Kind is "not stated".
type Kind = pipeline.Kind

// The kinds of data.
const (
	SPD     = pipeline.SPD // Symmetric matrices. Load does not require them to be definite.
	Sets    = pipeline.Sets
	Vectors = pipeline.Vectors
)

// Options control Load. The zero value takes the one sensible reading.
type Options struct {
	Var        string   // --var
	LabelVar   string   // --label-var: an array, or a column of a table.
	Labels     string   // --labels: the path of a labels file.
	Groups     string   // --groups: an array or column, the path of a file, or "none". "" takes one named groups.
	Kind       Kind     // --kind: the data is read as this or refused.
	Triangle   string   // --triangle: one of Triangles, for rows that are triangles.
	Samples    string   // --samples: "rows" or "columns", as the file's author sees a set.
	Decimal    string   // --decimal: "point" or "comma", the decimal mark of a table.
	Keep, Drop []string // --keep, --drop: columns, by heading or from 1, that are features or are not.

	Height, Width int     // --size
	Equalize      bool    // --equalize
	Mirror        bool    // --mirror
	Scale         float64 // --scale: values are divided by it. 0 chooses 255 or 1.

	// Prefer is the kind that the command works on. It settles a choice between
	// readings, but data that is plainly of another kind still loads as that.
	Prefer Kind

	// Plain says that sets will become plain covariances, for which only an image's shape makes pixels.
	Plain bool
	// Axes says that the command keeps the leading axes of matrices.
	Axes bool
	// InParts says that the command asks for the data through [Data.Part], so a large .npy may stay on the disk.
	InParts bool
	// Columns are the features that a table with headings must have, in the order wanted. Without
	// Fitted, they only put in order a table that has just those.
	Columns []string

	// Fitted is a model's preprocessing. It replaces Height, Width, Equalize
	// and Mirror, and Scale and Samples unless those are set.
	Fitted *model.Preprocessing

	WantGroups bool // Groups are read.
	NeedLabels bool // Unlabelled data is an error.
	SkipLabels bool // Labels are not wanted, so bad ones are no error.
	// SpareLabels makes unusable labels a warning, unless a flag named them.
	SpareLabels bool

	Workers  int                   // For decoding images. 0 means GOMAXPROCS.
	Warn     func(message string)  // Optional.
	Progress func(done, total int) // Optional; counts image files. Calls never overlap.
}

// maxSide bounds --size, far above any size whose covariance fits in memory.
const maxSide = 4096

// ParseSize reads a value of --size: height, then width, as in "20x30".
func ParseSize(s string) (height, width int, err error) {
	h, w, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(s), "×", "x"), "x")
	height, errH := strconv.Atoi(h)
	width, errW := strconv.Atoi(w)
	if errH != nil || errW != nil || min(height, width) < 1 || max(height, width) > maxSide {
		return 0, 0, fmt.Errorf("--size %q: give the height and width, each from 1 to %d, as in 20x20", s, maxSide)
	}
	return height, width, nil
}

// settle fills in defaults and checks the values.
func (o *Options) settle() error {
	if p := o.Fitted; p != nil {
		o.Height, o.Width, o.Equalize, o.Mirror = p.Height, p.Width, p.Equalize, p.Mirror
		o.Scale, o.Samples = cmp.Or(o.Scale, p.Scale), cmp.Or(o.Samples, p.Samples)
	}
	o.Kind = Kind(strings.ToLower(string(o.Kind)))
	if o.Triangle != "" && o.Kind == "" {
		o.Kind = SPD
	}
	if o.Kind != "" {
		o.Prefer = o.Kind
	}
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	switch {
	case !slices.Contains([]Kind{"", SPD, Sets, Vectors}, o.Kind):
		return fmt.Errorf("--kind: unknown kind %q; use spd, sets or vectors", o.Kind)
	case !(o.Scale >= 0) || math.IsInf(o.Scale, 0):
		return fmt.Errorf("--scale %v: give a positive number to divide the values by", o.Scale)
	case o.Triangle != "" && !slices.Contains(Triangles, o.Triangle):
		return fmt.Errorf("--triangle %q: use one of %s", o.Triangle, strings.Join(Triangles, ", "))
	case o.Samples != "" && o.Samples != "rows" && o.Samples != "columns":
		return fmt.Errorf("--samples %q: use rows or columns", o.Samples)
	case o.Decimal != "" && o.Decimal != "point" && o.Decimal != "comma":
		return fmt.Errorf("--decimal %q: use point or comma", o.Decimal)
	}
	return nil
}

// warner returns a function that formats warnings about path.
func (o *Options) warner(path string) warnFunc {
	return func(format string, args ...any) {
		if o.Warn != nil {
			o.Warn(path + ": " + fmt.Sprintf(format, args...))
		}
	}
}

type warnFunc func(format string, args ...any)
