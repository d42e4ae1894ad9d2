package pipeline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	stepForm   = regexp.MustCompile(`^([\w-]+)\s*(?:\(([^()]*)\))?$`)
	optionForm = regexp.MustCompile(`^\s*(\w+)\s*=\s*(?:\[([^\[\]]*)\]|([^,\[\]]*?))\s*(?:,|$)`)
)

// Parse is New for steps joined by "|". Each is a name, then perhaps options in parentheses:
// name=value or name=[value,value].
func Parse(text string) (*Pipeline, error) {
	var calls []call
	for part := range strings.SplitSeq(strings.ToLower(text), "|") {
		c, err := parseCall(strings.TrimSpace(part))
		if err != nil {
			return nil, err
		}
		if calls = append(calls, c); len(calls) > mostSteps {
			break
		}
	}
	return join(calls)
}

func parseCall(text string) (c call, err error) {
	form := stepForm.FindStringSubmatch(text)
	if form == nil {
		return c, fmt.Errorf(`%w: %.60q is not a step; write steps as in "cov(estimator=oas) | tangent | logistic(c=[0.1,1])"`, ErrMethod, text)
	}
	found := registered(func(c call) bool { return c.Name == form[1] })
	if len(found) == 0 {
		return c, fmt.Errorf("%w %.40q; the steps are %s", ErrUnknownStep, form[1], stepsThat(anyStep))
	}
	c = found[0]
	c.given = map[string][]any{}
	var names []string
	for _, o := range c.Options {
		names = append(names, o.Name)
	}
	offer := "its options are " + strings.Join(names, ", ")
	if names == nil {
		offer = "it has no options"
	}
	for rest := form[2]; strings.TrimSpace(rest) != ""; {
		given := optionForm.FindStringSubmatch(rest)
		if given == nil {
			return c, fmt.Errorf("%w: %s has %.40q where name=value or name=[value,value] should be; %s", ErrOption, c.Name, rest, offer)
		}
		name, at := given[1], slices.Index(names, given[1])
		if at < 0 {
			return c, fmt.Errorf("%w: %s has no option %.40q; %s", ErrOption, c.Name, name, offer)
		} else if c.given[name] != nil {
			return c, fmt.Errorf("%w: %s is given %s twice", ErrOption, c.Name, name)
		}
		for item := range strings.SplitSeq(given[2]+given[3], ",") {
			item = strings.Trim(item, " \t\n'\"")
			value := c.Options[at].parse(item)
			if err := c.Options[at].check(c.Name, value, item); err != nil {
				return c, err
			}
			c.given[name] = append(c.given[name], value)
		}
		rest = rest[len(given[0]):]
	}
	return c.declare(""), nil
}

// spell returns the text form of calls.
func spell(calls []call) string {
	parts := make([]string, len(calls))
	for i, c := range calls {
		var options []string
		for _, o := range c.Options {
			if values := c.given[o.Name]; len(values) == 1 {
				options = append(options, fmt.Sprint(o.Name, "=", values[0]))
			} else if values != nil {
				options = append(options, o.Name+"="+strings.ReplaceAll(fmt.Sprint(values), " ", ","))
			}
		}
		parts[i] = strings.TrimSuffix(c.Name+"("+strings.Join(options, ", ")+")", "()")
	}
	return strings.Join(parts, " | ")
}
