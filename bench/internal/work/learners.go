package work

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/fixedrank"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/spd"
)

func learners(eth80 string) []Row {
	return []Row{smallFit(eth80), videoFit(), videoProbe(), flatStep(15_000), flatStep(150_000)}
}

func noInput() *array.Array { return nil }

// Gallery returns 40 sets of 41 images in 8 classes: the first five of each class in
// the ETH-80 file at path or, if that cannot be read, generated ones.
func Gallery(path string) (sets spd.Sets, labels []int, name string) {
	x, names, err := readImageSets(path)
	if err != nil {
		sets, labels = Rendered(synth.Config{Classes: 8, SetsPerClass: 5, Images: 41, Height: 20, Width: 20})
		return sets, labels, "generated"
	}
	var images []*mat.Dense
	classes, taken := slices.Compact(slices.Sorted(slices.Values(names))), map[string]int{}
	pixels, size := x.Floats(), x.Len()/len(names)
	for i, name := range names {
		if taken[name]++; taken[name] <= 5 {
			set := mat.NewDense(x.Shape[1], size/x.Shape[1], pixels[i*size:][:size])
			set.Apply(func(_, _ int, v float64) float64 { return v / 255 }, set)
			images, labels = append(images, set), append(labels, slices.Index(classes, name))
		}
	}
	return spd.SetsOf(images...), labels, "ETH-80"
}

// readImageSets returns the 8-bit image sets X and the class names y of a .npz file.
func readImageSets(path string) (x *array.Array, names []string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	z, err := npy.OpenArchive(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, err
	}
	if x, err = z.Read("X"); err != nil {
		return nil, nil, err
	}
	y, err := z.Read("y")
	if err != nil {
		return nil, nil, err
	}
	if len(x.Shape) != 4 || len(x.Byte) == 0 || len(y.Text) != x.Shape[0] {
		return nil, nil, fmt.Errorf("%s does not hold named sets of 8-bit images", path)
	}
	return x, y.Text, nil
}

// Rendered returns generated sets that are held in memory, so that drawing them is
// not timed.
func Rendered(c synth.Config) (spd.Sets, []int) {
	sets := synth.New(c)
	images := make([]*mat.Dense, sets.Len())
	for i := range images {
		rows, cols := sets.Dims(i)
		images[i] = mat.NewDense(rows, cols, sets.Set(nil, i))
	}
	return spd.SetsOf(images...), sets.Labels()
}

// videos has the shape of the YouTube Celebrities gallery.
var videos = synth.Config{Classes: 47, SetsPerClass: 3, Images: 160, Height: 20, Width: 20}

// fitJob repeats fit, which must converge.
func fitJob(data string, fit func() (*leml.Metric, error)) Job {
	var report leml.Report
	return Job{
		Run: func() {
			if report = must(fit()).Report(); !report.Converged {
				panic(report.Warnings)
			}
		},
		Note: func() string { return fmt.Sprintf("%s, %d evaluations", data, report.Evaluations) },
	}
}

func smallFit(eth80 string) Row {
	sets, labels, name := Gallery(eth80)
	return Row{ID: "L1", Work: "LEML fit on sets of 41", N: 401, Batch: 40, Data: name, Threads: 2, Input: noInput,
		Ours: func(e *kernels.Engine, _ *array.Array) Job {
			return fitJob(name, func() (*leml.Metric, error) {
				return leml.Fit(context.Background(), logsOf(e, sets), labels, leml.Options{Engine: e, Eta: 10, Zeta: 0.5, Tol: 1e-3})
			})
		}}
}

func videoOptions(e *kernels.Engine) leml.Options {
	return leml.Options{Engine: e, Eta: 1, Zeta: 0.3, Tol: 1e-2}
}

func videoFit() Row {
	return Row{ID: "L2", Work: "LEML fit on sets of 160", N: 401, Batch: 141, Threads: 2, Input: noInput,
		Ours: func(e *kernels.Engine, _ *array.Array) Job {
			sets, labels := Rendered(videos)
			return fitJob("generated", func() (*leml.Metric, error) {
				return leml.Fit(context.Background(), logsOf(e, sets), labels, videoOptions(e))
			})
		}}
}

func videoProbe() Row {
	return Row{ID: "L3", Work: "classifying a set of 160 against those", N: 401, Threads: 2, Input: noInput,
		Ours: func(e *kernels.Engine, _ *array.Array) Job {
			ctx := context.Background()
			sets, labels := Rendered(videos)
			logs := logsOf(e, sets)
			classifier := must(leml.NewClassifier(ctx, must(leml.Fit(ctx, logs, labels, videoOptions(e))), logs, labels))
			probe, _ := Rendered(synth.Config{Classes: 1, SetsPerClass: 1, Images: 160, Height: 20, Width: 20, Seed: 1})
			return Job{Run: func() { must(classifier.Predict(ctx, logsOf(e, probe))) }}
		}}
}

// flatStep takes the first 10 rows of its input, scaled, as the factor, and the
// others as observations whose targets alternate.
func flatStep(d int) Row {
	const rank, steps = 10, 8
	return Row{ID: "F1", Work: "flat step at rank 10", N: d, Threads: 1, Flops: 4 * rank * steps * float64(d),
		Items: steps, Peer: "flat_steps", Input: normal(1, rank+steps, d),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			all, start := matrixOf(in, 0), new(mat.Dense)
			start.Scale(1/mat.Norm(all.RowView(0), 2), all.Slice(0, rank, 0, d))
			learner := must(fixedrank.NewRegression(start, fixedrank.OnlineOptions{Engine: e, Raw: true, Step: 0.002 / float64(d)}))
			runs := 0
			return Job{Norm: func() float64 { return mat.Norm(learner.Factor(), 2) }, Run: func() {
				for i := range steps {
					must(learner.Update(all.RawRowView(rank+i), fixedrank.Equal, float64(5+runs%2*10)))
				}
				runs++
			}}
		}}
}
