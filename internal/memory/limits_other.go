//go:build !linux && !darwin

package memory

func limits(usage) map[string]float64 { return nil }
