// Package asm holds spdkit's hand-written assembly. It is for package kernels,
// which knows what the CPU supports; other programs have no use for it.
//
// Each routine keeps the contract of the field of micro.Set that it is
// assigned to, and has a twin in portable Go in package kernels.
//
// On amd64, a routine whose AVX-512 and AVX2 forms differ only in vector width
// is written once, in a .h file, in the vocabulary that avx512_amd64.s and
// avx2_amd64.s each define before including it:
//
//	V0 … V11              vector registers of VL elements, VB bytes
//	M0 … M3               masks, as VCMPPD writes them
//	TAIL(n)               M3 selects the first n < VL elements; uses AX
//	LOADT, STORET         load (zero-filled) and store under M3
//	SELECT(m, t, f, dst)  dst = m ? t : f
//	KEEP(m, v, dst)       dst = m ? v : 0
//	MAND, MMOVE, MZERO    operations on masks
//	MTEST(m)              sets the zero flag if m is empty
//	FOLD(op, v, y, x)     reduces V register v, whose halves are y and x, into
//	                      x's first element; uses V11
//
// On arm64, neon_arm64.h encodes the vector instructions that Go's assembler lacks.
package asm
