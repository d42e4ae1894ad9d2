package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/spd"
)

// option is the declaration of an option. It takes one of its choices or, if it has none, a number
// that passes its test.
type option struct {
	name, usual, help string
	choices           []string
	wanted            string
	test              func(v float64) bool
}

func count(name, usual, help string) option {
	return option{name: name, usual: usual, help: help, wanted: "a whole number from 1",
		test: func(v float64) bool { return v >= 1 && v <= math.MaxInt32 && v == math.Trunc(v) }}
}

func positive(name, usual, help string) option {
	return option{name: name, usual: usual, help: help, wanted: "a positive number", test: func(v float64) bool { return v > 0 }}
}

// choice takes the first of its choices by default.
func choice(name, help string, choices ...string) option {
	return option{name: name, usual: choices[0], help: help, choices: choices}
}

// metricOption offers the metrics that have what the step needs.
func metricOption(has func(spd.Metric) bool) option {
	var names []string
	for _, m := range spd.Metrics() {
		if has(m) {
			names = append(names, m.String())
		}
	}
	return choice("metric", "the geometry", names...)
}

var (
	balancedOption = choice("balanced", "weigh the items so that every class counts alike", "false", "true")
	costOption     = positive("c", "1", "the weight of the loss against the penalty")
	meanOption     = metricOption(spd.Metric.HasMean)
	tangentOption  = metricOption(spd.Metric.HasTangentSpace)
)

// parse returns the usual spelling of a value.
func (o option) parse(text string) (string, error) {
	if o.choices != nil {
		if !slices.Contains(o.choices, text) {
			return "", fmt.Errorf("%s is %.40s; choose from %s", o.name, cmp.Or(text, "empty"), strings.Join(o.choices, ", "))
		}
		return text, nil
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(v, 0) || !o.test(v) {
		return "", fmt.Errorf("%s is %.40s; it must be %s", o.name, cmp.Or(text, "empty"), o.wanted)
	}
	return strconv.FormatFloat(v, 'g', -1, 64), nil
}

// call is a step with the values that were given for its options.
type call struct {
	*step
	given map[string][]string
	// fused says that a step from sets to matrices takes their logarithms too.
	fused bool
}

// text returns the value of an option, or the first of a list.
func (c call) text(name string) string {
	if values := c.given[name]; values != nil {
		return values[0]
	}
	return c.options[slices.IndexFunc(c.options, func(o option) bool { return o.name == name })].usual
}

// number is 0 for an option without a value.
func (c call) number(name string) float64 {
	v, _ := strconv.ParseFloat(c.text(name), 64)
	return v
}

func (c call) whole(name string) int { return int(c.number(name)) }

func (c call) metric() spd.Metric {
	m, _ := spd.ParseMetric(cmp.Or(c.text("metric"), "riemann"))
	return m
}

// set returns c with one value for an option.
func (c call) set(name, value string) call {
	given := map[string][]string{}
	maps.Copy(given, c.given)
	given[name], c.given = []string{value}, given
	return c
}

// String returns the text form.
func (c call) String() string {
	var parts []string
	for _, o := range c.options {
		if values := c.given[o.name]; len(values) == 1 {
			parts = append(parts, o.name+"="+values[0])
		} else if values != nil {
			parts = append(parts, o.name+"=["+strings.Join(values, ",")+"]")
		}
	}
	if parts == nil {
		return c.name
	}
	return c.name + "(" + strings.Join(parts, ", ") + ")"
}

func spell(calls []call) string {
	parts := make([]string, len(calls))
	for i, c := range calls {
		parts[i] = c.String()
	}
	return strings.Join(parts, " | ")
}
