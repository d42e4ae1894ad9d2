//go:build !openblas || purego

package cgo

import "github.com/spdkit/spdkit/internal/micro"

// Install reports false: this build has no OpenBLAS.
func Install(s *micro.Set) bool { return false }
