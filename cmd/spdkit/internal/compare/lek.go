package compare

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// The log-Euclidean kernels of Li, Wang, Zuo and Zhang (2013). ρ is the cosine of
// the angle between two logarithms.

// polynomialKernels are ρⁿ.
func polynomialKernels(ctx context.Context, _ *linalg.Workspace, t *method.Training) (kernelFamily, error) {
	return cosineKernels(ctx, t, func(n, rho float64) float64 { return math.Pow(rho, n) })
}

// exponentialKernels are exp(ρⁿ).
func exponentialKernels(ctx context.Context, _ *linalg.Workspace, t *method.Training) (kernelFamily, error) {
	return cosineKernels(ctx, t, func(n, rho float64) float64 { return math.Exp(math.Pow(rho, n)) })
}

// gaussianKernels are exp(−β·d²), for the log-Euclidean distance d.
func gaussianKernels(ctx context.Context, _ *linalg.Workspace, t *method.Training) (kernelFamily, error) {
	return radialKernels(ctx, t, spd.LogEuclid)
}

// cosineKernels returns a family of functions of ρ.
//
// An angle between logarithms depends on the unit of the matrices, so they are
// first divided by the gallery's geometric mean eigenvalue, eᶜ. That takes c·I from
// each logarithm. For embedded sets, whose determinant is 1, c is 0.
func cosineKernels(ctx context.Context, t *method.Training, kernel func(n, rho float64) float64) (kernelFamily, error) {
	logs, err := t.Data.Logs(ctx)
	if err != nil {
		return kernelFamily{}, err
	}
	all, err := t.Data.SqDistances(ctx, spd.LogEuclid)
	if err != nil {
		return kernelFamily{}, err
	}
	c := 0.0
	for _, i := range t.Items {
		c += traceOf(logs, i) / float64(len(t.Items)*logs.Dim())
	}
	squares := make([]float64, logs.Len())
	for i := range squares {
		squares[i] = sqDistToScalar(logs, i, c)
	}
	against := func(items []int) matrix {
		cosines := submatrix(kernels.ViewOf(all), items, t.Items)
		for r, i := range items {
			row := cosines.Row(r)
			for s, j := range t.Items {
				if lengths := math.Sqrt(squares[i] * squares[j]); lengths > 1e-20 {
					row[s] = min(max((squares[i]+squares[j]-row[s])/(2*lengths), -1), 1)
				} else {
					row[s] = 0
				}
			}
		}
		return cosines
	}
	return kernelFamily{against, "n", []float64{1, 2, 3, 5, 10, 20, 30, 50}, kernel}, nil
}

func traceOf(x linalg.Collection, i int) float64 {
	if lows, ok := x.(linalg.LowRanks); ok {
		scalar, weights, _ := lows[i].Parts()
		return scalar*float64(x.Dim()) + floats.Sum(weights)
	}
	return mats.Trace(member(x.(*linalg.Batch), i))
}

// sqDistToScalar returns ‖Xᵢ − c·I‖².
func sqDistToScalar(x linalg.Collection, i int, c float64) (sum float64) {
	if lows, ok := x.(linalg.LowRanks); ok {
		scalar, weights, _ := lows[i].Parts()
		for _, s := range weights {
			sum += (scalar + s - c) * (scalar + s - c)
		}
		return sum + float64(x.Dim()-len(weights))*(scalar-c)*(scalar-c)
	}
	m := member(x.(*linalg.Batch), i)
	for r := range height(m) {
		diagonal, right := m.Row(r)[r]-c, m.Row(r)[r+1:]
		sum += diagonal*diagonal + 2*floats.Dot(right, right)
	}
	return sum
}
