package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/internal/format/npy"
)

const (
	// A row ends early after rowSeconds, given fewestRounds.
	rowSeconds, fewestRounds = 4, 3
	// Bystanders run only what gonum can, and sit out above this order, where a run of theirs takes seconds.
	bystanderOrder = 401
)

// pace is how carefully rows are timed.
type pace struct {
	rounds      int
	turnSeconds float64 // about how long a contestant runs before the next has its turn
	longSeconds float64 // the time of a round from which one round is enough
}

// result is the times of one row.
type result struct {
	work.Row
	times map[string][]float64 // by contestant, one for each round
	note  string
	// differs says that the peer's result is not ours, as it may not be on a hard family.
	differs bool
}

// race runs a row on the contestants in turns. Where the row has no peer, the peers
// run unit instead.
func race(row, unit work.Row, peers, others []*contestant, p pace) (*result, error) {
	theirs := row
	if row.Peer == "" {
		theirs = unit
	}
	file, err := os.CreateTemp("", "spdkit-*.npy")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(npy.Write(file, theirs.Input()), file.Close()); err != nil {
		return nil, err
	}
	all := slices.DeleteFunc(slices.Concat(peers, others), func(c *contestant) bool {
		return c.bystander() && (row.Gonum == nil || row.N > bystanderOrder)
	})
	res, runs := &result{Row: row, times: map[string][]float64{}}, make([]int, len(all))
	var want float64
	for i, c := range all {
		q := request{Name: row.Name(), Threads: row.Threads}
		if i < len(peers) {
			q = request{Peer: theirs.Peer, Option: theirs.Option, Input: file.Name(), Threads: theirs.Threads}
		}
		first, err := c.ask(q)
		if err != nil {
			return nil, err
		}
		switch {
		case first.Failed && row.Family != "":
			continue
		case i == 0:
			want = first.Norm
		case row.Peer == "" || math.Abs(first.Norm-want) <= 1e-7*want:
		case row.Family != "":
			res.differs = true
		default:
			return nil, fmt.Errorf("%s: the result of %s has norm %.12g, and the peer's %.12g", row.Name(), c.name, first.Norm, want)
		}
		if runs[i] = 1; i == len(peers) {
			res.note = first.Note
		}
		if first.Seconds > p.longSeconds { // One such run is enough.
			res.times[c.name], runs[i] = []float64{first.Seconds}, 0
		}
	}
	start := time.Now()
	for round := -1; round < p.rounds && (round < fewestRounds || time.Since(start).Seconds() < rowSeconds); round++ {
		for i, c := range all {
			if runs[i] == 0 || c.bystander() && round > 0 && round%4 != 0 {
				continue
			}
			r, err := c.ask(request{Runs: runs[i]})
			if err != nil {
				return nil, err
			}
			if i < len(peers) && theirs.Threads > 1 {
				time.Sleep(250 * time.Millisecond) // their idle threads spin for up to 200 ms
			}
			if runs[i] = 1 + int(p.turnSeconds/r.Seconds); round == 0 {
				res.times[c.name] = nil // that was to count the runs of a turn
			}
			res.times[c.name] = append(res.times[c.name], r.Seconds)
		}
		if round < 0 && time.Since(start).Seconds() > p.longSeconds {
			break
		}
	}
	return res, nil
}

// bystander reports whether c is only there for reference. Those are slow, and run in fewer rounds.
func (c *contestant) bystander() bool {
	return c.name == "go" || c.name == "gonum" || c.name == "openblas"
}

func quantile(x []float64, q float64) float64 {
	return slices.Sorted(slices.Values(x))[int(q*float64(len(x)-1)+0.5)]
}

// seconds returns a contestant's median time.
func (r *result) seconds(name string) float64 { return quantile(r.times[name], 0.5) }

// fastest returns the one of the contestants that has the least time.
func (r *result) fastest(all []*contestant) (name string) {
	for _, c := range all {
		if r.times[c.name] != nil && (name == "" || r.seconds(c.name) < r.seconds(name)) {
			name = c.name
		}
	}
	return name
}

// spread returns half the interquartile range of a contestant's times, over their median.
func (r *result) spread(name string) float64 {
	return (quantile(r.times[name], 0.75) - quantile(r.times[name], 0.25)) / 2 / r.seconds(name)
}
