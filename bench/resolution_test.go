package bench

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// BenchmarkResolution fits the default leml and leml-map on 40 sets of 41 images, at two sizes. It
// reports the embedding and the fit apart, and the accuracy on 40 other sets, which is not timed. Its
// memory figure is all that the process has taken from the system by the end of the fit, so run one
// case to a process.
func BenchmarkResolution(b *testing.B) {
	if !*large {
		b.Skip("needs -large")
	}
	for _, method := range []string{"leml", "leml-map"} {
		for _, side := range []int{48, 128} {
			b.Run(fmt.Sprintf("%s/%d", method, side), func(b *testing.B) {
				all := synth.New(synth.Config{Classes: 8, SetsPerClass: 10, Images: 41, Height: side, Width: side})
				for b.Loop() {
					fitAtResolution(b, method, all)
				}
			})
		}
	}
}

// fitAtResolution learns from the even sets, and tests on the odd ones.
func fitAtResolution(b *testing.B, method string, all *synth.Sets) {
	ctx := b.Context()
	embed := func(first int) (linalg.Collection, []int, time.Duration) {
		var picked []int
		var images []*mat.Dense
		for i := first; i < all.Len(); i += 2 {
			rows, cols := all.Dims(i)
			picked, images = append(picked, i), append(images, mat.NewDense(rows, cols, all.Set(nil, i)))
		}
		start := time.Now()
		logs := must(spd.Embed(ctx, spd.SetsOf(images...), spd.EmbedOptions{Log: true}))
		return logs, partition.Pick(all.Labels(), picked), time.Since(start)
	}
	gallery, labels, embedding := embed(0)
	b.ReportMetric(embedding.Seconds(), "embed-s")

	var metric *leml.Metric
	var mapping *leml.Map
	start := time.Now()
	if method == "leml" {
		metric = must(leml.Fit(ctx, gallery, labels, leml.Options{}))
		reportFit(b, metric)
		b.ReportMetric(metric.Report().Objective, "objective")
		b.ReportMetric(metric.Report().Eta, "eta")
	} else {
		mapping = must(leml.FitMap(ctx, gallery, labels, leml.MapOptions{}))
	}
	b.ReportMetric(time.Since(start).Seconds(), "fit-s")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")

	b.StopTimer()
	defer b.StartTimer()
	probes, truth, _ := embed(1)
	if mapping != nil {
		gallery, probes = must(mapping.Transform(ctx, gallery)), must(mapping.Transform(ctx, probes))
		metric = must(leml.NewMetric(mat.NewDiagDense(gallery.Dim(), slices.Repeat([]float64{1}, gallery.Dim())), nil))
	}
	var dist mat.Dense
	must(0, metric.SqDistances(ctx, &dist, probes, gallery))
	right := 0
	for i, label := range truth {
		if labels[floats.MinIdx(dist.RawRowView(i))] == label {
			right++
		}
	}
	b.ReportMetric(100*float64(right)/float64(len(truth)), "accuracy")
	b.ReportMetric(mat.Sum(&dist)/float64(len(truth)*len(labels)), "mean-sqdist")
}
