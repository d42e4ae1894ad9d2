package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/spdkit/spdkit/spatial"
)

var orientationsStep = &step{
	name: "orientations", from: []Kind{Sets}, to: Sets,
	help:    "Turns each image into histograms of the orientations of its gradients.",
	options: []option{count("bins", "4", "of orientation"), count("cell", "2", "the side of a histogram's square of pixels")},
	check: func(c call, _ Shape) error {
		if c.whole("bins") > 360 {
			return errors.New("bins can be at most 360")
		}
		return nil
	},
	new: func(s setting) learner { return &orientations{s} },
}

type orientations struct{ setting }

func (s *orientations) transform(_ context.Context, x Items) (out Items, err error) {
	if s.in.Width == 0 {
		return out, fmt.Errorf("%w: orientations needs images of a known height and width, as --size gives them", ErrData)
	}
	out.Sets, err = spatial.Orientations(x.Sets, s.in.Width, s.whole("bins"), s.whole("cell"))
	return out, err
}

func (s *orientations) reshape(out *Shape) {
	width, cell := max(1, s.in.Width), s.whole("cell")
	out.Dim = max(1, s.in.Dim/width/cell*(width/cell)*s.whole("bins"))
}
