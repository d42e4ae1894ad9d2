// Package bench measures spdkit's speed. Its benchmarks cover every kernel on every
// back end, and the program in its peers folder compares with NumPy and pyRiemann.
package bench

import (
	"context"
	"slices"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/kernels"
)

// QuickRow is the speed of one back end at one operation.
type QuickRow struct {
	Work, Backend string
	Seconds       float64 // the median time for one matrix
	GFLOPS        float64 // 0 where there is no usual operation count
}

// Quick times a few operations on the named back ends, taking turns, in a few seconds.
// No names means all that are available, and 0 workers means all cores.
func Quick(ctx context.Context, backends []string, workers int) ([]QuickRow, error) {
	if len(backends) == 0 {
		backends = kernels.Backends()
	}
	engines := make([]*kernels.Engine, len(backends))
	for i, name := range backends {
		var err error
		if engines[i], err = kernels.NewEngine(kernels.Options{Backend: name, Workers: workers}); err != nil {
			return nil, err
		}
	}
	var rows []QuickRow
	for _, row := range work.Quick() {
		const rounds, secondsEach = 5, 0.01
		in, jobs, runs, times := row.Input(), make([]work.Job, len(engines)), make([]int, len(engines)), make([][]float64, len(engines))
		for round := range 1 + rounds {
			for i, e := range engines {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				if round == 0 {
					jobs[i] = row.Ours(e, in)
					runs[i] = 1 + int(secondsEach/max(jobs[i].Time(1), 1e-4))
				} else {
					times[i] = append(times[i], jobs[i].Time(runs[i]))
				}
			}
		}
		for i, e := range engines {
			slices.Sort(times[i])
			seconds := max(times[i][rounds/2], 1e-9) // some clocks are coarse
			rows = append(rows, QuickRow{row.Work, e.Backend(), seconds / float64(max(row.Items, 1)), row.Flops / seconds / 1e9})
		}
	}
	return rows, nil
}
