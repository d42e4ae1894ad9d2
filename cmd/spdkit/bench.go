package main

import (
	"fmt"
	"io"

	"github.com/spdkit/spdkit/bench"
	"github.com/spdkit/spdkit/kernels"
)

type benchCmd struct{}

func (benchCmd) Help() string { return examples("bench", "bench --backend go --threads 1") }

func (benchCmd) Run(a *app) error {
	backends := kernels.Backends()
	if a.Backend != "" {
		backends = []string{a.Backend}
	}
	a.note("Timing %s; keep the machine idle.", count(len(backends), "back end"))
	rows, err := bench.Quick(a.ctx, backends, a.engine.Workers())
	if err != nil {
		return err
	}
	type row struct {
		Work    string  `json:"work"`
		Backend string  `json:"backend"`
		Seconds float64 `json:"seconds"`
		GFLOPS  float64 `json:"gflops,omitempty"`
	}
	result := struct {
		CPU     string `json:"cpu"`
		Threads int    `json:"threads"`
		Results []row  `json:"results"`
	}{CPU: kernels.CPU(), Threads: a.engine.Workers()}
	for _, r := range rows {
		result.Results = append(result.Results, row(r))
	}
	return a.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "%s, %s\n\nwork\tback end\ttime\tGFLOP/s\n", result.CPU, count(result.Threads, "thread"))
		for _, r := range rows {
			rate := "-"
			if r.GFLOPS > 0 {
				rate = fmt.Sprintf("%.1f", r.GFLOPS)
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", r.Work, r.Backend, duration(r.Seconds), rate)
		}
	})
}
