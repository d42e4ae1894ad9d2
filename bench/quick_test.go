package bench

import (
	"errors"
	"testing"

	"github.com/spdkit/spdkit/kernels"
)

func TestQuick(t *testing.T) {
	if _, err := Quick(t.Context(), []string{"abacus"}, 0); !errors.Is(err, kernels.ErrBackend) {
		t.Errorf("an unknown back end gave %v", err)
	}
	if testing.Short() {
		t.Skip("works on 401×401 matrices")
	}
	best := kernels.Backends()[0]
	rows := must(Quick(t.Context(), []string{best}, 1))
	if len(rows) == 0 || !(rows[0].GFLOPS > 0) {
		t.Fatalf("got %v", rows)
	}
	for _, row := range rows {
		if row.Backend != best || row.Work == "" || !(row.Seconds > 0) {
			t.Errorf("got %+v", row)
		}
	}
}
