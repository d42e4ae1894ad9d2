package kernels_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

func ExampleViewOfSym() {
	w, err := kernels.NewWorkspace(nil)
	if err != nil {
		log.Fatal(err)
	}
	a := mat.NewSymDense(2, []float64{1, 0, 0, 1})
	w.SymRank1(kernels.ViewOfSym(a), 2, []float64{1, 3})
	fmt.Println(mat.Formatted(a))
	// Output:
	// ⎡ 3   6⎤
	// ⎣ 6  19⎦
}

func ExampleViewOfTri() {
	w, err := kernels.NewWorkspace(nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, kind := range []mat.TriKind{mat.Upper, mat.Lower} {
		x := []float64{8, 8}
		w.SolveVec(x, kernels.ViewOfTri(mat.NewTriDense(2, kind, []float64{2, 1, 1, 4})))
		fmt.Println(x)
	}
	// Output:
	// [3 2]
	// [4 1]
}
