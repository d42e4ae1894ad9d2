//go:build !linux

package scratch

const hasHugePages = false

func adviseHuge([]byte) {}
