//go:build !linux

package guard

import "testing"

func mapped(_ testing.TB, n int) []float64 { return make([]float64, n) }
