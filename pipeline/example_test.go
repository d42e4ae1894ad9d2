package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

func Example() {
	ctx := context.Background()
	matrices, err := linalg.NewBatch(5, 2, []float64{
		4, 1, 1, 1, // Two that are wide,
		5, 0, 0, 1,
		1, 0, 0, 4, // two that are tall,
		1, 1, 1, 6,
		1, 0, 0, 5, // and one to classify.
	})
	if err != nil {
		log.Fatal(err)
	}
	p, err := pipeline.Parse("tangent | logistic(c=10)")
	if err != nil {
		log.Fatal(err)
	}
	x := pipeline.Items{SPD: matrices}
	fitted, err := p.Fit(ctx, x.Range(0, 4), pipeline.Targets{Labels: []int{0, 0, 1, 1}}, pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	labels, _, err := fitted.Predict(ctx, x.Range(4, 5))
	fmt.Println(labels, err)
	// Output: [1] <nil>
}

func ExampleNew() {
	fmt.Println(pipeline.New(
		&pipeline.Cov{Estimator: spd.OAS},
		&pipeline.Tangent{},
		pipeline.Grid(&pipeline.Logistic{C: 0.1, Balanced: true}, &pipeline.Logistic{C: 10, Balanced: true}),
	))
	// Output: cov(estimator=oas) | tangent | logistic(c=[0.1,10], balanced=true) <nil>
}

func ExamplePipeline_Split() {
	ctx := context.Background()
	matrices, err := linalg.NewBatch(6, 1, []float64{1, 2, 3, 40, 50, 60})
	if err != nil {
		log.Fatal(err)
	}
	p, err := pipeline.Parse("log | ridge")
	if err != nil {
		log.Fatal(err)
	}
	x := pipeline.Items{SPD: matrices}
	head, rest, err := p.Split(ctx, x, false, pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// The logarithms are taken once, for all the folds.
	if x, err = head.Transform(ctx, x, pipeline.TransformOptions{Log: true}); err != nil {
		log.Fatal(err)
	}
	for _, fold := range [][2][]int{{{0, 1, 3, 4}, {2, 5}}, {{1, 2, 4, 5}, {0, 3}}} {
		fitted, err := rest.Fit(ctx, x.Select(fold[0]), pipeline.Targets{Labels: []int{0, 0, 1, 1}}, pipeline.Options{})
		if err != nil {
			log.Fatal(err)
		}
		labels, _, err := fitted.Predict(ctx, x.Select(fold[1]))
		fmt.Println(labels, err)
	}
	// Output:
	// [0 1] <nil>
	// [0 1] <nil>
}

// Shift is a step that adds a share of the training matrices' mean variance to every diagonal.
type Shift struct{ By float64 }

func (s *Shift) Declare(pipeline.Kind) pipeline.Declaration {
	return pipeline.Declaration{
		Name: "shift", Help: "Raises the diagonal.", From: []pipeline.Kind{pipeline.SPD}, To: pipeline.SPD,
		Learns: pipeline.FromItems, Traits: pipeline.TakesSingular,
		Options: []pipeline.Option{pipeline.Number(&s.By, "by", 0.1, "the share", "positive", func(v float64) bool { return v > 0 })},
		New:     func(set pipeline.Setting) pipeline.Learner { return &shifter{set, s.By, []float64{0}} },
	}
}

type shifter struct {
	pipeline.Setting
	by       float64
	variance []float64
}

func (s *shifter) Fit(_ context.Context, x pipeline.Items, _ *pipeline.Training) error {
	for i := range x.Len() {
		s.variance[0] += mat.Trace(x.SPD.Matrix(i)) / float64(x.Len()*s.In.Dim)
	}
	return nil
}

func (s *shifter) Arrays(a *pipeline.Archive) { a.Vector("variance", &s.variance, 1) }

func (s *shifter) Transform(_ context.Context, x pipeline.Items) (pipeline.Items, error) {
	out := linalg.MakeBatch(x.Len(), s.In.Dim)
	for i := range x.Len() {
		m := out.At(i)
		m.CopySym(x.SPD.Matrix(i))
		for j := range s.In.Dim {
			m.SetSym(j, j, m.At(j, j)+s.by*s.variance[0])
		}
	}
	return pipeline.Items{SPD: out}, nil
}

func init() { pipeline.Register(&Shift{}) }

func ExampleRegister() {
	// The program has called pipeline.Register(&Shift{}), so text and model files can name the step.
	ctx := context.Background()
	p, err := pipeline.Parse("shift(by=0.5)")
	if err != nil {
		log.Fatal(err)
	}
	matrices, err := linalg.NewBatch(2, 1, []float64{1, 3})
	if err != nil {
		log.Fatal(err)
	}
	x := pipeline.Items{SPD: matrices}
	fitted, err := p.Fit(ctx, x, pipeline.Targets{}, pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if x, err = fitted.Transform(ctx, x, pipeline.TransformOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.SPD.Matrix(0).At(0, 0), x.SPD.Matrix(1).At(0, 0))
	// Output: 2 4
}
