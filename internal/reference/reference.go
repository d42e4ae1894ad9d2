// Package reference reads the arrays of reference values that tests compare with.
package reference

import (
	"bytes"
	"os"
	"testing"

	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/shareddata"
)

// Arrays opens the .npz file at shareddata.Path(t, rel), and returns a function
// that reads a numeric array of it by name, flattened in C order.
func Arrays(t testing.TB, rel string) func(name string) []float64 {
	t.Helper()
	content, err := os.ReadFile(shareddata.Path(t, rel))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := npy.OpenArchive(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return func(name string) []float64 {
		a, err := archive.Read(name)
		if err != nil {
			panic(name + " " + err.Error()) // t may belong to another goroutine
		}
		return a.Floats()
	}
}
