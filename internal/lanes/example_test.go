package lanes_test

import (
	"context"
	"fmt"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

// whitening gives U⁻ᵀ·B·U⁻¹, where A = Uᵀ·U.
var whitening = lanes.Op{
	Fast: func(g *lanes.Group) {
		whiten := g.Inverse(g.Cholesky(g.Load(0))).T()
		g.StoreFinite(0, g.Congruence(whiten, g.Load(1)))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		whiten, flaw := w.Whitener(it.In[0].Precision, it.Input(0))
		if flaw != nil {
			return flaw
		}
		return w.Congruence(it.Output(0), whiten, it.Input(1))
	},
}

func whitenEach(ctx context.Context, w *single.Workspace, dst, a, b []float64, d int) error {
	args := lanes.Args{In: [3]lanes.Array{lanes.Of(d, d, a), lanes.Of(d, d, b)}, Out: [3]lanes.Array{lanes.Of(d, d, dst)}}
	return lanes.Map(ctx, w, &whitening, len(dst)/(d*d), &args)
}

// The recipe of docs/architecture.md. One B serves all three items, and the second fails alone.
func Example() {
	a, b := []float64{4, 2, 2, 2, 1, 1, 1, 1, 1, 0, 0, 4}, []float64{4, 2, 2, 2}
	dst := make([]float64, len(a))
	err := whitenEach(context.Background(), new(single.Workspace).Ready(), dst, a, b, 2)
	fmt.Println(dst, err.(*single.Error).Indices)
	// Output: [1 0 0 1 NaN NaN NaN NaN 4 1 1 0.5] [1]
}
