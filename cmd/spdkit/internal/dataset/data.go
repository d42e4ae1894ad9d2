// Package dataset is the one path by which data, labels, splits and pairs are
// loaded from files and results are saved. docs/formats.md gives its rules.
//
// Errors are meant for users: they name the file, the item and the flag to use.
package dataset

import (
	"slices"
	"strconv"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/linalg"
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
	// for sets, which Set expands.
	Values []float64

	Precision linalg.Precision // Of the matrices in the file.

	Names   []string // Folder paths or ids. Nil if items have only their index; see Name.
	Labels  []int    // Each item's index in Classes. Nil if unlabelled.
	Classes []string // In numerical order if all are numbers, else in natural order.

	Preprocessing Preprocessing

	sets []*array.Array // Each images × features, neither scaled nor mirrored.
}

// Preprocessing records what Load did. Passing it as Options.Fitted does the
// same to other data.
type Preprocessing struct {
	Height   int     `json:"height"` // Of the images; 0 if unknown.
	Width    int     `json:"width"`
	Equalize bool    `json:"equalize"`
	Mirror   bool    `json:"mirror"`
	Scale    float64 `json:"scale"`     // What values are divided by.
	EightBit bool    `json:"eight_bit"` // The sets held only whole numbers from 0 to 255.
}

// Name returns the name of item i, or its index if it has none.
func (d *Data) Name(i int) string {
	if d.Names == nil {
		return strconv.Itoa(i)
	}
	return d.Names[i]
}

// SetSize returns the number of images in set i, mirror images included.
func (d *Data) SetSize(i int) int {
	if d.Preprocessing.Mirror {
		return 2 * d.sets[i].Shape[0]
	}
	return d.sets[i].Shape[0]
}

// Set returns set i as SetSize(i)×Dim scaled values, row-major, with any mirror
// images after the originals. It overwrites dst if that has the capacity, and
// allocates otherwise. It is safe for concurrent calls with distinct dst.
func (d *Data) Set(dst []float64, i int) []float64 {
	size := d.SetSize(i) * d.Dim
	dst = slices.Grow(dst[:0], size)[:size]
	set, p := d.sets[i], d.Preprocessing
	var levels [256]float64
	for v := range levels {
		levels[v] = float64(v) / p.Scale
	}
	for j, v := range set.Byte {
		dst[j] = levels[v]
	}
	for j, v := range set.Float {
		dst[j] = v / p.Scale
	}
	if p.Mirror {
		copy(dst[size/2:], dst[:size/2])
		for row := range slices.Chunk(dst[size/2:], p.Width) {
			slices.Reverse(row)
		}
	}
	return dst
}
