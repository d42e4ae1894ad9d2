// Package kernels chooses a back end for the CPU and runs products, symmetric
// updates, triangular solves and distances on it, across threads.
//
// An [Engine] names the back end and the worker count. It is immutable and may
// be shared; a nil *Engine is the default everywhere in this module. A
// [Workspace] holds the scratch memory of one goroutine's calls, which stop
// allocating once they have seen their largest input.
//
// This is the raw layer: it panics on shapes that do not fit, does not look for
// NaN, and requires that a destination overlap no input unless a method says
// otherwise. Most programs want package linalg, and use this one only to make
// an Engine.
//
// The same back end and input give the same bits at any worker count, except
// on the openblas back end.
package kernels
