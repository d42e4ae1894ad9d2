package model_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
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
	m, err := model.Fit(ctx, model.Data{SPD: matrices.Slice(0, 4)}, []int{0, 0, 1, 1},
		model.Options{Method: "mdm", Classes: []string{"wide", "tall"}})
	if err != nil {
		log.Fatal(err)
	}

	// Save and Load do the same with a path.
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		log.Fatal(err)
	}
	m, err = model.Read(ctx, bytes.NewReader(file.Bytes()), int64(file.Len()), model.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}

	p, err := m.Predict(ctx, model.Data{SPD: matrices.Slice(4, 5)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, with probability %.1f\n", p.Names[0], mat.Max(p.Scores))
	// Output: tall, with probability 1.0
}
