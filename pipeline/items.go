package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Kind is what some items are.
type Kind string

// The kinds of data, after the fields of Items.
const (
	Sets    Kind = "sets"
	SPD     Kind = "spd"
	Vectors Kind = "vectors"
)

// The kinds that only steps give.
const (
	Symmetric Kind = "symmetric" // They travel in the field SPD.
	Scores    Kind = "scores"
)

// Noun names the items for a message, as in "SPD matrices".
func (k Kind) Noun() string {
	return cmp.Or(map[Kind]string{SPD: "SPD matrices", Symmetric: "symmetric matrices"}[k], string(k))
}

func nouns(kinds []Kind) string {
	var names []string
	for _, k := range kinds {
		names = append(names, k.Noun())
	}
	return strings.Join(names, " or ")
}

// Items is one or more items of one kind. Exactly one of its first three fields is set.
type Items struct {
	// Sets holds trials or image sets.
	Sets spd.Sets
	// SPD holds the matrices themselves, not their logarithms, unless a step gave those.
	SPD linalg.Collection
	// Vectors has a row for each item.
	Vectors *mat.Dense
	// Groups, which may be nil, gives each item's subject or session. Cross-validation keeps a
	// group whole, and recenter whitens each by itself.
	Groups []int
}

// Kind returns what the items are, or "" if there are none.
func (x Items) Kind() Kind {
	switch {
	case !argument.Nil(x.Sets):
		return Sets
	case !argument.Nil(x.SPD):
		return SPD
	case x.Vectors != nil:
		return Vectors
	}
	return ""
}

// Len returns the number of items.
func (x Items) Len() int {
	if x.Vectors != nil {
		return x.Vectors.RawMatrix().Rows
	}
	return max(argument.Len(x.Sets), argument.Len(x.SPD))
}

// dim returns the Dim of the first item.
func (x Items) dim() (d int) {
	switch x.Kind() {
	case Sets:
		_, d = x.Sets.Dims(0) // The first step checks the others against it.
	case SPD:
		d = x.SPD.Dim()
	default:
		_, d = x.Vectors.Dims()
	}
	return d
}

// fit reports whether the items, of which there must be some, are of a shape.
func (x Items) fit(s Shape) bool {
	return (x.Kind() == s.Kind || x.Kind() == SPD && s.Kind == Symmetric) && x.dim() == s.Dim
}

// Select returns the items at one or more indices. Matrices and vectors are copied.
func (x Items) Select(indices []int) Items {
	some := Items{Groups: partition.Pick(x.Groups, indices)}
	switch x.Kind() {
	case Sets:
		some.Sets = someSets{x.Sets, indices}
	case SPD:
		some.SPD = linalg.Select(x.SPD, indices)
	default:
		memory.Must("a copy of the vectors", len(indices), x.dim())
		some.Vectors = mats.Rows(x.Vectors, indices)
	}
	return some
}

// Range returns items lo to hi − 1, sharing their storage.
func (x Items) Range(lo, hi int) Items {
	if x.Groups != nil {
		x.Groups = x.Groups[lo:hi]
	}
	switch x.Kind() {
	case Sets:
		x.Sets = someSets{x.Sets, partition.Range(lo, hi)}
	case SPD:
		x.SPD = x.SPD.Range(lo, hi)
	default:
		x.Vectors = x.Vectors.Slice(lo, hi, 0, x.Vectors.RawMatrix().Cols).(*mat.Dense)
	}
	return x
}

type someSets struct {
	all     spd.Sets
	indices []int
}

func (s someSets) Len() int                           { return len(s.indices) }
func (s someSets) Dims(i int) (samples, features int) { return s.all.Dims(s.indices[i]) }
func (s someSets) Set(dst []float64, i int) []float64 { return s.all.Set(dst, s.indices[i]) }

// Shape is what a fitted pipeline knows of the items that it takes.
type Shape struct {
	Kind Kind
	// Dim is the order of a matrix, or the features of a vector or of a sample.
	Dim int
	// Units is the typical deviation of each feature of sets, or nil if they share a unit.
	Units []float64
	// Width is that of the images, if the samples of sets are known to be such.
	Width int

	unlikeBy unitRule // the rules by which Units are unlike, until lists have been chosen from
	logged   bool     // SPD matrices travel as their logarithms
	singular bool     // they may be only semidefinite
	rounding float64  // the variance that counts as none in them, if they came from coarse samples
	space    space    // the distance that a step has learned for them, or nil
}

// String describes the items, as in "4×4 SPD matrices".
func (s Shape) String() string {
	switch s.Kind {
	case Sets:
		return fmt.Sprintf("sets with %d values in each image or sample", s.Dim)
	case Vectors:
		return fmt.Sprintf("vectors of %d values", s.Dim)
	}
	return fmt.Sprintf("%d×%[1]d %s", s.Dim, s.Kind.Noun())
}

// Shape checks x, and returns its kind and size.
func (x Items) Shape() (s Shape, err error) {
	s.Kind = x.Kind()
	switch {
	case s.Kind == "" || s.Kind != Vectors && x.Vectors != nil || s.Kind == Sets && !argument.Nil(x.SPD):
		return s, fmt.Errorf("%w: exactly one of Sets, SPD and Vectors must be given", ErrData)
	case x.Len() == 0:
		return s, fmt.Errorf("%w: there are no items", ErrData)
	case x.Groups != nil && len(x.Groups) != x.Len():
		return s, fmt.Errorf("%w: there are %d groups for %d items", ErrData, len(x.Groups), x.Len())
	case s.Kind == Vectors:
		if i, j := mats.NotFinite(x.Vectors); i >= 0 {
			return s, &linalg.MatrixError{Noun: "item", Index: i, Indices: []int{i}, Err: linalg.ErrNotFinite, Detail: fmt.Sprint("variable ", j)}
		}
	}
	low, _ := x.SPD.(linalg.LowRanks)
	for i, m := range low {
		if m == nil {
			return s, fmt.Errorf("%w: matrix %d is nil", ErrData, i)
		}
		if m.SymmetricDim() != low.Dim() {
			return s, fmt.Errorf("%w: matrix %d has order %d, and the first has %d", ErrData, i, m.SymmetricDim(), low.Dim())
		}
	}
	s.Dim = x.dim()
	return s, nil
}
