package memory

import (
	"fmt"
	"math"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// margin is the address space that the runtime needs for itself. It maps the heap 64 MB at a time,
// and where the C library is linked each new thread maps a stack of 8 MB.
const margin = 96 << 20

// limits returns what each limit leaves of the memory.
func limits(heap usage) map[string]float64 {
	var mapped, resident, shared float64 // In pages.
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &mapped, &resident, &shared) // Without /proc, only Go's own memory counts.
	page := float64(os.Getpagesize())
	// The process may hold more than Go does, as when it is Python with its arrays.
	used := max(heap.used, (resident-shared)*page-(heap.idle-heap.released))
	left := map[string]float64{}
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		left["this machine"] = (float64(info.Totalram)+float64(info.Totalswap))*float64(info.Unit) - used
	}
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) == nil {
		// An array lies in the idle heap or in new space, and never in both.
		free := float64(space.Cur) - mapped*page - margin
		left["the address-space limit"] = max(free, heap.idle+min(free, 0))
	}
	// A control group is bound by its own limit and by those above it.
	most := math.Inf(1)
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.FieldsSeq(string(groups)) {
		for dir := path.Clean("/" + line[strings.LastIndex(line, ":")+1:]); ; dir = path.Dir(dir) {
			most = min(most, firstNumber("/sys/fs/cgroup"+dir+"/memory.max", most), firstNumber("/sys/fs/cgroup/memory"+dir+"/memory.limit_in_bytes", most))
			if dir == "/" {
				break
			}
		}
	}
	left["the container's limit"] = most - used
	return left
}

// firstNumber returns the number that a file starts with, or otherwise.
func firstNumber(name string, otherwise float64) (v float64) {
	text, _ := os.ReadFile(name)
	if _, err := fmt.Sscan(string(text), &v); err != nil {
		return otherwise
	}
	return v
}
