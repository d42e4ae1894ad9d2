package method

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Piece is a piece of shared work and the time that it took, without that of the
// pieces that it builds on.
type Piece struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// slot holds a piece of shared work once it is done.
type slot struct {
	mu     sync.Mutex
	done   bool
	value  any
	pieces []Piece // It and all that it builds on.
}

// Shared returns what build returned when it first succeeded for this name on d.
// The name is shown to users beside the time, as in "subspaces of 10 directions".
// Nobody may modify the value.
//
// The value serves every split, so what it holds about an item or a pair must
// depend on that item or pair alone: no mean, PCA or scale taken over the data.
// build may ask for other shared work, through the context that it is given.
func Shared[T any](ctx context.Context, d *Data, name string, build func(context.Context) (T, error)) (value T, err error) {
	stored, _ := d.slots.LoadOrStore(name, &slot{})
	s := stored.(*slot)
	start := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.done {
		cost, err := Measure(ctx, func(ctx context.Context) (err error) {
			s.value, err = build(ctx)
			return err
		})
		if err != nil {
			return value, err
		}
		s.done, s.pieces = true, append(cost.Shared, Piece{name, cost.Own.Seconds()})
	}
	meterOf(ctx).add(-time.Since(start), s.pieces)
	return s.value.(T), nil
}

// Cost is the time of some work.
type Cost struct {
	// Own leaves out [Shared] work, and includes steps that were fitted for an earlier method.
	Own time.Duration
	// Shared lists the shared work that it used, whoever did it first.
	Shared []Piece
}

// Measure runs work, which must pass on the context that it is given.
func Measure(ctx context.Context, work func(context.Context) error) (Cost, error) {
	m, start := &meter{}, time.Now()
	err := work(context.WithValue(ctx, meterKey{}, m))
	return Cost{max(0, time.Since(start)+m.correction), m.pieces}, err
}

// meter collects what separates a Cost from the time on the clock.
type meter struct {
	mu         sync.Mutex
	correction time.Duration
	pieces     []Piece
}

type meterKey struct{}

// meterOf returns the innermost running meter, or nil.
func meterOf(ctx context.Context) *meter {
	m, _ := ctx.Value(meterKey{}).(*meter)
	return m
}

func (m *meter) add(correction time.Duration, pieces []Piece) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.correction += correction
		m.pieces = Merge(m.pieces, pieces)
	}
}

// Merge appends to list the pieces that it lacks.
func Merge(list, pieces []Piece) []Piece {
	for _, p := range pieces {
		if !slices.Contains(list, p) {
			list = append(list, p)
		}
	}
	return list
}
