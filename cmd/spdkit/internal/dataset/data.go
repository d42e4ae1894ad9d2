// Package dataset is the one path by which data, labels, splits and pairs are
// loaded from files and results are saved. docs/formats.md gives its rules.
//
// Errors are meant for users: they name the file, the item and the flag to use.
package dataset

import (
	"slices"
	"strconv"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/pixels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// Data is a non-empty collection of items of one kind. Its values are finite, except
// that in a batch of matrices some may be not finite or not symmetric: linalg.NewBatch
// lists those.
type Data struct {
	Kind   Kind
	N      int  // The number of items.
	Dim    int  // The side of a matrix, or the features of a vector or image.
	Single bool // The input was one item rather than a batch.

	// Values holds N×Dim×Dim matrices or N×Dim vectors, row-major. It is nil
	// for sets, which Sets gives.
	Values []float64

	// Lead is the leading axes, if there are several, over which matrices lie. Their product is N.
	Lead []int
	// Columns are the headings of the features, if a table gave them.
	Columns []string
	// Reading says how the file was read, beyond the kind and size of its items.
	Reading []string

	Precision linalg.Precision // Of the matrices in the file.

	Names   []string // Folder paths or ids. Nil if items have only their index; see Name.
	Labels  []int    // Each item's index in Classes. Nil if unlabelled.
	Groups  []int    // Each item's subject or session, from 0. Nil if there are none.
	Classes []string // In numerical order if all are numbers, else in natural order.

	Preprocessing model.Preprocessing

	sets     rawSets // Each images × features.
	prepared spd.Sets
	packing  triangle   // Of the matrices in the file, if they are triangles.
	file     *largeFile // Where the values are, if they are not here.
}

// Name returns the name of item i, or its index if it has none.
func (d *Data) Name(i int) string {
	if d.Names == nil {
		return strconv.Itoa(i)
	}
	return d.Names[i]
}

// Sets returns the sets, preprocessed: all of them, or a sample if they are on the disk.
func (d *Data) Sets() spd.Sets { return d.prepared }

// deepen turns 8-bit pixels into 16-bit levels.
func (d *Data) deepen() {
	for _, set := range d.sets {
		set.Float = memory.Make[float64]("holding 16-bit images", len(set.Byte))
		pixels.Deepen(set.Float, set.Byte)
		set.Byte = nil
	}
	d.Preprocessing.SixteenBit = true
}

// rawSets is sets as they were read.
type rawSets []*array.Array

func (s rawSets) Len() int { return len(s) }

func (s rawSets) Dims(i int) (samples, features int) { return s[i].Shape[0], s[i].Shape[1] }

func (s rawSets) Set(dst []float64, i int) []float64 {
	if s[i].Byte == nil {
		return s[i].Float
	}
	dst = slices.Grow(dst[:0], len(s[i].Byte))[:len(s[i].Byte)]
	for j, v := range s[i].Byte {
		dst[j] = float64(v)
	}
	return dst
}
