package spd

import (
	"testing"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestZeroWorkspace(t *testing.T) {
	testmat.ZeroValueWorks(t, func() *Workspace {
		w, err := NewWorkspace(nil)
		if err != nil {
			t.Fatal(err)
		}
		return w
	}, func() []any { return []any{testmat.SPD(testmat.Rand(1), 3), Riemann, []float64{1, 2, 3}, 0.5} })
}
