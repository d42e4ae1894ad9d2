//go:build !purego

package asm

import "github.com/spdkit/spdkit/internal/micro"

// Install overrides kernels of s with those of the named back end, and reports
// whether this build has it. The caller must know that the CPU can run it.
func Install(s *micro.Set, name string) bool {
	switch name {
	case "avx512":
		installAVX512(s)
	case "avx2":
		installAVX2(s)
	default:
		return false
	}
	return true
}
