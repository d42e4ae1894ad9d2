package model_test

import (
	"errors"
	"io"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// job computes some numbers from values that it shares with its other calls.
type job func() ([]float64, error)

// The goroutines go first, so that they race for anything that is built on first use.
func TestManyGoroutinesShareEverything(t *testing.T) {
	for _, backend := range kernels.Backends() {
		t.Run(backend, func(t *testing.T) {
			e, err := kernels.NewEngine(kernels.Options{Backend: backend, Workers: 3})
			must(t, err)
			jobs := geometryJobs(t, e)
			for name, kind := range map[string]model.Kind{
				"leml": model.Sets, "leml-cdl-pls": model.SPD, "cdl-lda": model.Sets, "aim": model.SPD,
				"mdm": model.SPD, "tangent-lr": model.SPD, "fixedrank-polar": model.Vectors,
			} {
				jobs[name] = modelJob(t, e, name, kind)
			}
			const callers = 6
			var running sync.WaitGroup
			start, results := make(chan struct{}), map[string]*[callers][]float64{}
			for name, run := range jobs {
				got := new([callers][]float64)
				results[name] = got
				for i := range callers {
					running.Go(func() {
						<-start
						var err error
						if got[i], err = run(); err != nil {
							t.Errorf("%s: %v", name, err)
						}
					})
				}
			}
			close(start)
			running.Wait()
			for name, run := range jobs {
				want, err := run()
				must(t, err)
				for _, got := range results[name] {
					if len(want) == 0 || !floats.EqualApprox(got, want, 1e-10) {
						t.Errorf("%s gives %v at once, and %v alone", name, got, want)
					}
				}
			}
		})
	}
}

func modelJob(t *testing.T, e *kernels.Engine, name string, kind model.Kind) job {
	data, labels := sample(t, kind, 1)
	m, err := model.Fit(t.Context(), data, labels, model.Options{Engine: e, Method: name, Eta: 1, Zeta: 0.2, Tol: 0.1, Sweeps: 3, Rank: 3})
	must(t, err)
	probes, _ := sample(t, kind, 2)
	return func() ([]float64, error) {
		p, err := m.Predict(t.Context(), probes)
		if err != nil {
			return nil, err
		}
		var d mat.Dense
		err = errors.Join(m.Distances(t.Context(), &d, probes, data), m.Write(io.Discard))
		return slices.Concat(p.Scores.RawMatrix().Data, d.RawMatrix().Data), err
	}
}

func geometryJobs(t *testing.T, e *kernels.Engine) map[string]job {
	ctx := t.Context()
	sets, _ := sample(t, model.Sets, 3)
	data, _ := sample(t, model.SPD, 3)
	x := data.SPD.(*linalg.Batch)
	space, err := spd.NewTangentSpace(spd.Riemann, x.At(0), e)
	must(t, err)
	jobs := map[string]job{
		"embedding": func() ([]float64, error) {
			low, err := spd.Embed(ctx, sets.Sets, spd.EmbedOptions{Engine: e})
			if err != nil {
				return nil, err
			}
			var d mat.Dense
			err = spd.Distances(ctx, &d, spd.Stein, low, nil, spd.Options{Engine: e})
			return d.RawMatrix().Data, err
		},
		"tangent vectors": func() ([]float64, error) {
			var v mat.Dense
			err := space.Vectors(ctx, &v, x)
			return v.RawMatrix().Data, err
		},
	}
	for _, m := range []spd.Metric{spd.Riemann, spd.LogEuclid, spd.Stein, spd.Wasserstein} {
		jobs[m.String()] = func() ([]float64, error) {
			var d mat.Dense
			var mean mat.SymDense
			_, err := spd.Mean(ctx, &mean, m, x, spd.MeanOptions{Engine: e})
			err = errors.Join(err, spd.Distances(ctx, &d, m, x, nil, spd.Options{Engine: e}))
			return slices.Concat(mean.RawSymmetric().Data, d.RawMatrix().Data), err
		}
	}
	return jobs
}
