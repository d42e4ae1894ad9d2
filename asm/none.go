//go:build purego || !(amd64 || arm64)

package asm

import "github.com/spdkit/spdkit/internal/micro"

// Install reports false: this build has no assembly.
func Install(s *micro.Set, name string) bool { return false }
