package pipeline

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/spd"
)

// Pipeline is steps in order, with their options. It is immutable.
type Pipeline struct {
	calls []call
	// start is the shape of the input, if the steps before these have been split off.
	start *Shape
}

// Limits on the text.
const (
	mostSteps      = 64
	mostCandidates = 1000
)

var (
	stepForm   = regexp.MustCompile(`^([\w-]+)\s*(?:\(([^()]*)\))?$`)
	optionForm = regexp.MustCompile(`^\s*(\w+)\s*=\s*(?:\[([^\[\]]*)\]|([^,\[\]]*?))\s*(?:,|$)`)
)

// Parse reads steps joined by "|". Each is a name, then perhaps options in parentheses: name=value
// or name=[value,value]. An unknown name or option, a bad value and a wrong order are errors that
// say what would fit.
func Parse(text string) (*Pipeline, error) {
	p := &Pipeline{}
	if strings.Count(text, "|") >= mostSteps {
		return nil, fmt.Errorf("%w: a pipeline has at most %d steps", ErrMethod, mostSteps)
	}
	for part := range strings.SplitSeq(strings.ToLower(text), "|") {
		c, err := parseCall(strings.TrimSpace(part))
		if err != nil {
			return nil, err
		}
		p.calls = append(p.calls, c)
	}
	all, err := candidates(p.calls)
	if err != nil {
		return nil, err
	}
	for _, calls := range all {
		var first error
		if !slices.ContainsFunc([]Kind{SPD, Vectors, Sets}, func(kind Kind) bool {
			if !slices.Contains(calls[0].from, kind) {
				return false
			}
			_, err := plan(calls, Shape{Kind: kind})
			first = cmp.Or(first, err)
			return err == nil
		}) {
			return nil, first
		}
	}
	if len(all) > 1 && p.last().to == Sets {
		return nil, errNoJudge
	}
	return p, nil
}

func parseCall(text string) (c call, err error) {
	form := stepForm.FindStringSubmatch(text)
	if form == nil {
		return c, fmt.Errorf(`%w: %.60q is not a step; write steps as in "cov(estimator=oas) | tangent | logistic(c=[0.1,1])"`, ErrMethod, text)
	}
	i := slices.IndexFunc(registry, func(s *step) bool { return s.name == form[1] })
	if i < 0 {
		return c, fmt.Errorf("%w: there is no step %.40q; the steps are %s", ErrMethod, form[1], stepsThat(func(*step) bool { return true }))
	}
	c = call{step: registry[i], given: map[string][]string{}}
	var names []string
	for _, o := range c.options {
		names = append(names, o.name)
	}
	offer := "its options are " + strings.Join(names, ", ")
	if names == nil {
		offer = "it has no options"
	}
	for rest := form[2]; strings.TrimSpace(rest) != ""; {
		given := optionForm.FindStringSubmatch(rest)
		if given == nil {
			return c, fmt.Errorf("%w: %s has %.40q where name=value or name=[value,value] should be; %s", ErrOption, c.name, rest, offer)
		}
		name, at := given[1], slices.Index(names, given[1])
		if at < 0 {
			return c, fmt.Errorf("%w: %s has no option %.40q; %s", ErrOption, c.name, name, offer)
		} else if c.given[name] != nil {
			return c, fmt.Errorf("%w: %s is given %s twice", ErrOption, c.name, name)
		}
		for item := range strings.SplitSeq(given[2]+given[3], ",") {
			value, err := c.options[at].parse(strings.Trim(item, " \t\n'\""))
			if err != nil {
				return c, fmt.Errorf("%w: in %s, %v", ErrOption, c.name, err)
			}
			c.given[name] = append(c.given[name], value)
		}
		rest = rest[len(given[0]):]
	}
	return c, nil
}

func stepsThat(fit func(s *step) bool) string {
	var names []string
	for _, s := range registry {
		if fit(s) {
			names = append(names, s.name)
		}
	}
	return strings.Join(names, ", ")
}

// String returns the text form, in its usual spelling.
func (p *Pipeline) String() string { return spell(p.calls) }

// Has reports whether p has the named step.
func (p *Pipeline) Has(name string) bool {
	return slices.ContainsFunc(p.calls, func(c call) bool { return c.name == name })
}

func (p *Pipeline) last() call { return p.calls[len(p.calls)-1] }

// Classifies reports whether p ends in a classifier.
func (p *Pipeline) Classifies() bool { return p.last().to == scores }

// NeedsLabels reports whether p learns from labels, or from pairs in their place.
func (p *Pipeline) NeedsLabels() bool {
	return slices.ContainsFunc(p.calls, func(c call) bool { return c.learns > fromItems })
}

// Neighbors returns the metric and the votes of a pipeline that is nothing but knn on matrices.
func (p *Pipeline) Neighbors() (m spd.Metric, k int, ok bool) {
	if c := p.calls[0]; c.step == knnStep && firstList(p.calls) < 0 {
		return c.metric(), c.whole("neighbors"), true
	}
	return 0, 0, false
}
