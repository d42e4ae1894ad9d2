package work

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/matfile"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// family is a kind of matrices that users have.
type family struct {
	name     string
	singular bool
	make     func(count, n int) *array.Array
}

// of returns r on a family.
func (r Row) of(f family) Row {
	r.Family, r.Gonum = f.name, nil
	r.Input = func() *array.Array {
		if r.exponents {
			return logarithmsOf(f.make(r.matrices, r.N))
		}
		return f.make(r.matrices, r.N)
	}
	return r
}

func logarithmsOf(in *array.Array) *array.Array {
	check(linalg.ApplyBatch(context.Background(), batchOf(in), linalg.Log, batchOf(in)))
	return in
}

// sampled returns covariances of so many normal samples, in which variable j of matrix i has the given deviation.
func sampled(count, d, samples int, deviation func(i, j int) float64) *array.Array {
	k, rng := must(kernels.NewWorkspace(nil)), rand.New(rand.NewPCG(3, 4))
	x, values := make([]float64, d*samples), make([]float64, count*d*d)
	for i := range count {
		for row := range d {
			scale := deviation(i, row) / math.Sqrt(float64(samples))
			for j := range samples {
				x[row*samples+j] = scale * rng.NormFloat64()
			}
		}
		k.Gram(kernels.View(d, d, d, values[i*d*d:]), kernels.View(d, samples, samples, x))
	}
	return &array.Array{Shape: []int{count, d, d}, Float: values}
}

// scaled is the family in which the variables that are chosen have the given deviation, and the others 1.
func scaled(name string, deviation float64, chosen func(i, j, n int) bool) family {
	return family{name: name, make: func(count, n int) *array.Array {
		return sampled(count, n, 2*n+2, func(i, j int) float64 {
			if chosen(i, j, n) {
				return deviation
			}
			return 1
		})
	}}
}

// powerLaw is the covariances of samples whose variances, along directions that all share, fall as k⁻ᵖ.
// With a share under 1, there are only that many samples for each variable.
func powerLaw(p, share float64) family {
	f := family{name: fmt.Sprintf("spectrum k^−%g", p), singular: share < 1}
	if f.singular {
		f.name = "few samples"
	}
	f.make = func(count, n int) *array.Array {
		in := sampled(count, n, int(share*float64(n))+2, func(_, j int) float64 { return math.Pow(float64(j+1), -p/2) })
		w, turn := must(linalg.NewWorkspace(nil)), new(mat.Dense)
		check(w.QR(turn, nil, matrixOf(normal(1, n, n)(), 0)))
		check(w.CongruenceBatch(context.Background(), batchOf(in), turn, batchOf(in)))
		return in
	}
	return f
}

// inFloat32 is a family rounded to float32.
func inFloat32(name string, f family) family {
	return family{name, f.singular, func(count, n int) *array.Array {
		in := f.make(count, n)
		for i, x := range in.Float {
			in.Float[i] = float64(float32(x))
		}
		return in
	}}
}

var (
	quiet  = scaled("one quiet channel", 1e-3, func(_, j, n int) bool { return j == n/2 })
	unlike = scaled("unlike units", 1e-8, func(_, j, _ int) bool { return j%2 == 1 })

	// averageReferenced has channels that sum to zero.
	averageReferenced = family{"rank n − 1", true, func(count, n int) *array.Array {
		in, centring := covariances(count, n)(), mat.NewDense(n, n, slices.Repeat([]float64{-1 / float64(n)}, n*n))
		for i := range n {
			centring.Set(i, i, 1-1/float64(n))
		}
		check(must(linalg.NewWorkspace(nil)).CongruenceBatch(context.Background(), batchOf(in), centring, batchOf(in)))
		return in
	}}
)

// familiesAt returns those of the sweep at an order.
func familiesAt(n int, eth80 string) []family {
	if !slices.Contains(FamilyOrders, n) {
		return nil
	}
	all := []family{
		quiet, scaled("different quiet channels", 1e-3, func(i, j, n int) bool { return j == i%n }), unlike, powerLaw(2, 2),
		inFloat32("float32", powerLaw(1, 2)), averageReferenced, inFloat32("rank n − 1 in float32", averageReferenced),
	}
	eeg := filepath.Join(filepath.Dir(eth80), "..", "bci", "A01.mat")
	if _, err := os.Stat(eeg); err == nil && n == 22 {
		all = append(all, family{name: "real EEG", make: func(count, n int) *array.Array {
			file := bytes.NewReader(must(os.ReadFile(eeg)))
			values := must(must(matfile.Open(file, file.Size())).Read("P"))[0].Floats()
			return &array.Array{Shape: []int{count, n, n}, Float: values[:count*n*n]}
		}})
	}
	if _, err := os.Stat(eth80); err == nil && n == 401 {
		all = append(all, family{name: "ETH-80", make: func(count, n int) *array.Array {
			sets, _, _ := Gallery(eth80)
			some := must(spd.Embed(context.Background(), sets, spd.EmbedOptions{})).Range(0, count)
			return &array.Array{Shape: []int{count, n, n}, Float: must(must(linalg.NewWorkspace(nil)).Dense(context.Background(), some)).Data()}
		}})
	}
	return all
}

// hard returns the main rows on hard matrices.
func hard() (rows []Row) {
	for _, f := range []family{quiet, unlike} {
		for _, size := range [][2]int{{20_000, 3}, {1000, 22}, {128, 64}, {1, 401}, {1, 961}} {
			rows = append(rows, Logarithms(size[0], size[1]).of(f).as("H1"))
		}
	}
	for _, n := range []int{768, 2048} {
		for _, f := range []family{powerLaw(1, 2), powerLaw(2, 2), powerLaw(3, 2), powerLaw(1, 0.5)} {
			rows = append(rows, distance(spd.Wasserstein, n).of(f).as("H2"))
		}
	}
	return rows
}
