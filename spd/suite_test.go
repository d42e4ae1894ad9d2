package spd

import (
	"context"
	"errors"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var ctx = context.Background()

// engines returns an engine on every back end.
func engines(t *testing.T) (all []*kernels.Engine) {
	for _, name := range kernels.Backends() {
		e, err := kernels.NewEngine(kernels.Options{Backend: name})
		check(t, err)
		all = append(all, e)
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dense(c linalg.Collection) *linalg.Batch {
	return must(must(linalg.NewWorkspace(nil)).Dense(ctx, c))
}

func near(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if err := testmat.RelativeError(got, want); err > tolerance {
		t.Errorf("%s: relative error %.2g, above %g", what, err, tolerance)
	}
}

// refused checks that err has the given cause and is about the item at index.
func refused(t *testing.T, what string, err, cause error, index int) {
	t.Helper()
	var m *linalg.MatrixError
	if !errors.Is(err, cause) || !errors.As(err, &m) || m.Index != index {
		t.Errorf("%s: got %v, want that item %d %v", what, err, index, cause)
	}
}
