// Package asm holds spdkit's assembly. It is for package kernels, which knows what the
// CPU supports; other programs have no use for it.
//
// Each routine keeps the contract of the field of micro.Set that it is assigned to, and
// has a twin in portable Go in package kernels.
//
// The register tile and the transpose depend on the instruction set, and are written out
// for each. Every other routine is written once, instruction by instruction, in
// internal/gen, in the vocabulary of internal/vec. That spells it for AVX-512, AVX2 and
// NEON in the generated files, whose frames go vet checks like any others.
package asm

//go:generate go run ./internal/gen
