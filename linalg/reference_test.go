package linalg

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/reference"
	"github.com/spdkit/spdkit/internal/testmat"
)

// lapackErrors are the relative errors of dsyevd, through NumPy 2.5 and OpenBLAS
// 0.3.34, on the reference matrices of condition 1e1, 1e4, 1e8 and 1e12.
var lapackErrors = map[string][4]float64{
	"log_3":      {1.9e-16, 9.7e-14, 1.5e-10, 2.9e-06},
	"log_8":      {1.2e-15, 1.9e-14, 2.0e-10, 9.6e-07},
	"log_22":     {1.3e-15, 2.1e-14, 3.3e-11, 4.1e-07},
	"sqrt_3":     {3.0e-16, 5.1e-15, 1.5e-13, 4.4e-11},
	"sqrt_8":     {1.3e-15, 2.0e-15, 3.4e-13, 2.3e-11},
	"sqrt_22":    {1.3e-15, 2.8e-15, 1.0e-13, 1.7e-11},
	"invsqrt_3":  {2.1e-16, 4.9e-13, 1.5e-09, 4.4e-05},
	"invsqrt_8":  {1.1e-15, 1.1e-13, 2.9e-09, 2.2e-05},
	"invsqrt_22": {1.2e-15, 1.1e-13, 5.0e-10, 1.2e-05},
}

// The reference was computed to 60 digits. The bar is ten times LAPACK's error,
// or 1e-14.
func TestAgainstHighPrecision(t *testing.T) {
	read := reference.Arrays(t, "data/reference/matrix-functions.npz")
	for _, d := range []int{3, 8, 22} {
		x, err := NewBatch(4, d, read(fmt.Sprint("X_", d)))
		must(t, err)
		for name, f := range map[string]Func{"log": Log, "sqrt": Sqrt, "invsqrt": InvSqrt} {
			name = fmt.Sprint(name, "_", d)
			want := &Batch{n: x.n, d: d, data: read(name)}
			for _, backend := range backends() {
				w, all := workspace(t, backend, 1), MakeBatch(x.n, d)
				must(t, w.ApplyBatch(t.Context(), all, f, x))
				for i, lapack := range lapackErrors[name] {
					var one mat.SymDense
					must(t, w.Apply(&one, f, x.At(i)))
					for path, got := range map[string]mat.Matrix{"alone": &one, "in a batch": all.At(i)} {
						if err := testmat.RelativeError(got, want.At(i)); err > max(1e-14, 10*lapack) {
							t.Errorf("%s, %s[%d] %s: error %.2g, LAPACK's %.2g", backend, name, i, path, err, lapack)
						}
					}
				}
			}
		}
	}
}
