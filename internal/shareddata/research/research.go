// Package research reads the data that package shareddata finds, for the tests
// of packages that cannot import the loader of the command.
package research

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/matfile"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/shareddata"
)

// Array returns a variable of a .npz or .mat file. The axes of a MATLAB array
// are reversed, so that d×d×n matrices come as n×d×d.
func Array(t testing.TB, rel, name string) *array.Array {
	t.Helper()
	file := bytes.NewReader(contents(t, rel))
	if strings.HasSuffix(rel, ".mat") {
		f, err := matfile.Open(file, file.Size())
		check(t, err)
		arrays, err := f.Read(name)
		check(t, err)
		return arrays[0]
	}
	z, err := npy.OpenArchive(file, file.Size())
	check(t, err)
	a, err := z.Read(name)
	check(t, err)
	return a
}

// Labels returns each entry's place among the sorted distinct values of a variable.
func Labels(t testing.TB, rel, name string) []int {
	t.Helper()
	a := Array(t, rel, name)
	if a.Text != nil {
		return ranks(a.Text)
	}
	return ranks(a.Floats())
}

func ranks[T cmp.Ordered](values []T) []int {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	places := make([]int, len(values))
	for i, v := range values {
		places[i], _ = slices.BinarySearch(distinct, v)
	}
	return places
}

// Splits returns the gallery of each row of a splits file.
func Splits(t testing.TB, rel string) (splits [][]int) {
	t.Helper()
	for _, line := range strings.Fields(string(contents(t, rel))) {
		var gallery []int
		for cell := range strings.SplitSeq(line, ",") {
			item, err := strconv.Atoi(cell)
			check(t, err)
			gallery = append(gallery, item)
		}
		splits = append(splits, gallery)
	}
	return splits
}

// Sets is sets of equal size. It satisfies spd.Sets.
type Sets struct {
	n, samples, features int
	values               []float64
}

// ReadSets returns the sets in X, which is sets × samples × features or sets ×
// images × height × width, and the labels in y. Pixels are divided by 255.
func ReadSets(t testing.TB, rel string) (*Sets, []int) {
	t.Helper()
	a := Array(t, rel, "X")
	s := &Sets{a.Shape[0], a.Shape[1], a.Len() / a.Shape[0] / a.Shape[1], a.Floats()}
	for i := range a.Byte {
		s.values[i] /= 255
	}
	return s, Labels(t, rel, "y")
}

// Len returns the number of sets.
func (s *Sets) Len() int { return s.n }

// Dims returns the size of every set.
func (s *Sets) Dims(int) (samples, features int) { return s.samples, s.features }

// Set copies set i, row-major, into dst.
func (s *Sets) Set(dst []float64, i int) []float64 {
	size := s.samples * s.features
	return append(dst[:0], s.values[i*size:][:size]...)
}

func contents(t testing.TB, rel string) []byte {
	t.Helper()
	data, err := os.ReadFile(shareddata.Path(t, rel))
	check(t, err)
	return data
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
