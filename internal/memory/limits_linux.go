package memory

import (
	"fmt"
	"math"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// limits returns what each limit leaves of the memory, given the bytes that the heap uses and those
// that it has mapped and can use again.
func limits(used, idle float64) map[string]float64 {
	left := map[string]float64{}
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		left["this machine"] = (float64(info.Totalram)+float64(info.Totalswap))*float64(info.Unit) - used
	}
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) == nil {
		const arena = 128 << 20 // The runtime maps more than it is asked for.
		left["the address-space limit"] = float64(space.Cur) - firstNumber("/proc/self/statm", 0)*float64(os.Getpagesize()) + idle - arena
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
