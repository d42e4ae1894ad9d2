//go:build !linux && !darwin

package memory

func limits(_, _ float64) map[string]float64 { return nil }
