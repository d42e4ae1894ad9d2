// Package memory refuses work that cannot fit, since Go cannot recover from a failed allocation.
package memory

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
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
		return fmt.Sprintf("%.0f MB", max(0, bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}

// small is a number of float64 values that is not worth asking the system about: 32 MB.
const small = 1 << 22

// Check returns an [*Error] unless there is room for as many more float64 values as the product of sides.
func Check[N int | float64](what string, sides ...N) error {
	values := 1.0
	for _, side := range sides {
		values *= float64(side)
	}
	if values < small {
		return nil
	}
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

// Room returns the bytes that the tightest limit leaves, and names that limit.
func Room() (room float64, limit string) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	used := float64(stats.Sys - stats.HeapIdle)
	room, limit = math.MaxInt-used, "the address space"
	for name, left := range limits(used, float64(stats.HeapIdle)) {
		if left < room {
			room, limit = left, name
		}
	}
	return room, limit
}
