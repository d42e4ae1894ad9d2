package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/spd"
)

type frechetCmd struct {
	A         string  `arg:"" help:"Samples, one to a row, such as a network's features of real images."`
	B         string  `arg:"" help:"Other samples with the same features."`
	VarB      *string `placeholder:"NAME" help:"The array of B, if it is not the one that --var names."`
	dataFlags `group:"Reading data:"`
}

func (frechetCmd) Help() string { return examples("frechet real.npy generated.npy") }

func (c *frechetCmd) Run(a *app) error {
	a.ignore("frechet uses no labels", "labels")
	paths, flags, opts := [...]string{c.A, c.B}, c.dataFlags, dataset.Options{SkipLabels: true}
	flags.Kind = cmp.Or(flags.Kind, dataset.Vectors)
	var sets [2]*mat.Dense
	for i, path := range paths {
		d, err := a.load(path, flags, imageFlags{}, opts)
		if err != nil {
			return err
		} else if d.Kind != dataset.Vectors {
			return fmt.Errorf("%s: holds %s, not samples; for covariances, use dist --metric wasserstein", path, describe(d))
		}
		if c.Kind == "" && d.N == d.Dim && d.N > 1 {
			if _, _, asymmetric := argument.Asymmetry(d.Values, d.Dim, 32); !asymmetric {
				return fmt.Errorf("%s: holds a symmetric matrix, not samples; for covariances, use dist --metric wasserstein --squared and add "+
					"the squared distance of the means, or add --kind vectors if its rows are samples", path)
			}
		}
		sets[i], opts.Columns = mat.NewDense(d.N, d.Dim, d.Values), d.Columns
		if c.VarB != nil {
			flags.Var = *c.VarB
		}
	}
	var distance float64
	err := a.bar.spin("the distance", func() (err error) {
		distance, err = spd.FrechetDistance(a.ctx, sets[0], sets[1], spd.Options{Engine: a.engine})
		return err
	})
	if bad := itemFault(err); bad != nil {
		return errors.New(bad.Describe(func(i int) string { return paths[i] }))
	} else if err != nil {
		return err
	}
	return a.print(map[string]float64{"squared_distance": distance}, func(w io.Writer) { fmt.Fprintln(w, distance) })
}
