package pipeline

import (
	"context"
	"fmt"

	"github.com/spdkit/spdkit/spatial"
)

var delayStep = &step{
	name: "delay", from: []Kind{Sets}, to: Sets,
	help:    "Adds the channels shifted circularly in time.",
	options: []option{count("lags", "3", "the shifts are 1 to this many samples")},
	check: func(c call, _ Shape) error {
		if c.whole("lags") > mostLags {
			return fmt.Errorf("lags can be at most %d", mostLags)
		}
		return nil
	},
	new: func(s setting) learner { return &delay{s} },
}

const mostLags = 1000

type delay struct{ setting }

func (s *delay) transform(_ context.Context, x Items) (out Items, err error) {
	out.Sets, err = spatial.Delay(x.Sets, s.whole("lags"))
	return out, err
}

func (s *delay) reshape(out *Shape) { repeatChannels(out, s.in, s.whole("lags")+1) }
