package method

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spdkit/spdkit/spd"
)

// Params are the user's choices. A zero field means the method's default, and a
// method ignores those that it has no use for.
type Params struct {
	Eta, Zeta, Tol float64
	Cyclic         bool // LEML's solver is the paper's rule rather than the exact one.
	Sweeps         int
	Rank           int
	Neighbors      int
	Metric         spd.Metric
	Seed           uint64
}

// Check refuses values that no method takes.
func (p Params) Check() error {
	names := []string{"eta", "zeta", "tol", "sweeps", "rank", "neighbors"}
	for i, v := range []float64{p.Eta, p.Zeta, p.Tol, float64(p.Sweeps), float64(p.Rank), float64(p.Neighbors)} {
		if !(v >= 0) || math.IsInf(v, 1) {
			return fmt.Errorf("%s is %v; it must be positive, or 0 for the default", names[i], v)
		}
	}
	return nil
}

// Training is one split or fold, as the methods that run on it in turn see it.
type Training struct {
	Data *Data
	Params
	// Splits is the number of splits or folds that the experiment runs on Data.
	Splits int

	// Items are the distinct training items, as indices into Data: the gallery,
	// or those that Pairs mention.
	Items []int
	// Labels holds the class of each of Items. Every class from 0 to Classes−1
	// occurs, and there are at least two. It is nil in verification.
	Labels  []int
	Classes int
	// Pairs index Items, not Data, and are of both kinds. They are nil in
	// identification.
	Pairs []Pair

	// Progress, if set, may be told how far the method's training is.
	Progress func(done, total int)
	// Report is for the running method to fill.
	Report Report

	once map[string]kept
}

// Report is what a method has to say about one training.
type Report struct {
	Chosen   map[string]float64 // Parameters by name, whether given or tuned.
	Warnings []string
	History  []Step
}

// Step is a point on the way of an iterative solver.
type Step struct {
	Seconds   float64 `json:"seconds"`
	Objective float64 `json:"objective"`
	Gap       float64 `json:"gap"`
}

// Choose records the value that a parameter took.
func (t *Training) Choose(name string, value float64) {
	if t.Report.Chosen == nil {
		t.Report.Chosen = map[string]float64{}
	}
	t.Report.Chosen[name] = value
}

// Warn records something that the user should know.
func (t *Training) Warn(message string) {
	t.Report.Warnings = append(t.Report.Warnings, message)
}

// SetPairs sets Items and Pairs from pairs that index Data.
func (t *Training) SetPairs(pairs []Pair) { t.Items, t.Pairs = Compact(pairs) }

// Compact returns the distinct items that pairs mention, in order of appearance,
// and the same pairs as indices into that list.
func Compact(pairs []Pair) (items []int, local []Pair) {
	places := map[int]int{}
	place := func(item int) int {
		at, seen := places[item]
		if !seen {
			at, places[item] = len(items), len(items)
			items = append(items, item)
		}
		return at
	}
	local = make([]Pair, len(pairs))
	for k, p := range pairs {
		local[k] = Pair{I: place(p.I), J: place(p.J), Same: p.Same}
	}
	return items, local
}

type kept struct {
	value any
	took  time.Duration
}

// Once returns what build returned when a method first asked t for this name.
// Unlike [Shared] work, it may use the labels, lasts only as long as t, and its
// time counts as training time for every method that asks.
func Once[T any](ctx context.Context, t *Training, name string, build func(context.Context) (T, error)) (T, error) {
	if k, ok := t.once[name]; ok {
		meterOf(ctx).add(k.took, nil)
		return k.value.(T), nil
	}
	var value T
	cost, err := Measure(ctx, func(ctx context.Context) (err error) {
		value, err = build(ctx)
		return err
	})
	if err == nil {
		if t.once == nil {
			t.once = map[string]kept{}
		}
		t.once[name] = kept{value, cost.Own}
	}
	return value, err
}
