package pipeline

import (
	"context"
	"fmt"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spatial"
)

// Delay is [spatial.Delay].
type Delay struct{ Lags int }

// Declare implements [Step].
func (d *Delay) Declare(Kind) Declaration {
	return Declaration{
		Name: "delay", From: []Kind{Sets}, To: Sets, Help: "Adds the channels shifted circularly in time.",
		Options: []Option{countUpTo(1000, &d.Lags, "lags", 3, "the shifts are 1 to this many samples")},
		New: func(s Setting) Learner {
			return &wrapper{
				transform: func(_ context.Context, x Items) (Items, error) { return asSets(spatial.Delay(x.Sets, d.Lags)) },
				reshape:   func(out *Shape) { repeatChannels(out, s.In, d.Lags+1) }}
		},
	}
}

func countUpTo(most int, field *int, name string, usual int, help string) Option {
	return Number(field, name, usual, help, fmt.Sprint("a whole number from 1, and at most ", most), func(v int) bool { return v >= 1 && v <= most })
}

// Orientations is [spatial.Orientations].
type Orientations struct{ Bins, Cell int }

// Declare implements [Step].
func (o *Orientations) Declare(Kind) Declaration {
	return Declaration{
		Name: "orientations", From: []Kind{Sets}, To: Sets, Help: "Turns each image into histograms of the orientations of its gradients.",
		Options: []Option{countUpTo(360, &o.Bins, "bins", 4, "of orientation"), Count(&o.Cell, "cell", 2, "the side of a histogram's square of pixels")},
		New: func(s Setting) Learner {
			histograms := func(_ context.Context, x Items) (Items, error) {
				if s.In.Width == 0 {
					return x, fmt.Errorf("%w: orientations needs images of a known height and width, as --size gives them", ErrData)
				}
				return asSets(spatial.Orientations(x.Sets, s.In.Width, o.Bins, o.Cell))
			}
			width := max(1, s.In.Width)
			return &wrapper{transform: histograms, reshape: func(out *Shape) { out.Dim = max(1, s.In.Dim/width/o.Cell*(width/o.Cell)*o.Bins) }}
		},
	}
}

// Log is the matrix logarithm.
type Log struct{}

// Declare implements [Step]. The input arrives as logarithms, which only become plain symmetric matrices.
func (*Log) Declare(Kind) Declaration {
	return function("log", "The matrix logarithm.", Symmetric, TakesLogs|idle, nil)
}

// Sqrt is the matrix square root.
type Sqrt struct{}

// Declare implements [Step].
func (*Sqrt) Declare(Kind) Declaration {
	return function("sqrt", "The matrix square root.", Symmetric, TakesSingular, linalg.Sqrt)
}

// The hidden steps between SPD matrices and their logarithms.
var (
	toLogs   = call{Declaration: function("log", "", SPD, GivesLogs, linalg.Log)}
	fromLogs = call{Declaration: function("exp", "", SPD, 0, linalg.Exp)}
)

// function declares a step that applies f to each matrix. A nil f changes nothing.
func function(name, help string, to Kind, traits Trait, f linalg.Func) Declaration {
	return Declaration{Name: name, Help: help, From: []Kind{SPD}, To: to, Traits: traits, New: func(s Setting) Learner {
		return &wrapper{transform: func(ctx context.Context, x Items) (Items, error) {
			if f == nil {
				return x, nil
			}
			return with(s, func(w *linalg.Workspace) (Items, error) { return asMatrices(w.ApplyAll(ctx, f, x.SPD)) })
		}}
	}}
}
