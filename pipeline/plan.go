package pipeline

import (
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/spd"
)

// Check returns an error if p does not take items of the kind or, with pairs, cannot learn from those.
func (p *Pipeline) Check(kind Kind, pairs bool) error {
	calls, err := p.complete(kind, pairs, spd.EmbedOptions{})
	if err != nil {
		return err
	}
	all, _ := candidates(calls)
	for _, calls := range all {
		if _, err := plan(calls, Shape{Kind: kind}); err != nil {
			return err
		}
	}
	return nil
}

// complete returns the steps for data of a kind. Sets that the first step does not take are
// embedded, and pairs make lda its twin for them.
func (p *Pipeline) complete(kind Kind, pairs bool, embedding spd.EmbedOptions) ([]call, error) {
	calls, first := slices.Clone(p.calls), p.calls[0]
	switch {
	case slices.Contains(first.from, kind):
	case kind == Sets && slices.Contains(first.from, SPD):
		c, err := embeddingCall(embedding)
		if err != nil {
			return nil, err
		}
		calls = slices.Insert(calls, 0, c)
	default:
		return nil, fmt.Errorf("%w: %s needs %s, and the data holds %s", ErrMethod, first.name, nouns(first.from), kind.Noun())
	}
	if pairs && p.last().step == ldaStep {
		calls = append(calls[:len(calls)-1], call{step: pairLDAStep}, call{step: knnStep})
	}
	for _, c := range calls {
		if pairs && c.learns == fromLabels {
			return nil, fmt.Errorf("%w: %s cannot learn from pairs: it needs the classes of the items", ErrMethod, c.name)
		}
	}
	return calls, nil
}

// plan checks the order of the calls. It returns them with the hidden steps that take SPD matrices
// to and from their logarithms, and that follow leml by its map.
func plan(calls []call, in Shape) (planned []call, err error) {
	add := func(c call) {
		planned, in = append(planned, c), Shape{Kind: c.to, logged: c.givesLogs}
	}
	for i, c := range calls {
		if !slices.Contains(c.from, in.Kind) {
			return nil, misplaced(calls[:i], c, in.Kind)
		}
		if c.check != nil {
			if err := c.check(c, in); err != nil {
				return nil, fmt.Errorf("%w: in %s, %v", ErrOption, c.name, err)
			}
		}
		if i > 0 && calls[i-1].step == lemlStep && (c.step != knnStep || c.text("metric") != "") {
			add(call{step: metricMapStep, given: calls[i-1].given})
		}
		switch logs := c.logs != nil && c.logs(c, in); {
		case in.Kind != SPD || logs == in.logged:
		case !logs:
			add(call{step: fromLogsStep})
		case i > 0 && slices.Contains(calls[i-1].from, Sets):
			planned[len(planned)-1].fused = true
		default:
			add(call{step: toLogsStep})
		}
		add(c)
	}
	return planned, nil
}

// misplaced is the error for a step that does not take what the steps before it give.
func misplaced(before []call, c call, got Kind) error {
	if len(before) == 0 {
		return fmt.Errorf("%w: %s needs %s, and the data holds %s", ErrMethod, c.name, nouns(c.from), got.Noun())
	}
	last := before[len(before)-1]
	if got == scores {
		return fmt.Errorf("%w: %s gives scores, so it must be the last step, and %s cannot follow it", ErrMethod, last.name, c.name)
	}
	advice := "the steps that take those are " + stepsThat(func(s *step) bool { return slices.Contains(s.from, got) })
	if between := stepsThat(func(s *step) bool { return slices.Contains(s.from, got) && slices.Contains(c.from, s.to) }); between != "" {
		advice = "put one of these between them: " + between
	}
	return fmt.Errorf("%w: %s takes %s, but %s gives %s; %s", ErrMethod, c.name, nouns(c.from), last.name, got.Noun(), advice)
}

// key names the work of planned calls. It is the same for the same results.
func key(planned []call) string {
	var parts []call
	for _, c := range planned {
		if c.step != logStep {
			parts = append(parts, c)
		}
		if c.fused {
			parts = append(parts, call{step: toLogsStep})
		}
	}
	return spell(parts)
}
