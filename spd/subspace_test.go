package spd_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// mixedSources returns the covariances of six trials of some sources, and those of the channels that mix them.
func mixedSources(seed uint64, mixing *mat.Dense, precision linalg.Precision) (sources, channels *linalg.Batch) {
	d, r := mixing.Dims()
	rng := testmat.Rand(seed)
	sources, channels = linalg.MakeBatch(6, r), linalg.MakeBatch(6, d)
	for i := range 6 {
		var mixed mat.Dense
		trial := testmat.Dense(rng, r, 10*r)
		mixed.Mul(mixing, trial)
		sources.At(i).SymOuterK(1, trial)
		channels.At(i).SymOuterK(1, &mixed)
	}
	for at, v := range channels.Data() {
		if precision == linalg.Float32 {
			channels.Data()[at] = float64(float32(v))
		}
	}
	channels.SetPrecision(precision)
	return sources, channels
}

func TestSubspaceKeepsAffineInvariantDistances(t *testing.T) {
	const u = 1e-9 // a unit far from the others
	for name, mixing := range map[string]*mat.Dense{
		"none":              mat.NewDense(2, 2, []float64{1, 0, 1, 1}),
		"average reference": mat.NewDense(4, 3, []float64{.75, -.25, -.25, -.25, .75, -.25, -.25, -.25, .75, -.25, -.25, -.25}),
		"interpolated":      mat.NewDense(4, 3, []float64{1, 0, 0, 0.3, 0.7, 0, 0, 1, 0, 0, 0, 1}),
		"dead and bridged":  mat.NewDense(4, 2, []float64{0, 0, 1, 0, 0, 1, 1, 0}),
		"two units":         mat.NewDense(6, 4, []float64{u, 0, 0, 0, 0, 0, 1, 0, 0, u, 0, 0, 0, 0, 0, 1, -u, -u, 0, 0, 0, 0, -1, -1}),
	} {
		for precision, tol := range map[linalg.Precision]float64{linalg.Float64: 1e-11, linalg.Float32: 1e-5} {
			for seed := range uint64(10) {
				sources, channels := mixedSources(seed, mixing, precision)
				s, err := spd.FitSubspace(t.Context(), channels, spd.SubspaceOptions{})
				if err != nil {
					t.Fatal(name, err)
				}
				reduced, err := s.Transform(t.Context(), channels)
				if err != nil || reduced.Dim() != sources.Dim() || reduced.Precision() != precision {
					t.Fatalf("%s in %v: the basis is %v: %v", name, precision, s.Basis, err)
				}
				var got, want, gram, back mat.Dense
				err = errors.Join(spd.Distances(t.Context(), &got, spd.Riemann, reduced, nil, spd.Options{}), spd.Distances(t.Context(), &want, spd.Riemann, sources, nil, spd.Options{}))
				if err != nil || !mat.EqualApprox(&got, &want, tol) {
					t.Errorf("%s in %v: %v, want %v: %v", name, precision, got.RawRowView(0), want.RawRowView(0), err)
				}
				gram.Mul(s.Basis, s.Basis.T())
				back.Product(s.Basis.T(), s.Basis, mixing)
				if !(math.Abs(mat.Norm(&gram, math.Inf(1))-1) <= 1e-14) || !mat.EqualApprox(&back, mixing, tol) {
					t.Errorf("%s in %v: %v is no orthonormal basis of the range", name, precision, s.Basis)
				}
			}
		}
	}
}

func TestSubspaceDropsOnlyRounding(t *testing.T) {
	for _, c := range []struct {
		deviation, tol float64
		precision      linalg.Precision
		rank           int
	}{
		{1e-6, 0, linalg.Float64, 3}, {1e-8, 0, linalg.Float64, 2},
		{1e-2, 0, linalg.Float32, 3}, {1e-4, 0, linalg.Float32, 2},
		{1e-2, 1e-6, linalg.Float64, 3}, {1e-4, 1e-6, linalg.Float64, 2},
	} {
		_, x := mixedSources(1, mat.NewDense(3, 3, []float64{1, 0, 0, 0, 1, 0, 1, 1, c.deviation}), c.precision)
		if s, err := spd.FitSubspace(t.Context(), x, spd.SubspaceOptions{Tol: c.tol}); err != nil || s.Basis.RawMatrix().Rows != c.rank {
			t.Errorf("%+v: got %v, %v", c, s, err)
		}
	}
}

func TestSubspaceRefusals(t *testing.T) {
	_, x := mixedSources(1, mat.NewDense(3, 2, []float64{1, 0, 0, 1, 1, 1}), linalg.Float64)
	s, err := spd.FitSubspace(t.Context(), x, spd.SubspaceOptions{})
	if err != nil {
		t.Fatal(err)
	}
	refuses := func(err, cause error, items ...int) {
		t.Helper()
		if bad, ok := errors.AsType[*linalg.MatrixError](err); !ok || !errors.Is(err, cause) || !slices.Equal(bad.Indices, items) {
			t.Errorf("got %v, want items %v", err, items)
		}
	}
	x.At(2).SymOuterK(1, mat.NewDense(3, 1, []float64{1, 2, 3}))
	x.At(4).Zero()
	_, err = s.Transform(t.Context(), x)
	refuses(err, linalg.ErrNotPositiveDefinite, 2, 4)
	x.At(1).SetSym(0, 0, -1e3)
	_, err = spd.FitSubspace(t.Context(), x, spd.SubspaceOptions{})
	refuses(err, linalg.ErrNotPositiveDefinite, 1)
	x.At(1).SetSym(0, 0, math.NaN())
	_, err = spd.FitSubspace(t.Context(), x, spd.SubspaceOptions{})
	refuses(err, linalg.ErrNotFinite, 1)
	if _, err := spd.FitSubspace(t.Context(), linalg.MakeBatch(2, 3), spd.SubspaceOptions{}); !errors.Is(err, spd.ErrNoVariance) {
		t.Errorf("zero matrices: %v", err)
	}
}
