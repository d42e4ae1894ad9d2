package pipeline

import (
	"cmp"
	"fmt"

	"github.com/spdkit/spdkit/spd"
)

// Check returns an error if p does not take items of the kind or, with pairs, cannot learn from those.
func (p *Pipeline) Check(kind Kind, pairs bool) error {
	_, err := p.complete(kind, pairs, spd.EmbedOptions{})
	return err
}

// complete returns the checked steps for data of a kind. Sets that the first step does not take are
// embedded, and pairs replace a step that has a twin for them.
func (p *Pipeline) complete(kind Kind, pairs bool, embedding spd.EmbedOptions) (calls []call, err error) {
	if kind == Sets && !p.Takes(Sets) && p.Takes(SPD) {
		calls = []call{callOf(Embedding(embedding))}
	}
	for _, c := range p.calls {
		switch {
		case !pairs || c.Learns != FromLabels:
			calls = append(calls, c)
		case c.onPairs == nil:
			return nil, fmt.Errorf("%w: %s cannot learn from pairs: it needs the classes of the items", ErrMethod, c.Name)
		default:
			for _, s := range c.onPairs {
				calls = append(calls, callOf(s))
			}
		}
	}
	return calls, planAll(calls, kind)
}

// planAll checks the values of the calls, and each of their candidates on items of a kind.
func planAll(calls []call, kind Kind) (err error) {
	for _, c := range calls {
		for _, o := range c.Options {
			for _, v := range c.given[o.Name] {
				err = cmp.Or(err, o.check(c.Name, v, fmt.Sprint(cmp.Or(v, any("left out")))))
			}
		}
	}
	all, tooMany := candidates(calls)
	if len(all) > 1 && calls[len(calls)-1].To == Sets {
		return errNoJudge
	}
	for _, candidate := range all {
		if err == nil {
			_, err = plan(candidate, Shape{Kind: kind})
		}
	}
	return cmp.Or(err, tooMany)
}

// plan checks the order of the calls, and declares each for its input. It returns them with the hidden
// steps that take SPD matrices to and from their logarithms, and that turn a learned distance into a map.
func plan(calls []call, in Shape) (planned []call, err error) {
	add := func(c call) {
		planned, in = append(planned, c), Shape{Kind: c.To, logged: c.has(GivesLogs)}
	}
	for i, c := range calls {
		if !c.takes(in.Kind) {
			return nil, misplaced(calls[:i], c, in.Kind)
		}
		if c = c.declare(in.Kind); c.Err != nil {
			return nil, fmt.Errorf("%w: in %s, %v", ErrOption, c.Name, c.Err)
		}
		if i > 0 && calls[i-1].mapping != nil && !c.has(keepsDistance) {
			add(call{Declaration: *calls[i-1].mapping})
		}
		switch {
		case in.Kind != SPD || c.has(keepsDistance) || c.has(TakesLogs) == in.logged:
		case in.logged:
			add(fromLogs)
		case i > 0 && calls[i-1].has(fusesLogs):
			planned[len(planned)-1].fused = true
		default:
			add(toLogs)
		}
		add(c)
	}
	return planned, nil
}

// exposed returns the place of the first call that needs definite matrices and may get singular ones, or −1.
func exposed(calls []call, in Shape) int {
	for i, c := range calls {
		if in.singular && !c.has(TakesSingular) {
			return i
		}
		in.singular = c.has(GivesSingular)
	}
	return -1
}

// misplaced is the error for a step that does not take what the steps before it give.
func misplaced(before []call, c call, got Kind) error {
	if len(before) == 0 {
		return fmt.Errorf("%w: %s needs %s, and the data holds %s", ErrMethod, c.Name, nouns(c.From), got.Noun())
	}
	last := before[len(before)-1]
	if got == Scores {
		return fmt.Errorf("%w: %s gives scores, so it must be the last step, and %s cannot follow it", ErrMethod, last.Name, c.Name)
	}
	advice := "the steps that take those are " + stepsThat(func(s call) bool { return s.takes(got) })
	if between := stepsThat(func(s call) bool { return s.takes(got) && c.takes(s.To) }); between != "" {
		advice = "put one of these between them: " + between
	}
	return fmt.Errorf("%w: %s takes %s, but %s gives %s; %s", ErrMethod, c.Name, nouns(c.From), last.Name, got.Noun(), advice)
}
