package memory

import "golang.org/x/sys/unix"

func limits(heap usage) map[string]float64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return nil
	}
	return map[string]float64{"this machine": float64(total) - heap.used}
}
