// Importer is a user's program in a module of its own: LEML on sets of vectors.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/spd"
)

func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func main() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 1))
	labels := slices.Repeat([]int{0, 1, 2}, 5)
	// A class is the pixel that varies most.
	draw := func() spd.Sets {
		sets := make([]*mat.Dense, len(labels))
		for i, label := range labels {
			sets[i] = mat.NewDense(20, 64, nil)
			sets[i].Apply(func(_, pixel int, _ float64) float64 {
				if pixel == label {
					return rng.NormFloat64()
				}
				return 0.02 * rng.NormFloat64()
			}, sets[i])
		}
		return spd.SetsOf(sets...)
	}
	gallery := must(spd.Embed(ctx, draw(), spd.EmbedOptions{Log: true}))
	probes := must(spd.Embed(ctx, draw(), spd.EmbedOptions{Log: true}))
	metric := must(leml.Fit(ctx, gallery, labels, leml.Options{}))
	got := must(must(leml.NewClassifier(ctx, metric, gallery, labels)).Predict(ctx, probes))
	if fmt.Println(got); !slices.Equal(got, labels) {
		log.Fatal("want ", labels)
	}
}
