// Package memory refuses work that cannot fit, since Go cannot recover from a failed allocation.
package memory

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"unsafe"
)

// Error says that some work needs more memory than there is.
type Error struct {
	What       string
	Need, Room float64 // in bytes
	Limit      string  // whose limit it is
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s needs about %s of memory, and %s leaves %s", e.What, spell(e.Need), e.Limit, spell(e.Room))
}

func spell(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", math.Ceil(max(0, bytes)/1e6))
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}

// Asking the system takes a tenth of a millisecond, so it is asked once for every so many float64
// values (16 MB), however they are divided. Requests too small to count (32 KB) skip even the counter.
const askEvery, tooSmall = 1 << 21, 1 << 12

// unasked counts the values that were granted since the system was last asked.
var unasked atomic.Int64

// Check returns an [*Error] unless there is room for as many more float64 values as the product of sides.
func Check[N int | float64](what string, sides ...N) error {
	values := 1.0
	for _, side := range sides {
		values *= float64(side)
	}
	if values < tooSmall || values < askEvery && unasked.Add(int64(values)) < askEvery {
		return nil
	}
	unasked.Store(0)
	room, limit := Room()
	if 8*values > room {
		debug.FreeOSMemory()
		room, limit = Room()
	}
	if 8*values > room {
		return &Error{what, 8 * values, room, limit}
	}
	return nil
}

// Must is Check for code that returns no error. Its panic, unlike the runtime's, can be recovered.
func Must(what string, sides ...int) {
	if err := Check(what, sides...); err != nil {
		panic(err)
	}
}

// Make returns as many zero values as the product of sides, or panics as [Must] does.
func Make[T any](what string, sides ...int) []T {
	var zero T
	n := 1.0
	for _, side := range sides {
		n *= float64(side)
	}
	if err := Check(what, n*float64(unsafe.Sizeof(zero))/8); err != nil {
		panic(err)
	}
	return make([]T, int(n))
}

// usage is the bytes that Go has mapped.
type usage struct {
	used     float64
	idle     float64 // It can use these again.
	released float64 // Those of the idle bytes that are not resident.
}

// Room returns the bytes that the tightest limit leaves, and names that limit.
func Room() (room float64, limit string) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	heap := usage{used: float64(stats.Sys - stats.HeapIdle), idle: float64(stats.HeapIdle), released: float64(stats.HeapReleased)}
	room, limit = math.MaxInt-heap.used, "the address space"
	for name, left := range limits(heap) {
		if left < room {
			room, limit = left, name
		}
	}
	return room, limit
}
