// Package memo lets the fits of several pipelines share the first steps that they have in common.
// Nothing checks that they learn from the same data, so it is no part of the public interface.
package memo

import (
	"context"
	"time"
)

// Table holds fitted steps by name. The fits that share one must run in turn, on the same items and targets.
type Table struct {
	Steps map[string]any
	// Saved is what the steps that came from the table took when they were fitted, in all.
	Saved time.Duration
}

// New returns an empty table.
func New() *Table { return &Table{Steps: map[string]any{}} }

type key struct{}

// With returns a context that offers t, which may be nil, to a fit.
func With(ctx context.Context, t *Table) context.Context { return context.WithValue(ctx, key{}, t) }

// Take returns the table that ctx offers, or nil, and a context without it, for the fits that a step runs itself.
func Take(ctx context.Context) (context.Context, *Table) {
	t, _ := ctx.Value(key{}).(*Table)
	return With(ctx, nil), t
}
