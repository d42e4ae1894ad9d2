package pipeline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/spd"
)

// Option ties a field of a step to its name, default and range. [Count], [Number] and [Choice] make one.
type Option struct {
	Name    string   `json:"name"`
	Default string   `json:"default"` // If it is empty, Help explains it.
	Choices []string `json:"choices,omitempty"`
	Help    string   `json:"help"`

	wanted string                // what it takes, for a message
	usual  any                   // the default, or nil
	parse  func(text string) any // It returns nil for text that spells no value.
	takes  func(v any) bool
	get    func() any // It returns nil for a field that is zero.
	set    func(v any)
}

func newOption[T comparable](field *T, name string, usual T, help, wanted string, takes func(T) bool) Option {
	o := Option{Name: name, Help: help, wanted: wanted, set: func(v any) { *field = v.(T) }}
	o.takes = func(v any) bool { return v != nil && takes(v.(T)) }
	o.get = func() any {
		if *field == *new(T) {
			return nil
		}
		return *field
	}
	if takes(usual) {
		o.usual, o.Default = usual, fmt.Sprint(usual)
	}
	return o
}

// Number is an option for a finite number that passes a test, which wanted puts in words. If the
// default fails it, the field stays 0 unless it is given.
func Number[T int | float64](field *T, name string, usual T, help, wanted string, test func(T) bool) Option {
	o := newOption(field, name, usual, help, "it must be "+wanted, func(v T) bool { return v-v == 0 && test(v) })
	o.parse = func(text string) any {
		if v, err := strconv.ParseFloat(text, 64); err == nil && float64(T(v)) == v {
			return T(v)
		}
		return nil
	}
	return o
}

// Count is a Number that is whole and positive.
func Count(field *int, name string, usual int, help string) Option {
	return Number(field, name, usual, help, "a whole number from 1", func(v int) bool { return v >= 1 && v <= math.MaxInt32 })
}

func positive(field *float64, name string, usual float64, help string) Option {
	return Number(field, name, usual, help, "a positive number", func(v float64) bool { return v > 0 })
}

// Choice is an option for one of some values, of which the first is the default. Each must print as a word.
func Choice[T comparable](field *T, name, help string, choices ...T) Option {
	var words []string
	for _, v := range choices {
		words = append(words, strings.ToLower(fmt.Sprint(v)))
	}
	o := newOption(field, name, choices[0], help, "choose from "+strings.Join(words, ", "), func(v T) bool { return slices.Contains(choices, v) })
	o.Choices, o.parse = words, func(text string) any {
		if i := slices.Index(words, text); i >= 0 {
			return choices[i]
		}
		return nil
	}
	return o
}

// optional moves o to a field that is nil unless it is given, for an option whose zero is a value.
func optional[T any](field **T, o Option) Option {
	o.usual, o.Default, o.set = nil, "", func(v any) { *field = new(v.(T)) }
	o.get = func() any {
		if *field == nil {
			return nil
		}
		return **field
	}
	return o
}

// check refuses a value outside the range, which the user spelled as text.
func (o Option) check(step string, v any, text string) error {
	if o.takes(v) {
		return nil
	}
	return fmt.Errorf("%w: in %s, %s is %.40s; %s", ErrOption, step, o.Name, cmp.Or(text, "empty"), o.wanted)
}

// metricOption offers the metrics that have what the step needs.
func metricOption(field *spd.Metric, has func(spd.Metric) bool) []Option {
	return []Option{Choice(field, "metric", "the geometry", slices.DeleteFunc(spd.Metrics(), func(m spd.Metric) bool { return !has(m) })...)}
}
