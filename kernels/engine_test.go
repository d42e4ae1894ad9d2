package kernels

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestChoosingABackend(t *testing.T) {
	t.Setenv("SPDKIT_BACKEND", "")
	if e, err := NewEngine(Options{}); err != nil || e.Backend() != Backends()[0] || e.Workers() < 1 {
		t.Errorf("default engine: %v, %v", e, err)
	}
	t.Setenv("SPDKIT_BACKEND", "go")
	if e, err := NewEngine(Options{}); err != nil || e.Backend() != "go" {
		t.Errorf("engine from the environment: %v, %v", e, err)
	}
	t.Setenv("SPDKIT_BACKEND", "abacus")
	_, err := NewWorkspace(nil)
	if !errors.Is(err, ErrBackend) || !strings.Contains(err.Error(), strings.Join(Backends(), ", ")) {
		t.Errorf("unknown back end: %v", err)
	}
	if _, err := NewEngine(Options{Backend: "go"}); err != nil {
		t.Errorf("the option should override the environment: %v", err)
	}
	if _, err := NewEngine(Options{"go", -1}); err == nil {
		t.Error("a negative worker count was accepted")
	}
}

// Emulated CPUs are run with the list that they should give.
func TestDispatch(t *testing.T) {
	got := Backends()
	if got[len(got)-1] != "go" {
		t.Errorf("back ends %v do not end with go", got)
	}
	if want := os.Getenv("SPDKIT_TEST_BACKENDS"); want != "" && !slices.Equal(got, strings.Split(want, ",")) {
		t.Errorf("back ends are %v, want %s", got, want)
	}
	for _, set := range available() {
		if lanes, ok := map[string]int{"avx512": 8, "avx2": 4, "neon": 2}[set.Name]; ok && set.Lanes != lanes {
			t.Errorf("%s has kernels for vectors of %d numbers, want %d", set.Name, set.Lanes, lanes)
		}
	}
}

type counting struct {
	runs []atomic.Int32
	busy [4]atomic.Bool
	t    *testing.T
}

func (c *counting) Run(w *Workspace, i int) {
	if c.busy[w.Index()].Swap(true) {
		c.t.Error("two pieces share a workspace")
	}
	if len(c.runs) > 1 && w.Workers() != 1 {
		c.t.Error("a piece may start threads of its own")
	}
	c.runs[i].Add(1)
	c.busy[w.Index()].Store(false)
}

func TestParallelRunsEachPieceOnce(t *testing.T) {
	w := workspace(t, "go", 4)
	for round := range 2000 {
		c := &counting{runs: make([]atomic.Int32, round%40), t: t}
		w.Parallel(len(c.runs), c)
		for i := range c.runs {
			if n := c.runs[i].Load(); n != 1 {
				t.Fatalf("piece %d of %d ran %d times", i, len(c.runs), n)
			}
		}
		if round%100 == 0 {
			time.Sleep(linger) // so that offers meet helpers as they leave
		}
	}
}

func TestNoAllocationAfterWarmUp(t *testing.T) {
	const n = 140
	rng := testmat.Rand(3)
	a, c := ViewOf(testmat.Dense(rng, n, n)), ViewOf(testmat.Dense(rng, n, n))
	for _, name := range Backends() {
		w := workspace(t, name, 1)
		if allocs := testing.AllocsPerRun(2, func() {
			w.SymRankK(c, 1, a.T(), 0)
			w.Cholesky(c, c)
			w.Mul(c, 1, a.Upper(), a, 0)
			w.Solve(c, a.Upper())
			w.SqDistances(c, a, a)
		}); allocs > 0 {
			t.Errorf("%s: %v allocations", name, allocs)
		}
	}
}

func TestZeroWorkspace(t *testing.T) {
	t.Setenv("SPDKIT_BACKEND", "")
	for _, a := range []func(Matrix) Matrix{Matrix.Upper, Matrix.Lower, func(a Matrix) Matrix { return a }} {
		testmat.ZeroValueWorks(t, func() *Workspace { return workspace(t, "", 0) }, func() []any {
			return []any{a(View(2, 2, 2, []float64{2, 1, 1, 3})), []float64{1, 2}, 0.5}
		})
	}
	t.Setenv("SPDKIT_BACKEND", "abacus")
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, ErrBackend) {
			t.Errorf("an unknown back end gave %v", err)
		}
	}()
	new(Workspace).Dot(nil, nil)
}
