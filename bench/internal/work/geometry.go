package work

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

func geometry() []Row {
	return []Row{embedding(), distances("D1", spd.LogEuclid, 40, 401, 1.7), distances("D2", spd.Riemann, 288, 22, 5), karcher(288, 22)}
}

func logsOf(e *kernels.Engine, sets spd.Sets) linalg.Collection {
	return must(spd.Embed(context.Background(), sets, spd.EmbedOptions{Engine: e, Log: true}))
}

func embedding() Row {
	return Row{ID: "S1", Name: "41 images of 400 pixels to a logarithm", Threads: 1, Target: 30, Peer: "embedding",
		Input: func() *array.Array {
			images := synth.New(synth.Config{Classes: 1, SetsPerClass: 1, Images: 41, Height: 20, Width: 20}).Set(nil, 0)
			return &array.Array{Shape: []int{1, 41, 400}, Float: images}
		},
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			sets, logs := spd.SetsOf(matrixOf(in, 0)), linalg.Collection(nil)
			return Job{Run: func() { logs = logsOf(e, sets) }, Norm: func() float64 {
				return normOf(must(must(linalg.NewWorkspace(e)).Dense(context.Background(), logs)).Data())()
			}}
		}}
}

func distances(id string, metric spd.Metric, count, n int, target float64) Row {
	return Row{ID: id, Name: fmt.Sprintf("all %v distances n=%d batch=%d", metric, n, count), Threads: 1, Target: target,
		Peer: metric.String() + "_distances", Input: covariances(count, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			a, all := batchOf(in), mat.NewDense(count, count, nil)
			return Job{Norm: normOf(all.RawMatrix().Data), Run: func() {
				check(spd.Distances(context.Background(), all, metric, a, nil, spd.Options{Engine: e}))
			}}
		}}
}

func karcher(count, n int) Row {
	return Row{ID: "D3", Name: fmt.Sprintf("Karcher mean to 1e-8 n=%d batch=%d", n, count), Threads: 1, Target: 3,
		Peer: "karcher", Input: covariances(count, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			a, mean := batchOf(in), mat.NewSymDense(n, nil)
			return Job{Norm: func() float64 { return mat.Norm(mean, 2) }, Run: func() {
				must(spd.Mean(context.Background(), mean, spd.Riemann, a, spd.MeanOptions{Engine: e, Tol: 1e-8}))
			}}
		}}
}
