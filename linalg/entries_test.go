package linalg

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestCheckBatchJudgesAsNewBatch(t *testing.T) {
	rng, refused := testmat.Rand(1), 0
	w, _ := NewWorkspace(nil)
	for range 3000 {
		n, d, scale := 1+rng.IntN(4), 1+rng.IntN(12), math.Pow10(50*rng.IntN(9)-200)
		b := MakeBatch(n, d)
		for i := range n {
			for p := range d {
				for q := range p + 1 {
					x := scale * rng.NormFloat64()
					b.item(i)[p*d+q], b.item(i)[q*d+p] = x, x
				}
			}
		}
		b.data[rng.IntN(n*d*d)] += scale * []float64{0, 1e-15, 1e-8, 1e-6, 1e-5, 1, math.NaN(), math.Inf(1)}[rng.IntN(8)]
		_, want := NewBatch(n, d, b.data)
		same := want == nil
		for i := range n {
			same = same && mat.Equal(stored(b.At(i)), stored(b.At(i)).T())
		}
		if exact, got := w.CheckEntries(t.Context(), b); fmt.Sprint(got) != fmt.Sprint(want) || exact != same {
			t.Fatalf("order %d: got %t and %v, want %t and %v", d, exact, got, same, want)
		} else if got != nil {
			refused++
		}
	}
	if refused < 1000 {
		t.Errorf("only %d were refused", refused)
	}
}
