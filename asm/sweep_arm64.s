//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// A 4×4 block is swept at a time, and every run of four takes two registers.
//
//	V0 … V7         the sums of the four rows
//	V8, V10, V12    the rows' elements of v, w and u
//	V16, V18, V20   the columns' elements of v, w and u, read through R10 … R12
//	V22             their elements of col, at R13
//	V24 … V31       the block, whose rows are at R19 … R22

// HALF updates two elements, in register a, of row i and adds them to col. They
// are the left pair if h is 0, and the right if it is 1.
#define HALF(i, h, a) \
	FMLS_BY(8+i/2, i%2, 18+h, a); FMLS_BY(10+i/2, i%2, 16+h, a); FMLA_BY(12+i/2, i%2, a, 22+h)

#define ROW(i, p, left, right) \
	FLDPQ (p), (left, right); HALF(i, 0, 24+2*i); HALF(i, 1, 25+2*i); FSTPQ.P (left, right), 32(p)

#define BLOCK \
	FLDPQ.P 32(R10), (F16, F17); \
	FLDPQ.P 32(R11), (F18, F19); \
	FLDPQ   (R13), (F22, F23);   \
	ROW(0, R19, F24, F25);       \
	ROW(1, R20, F26, F27);       \
	ROW(2, R21, F28, F29);       \
	ROW(3, R22, F30, F31);       \
	FSTPQ.P (F22, F23), 32(R13)

#define SUM(i) FMLA(20, 24+2*i, 2*i); FMLA(21, 25+2*i, 2*i+1)

// Set.Sweep: A −= v·wᵀ + w·vᵀ and col + row = A·u, from the block of row from on.
TEXT ·sweepNEON(SB), NOSPLIT, $0-168
	MOVD n+0(FP), R0
	MOVD from+8(FP), R1
	AND  $-4, R1             // first row and column of the diagonal block
	MOVD a_base+16(FP), R2
	MOVD lda+40(FP), R3
	LSL  $3, R3
	MOVD v_base+48(FP), R4
	MOVD w_base+72(FP), R5
	MOVD u_base+96(FP), R6
	MOVD col_base+120(FP), R7
	MOVD row_base+144(FP), R8

rows:
	MADD    R1, R2, R3, R19
	ADD     R1<<3, R19
	ADD     R3, R19, R20
	ADD     R3, R20, R21
	ADD     R3, R21, R22
	ADD     R1<<3, R4, R10
	ADD     R1<<3, R5, R11
	ADD     R1<<3, R6, R12
	ADD     R1<<3, R7, R13
	ADD     R1<<3, R8, R14
	FLDPQ   (R10), (F8, F9)
	FLDPQ   (R11), (F10, F11)
	FLDPQ.P 32(R12), (F12, F13)
	CLEAR(V0, V1, V2, V3); CLEAR(V4, V5, V6, V7)
	BLOCK                    // on the diagonal, so not part of the row sums
	ADD     $4, R1
	SUBS    R1, R0, R9       // columns left
	BEQ     sums
	PCALIGN $16

columns:
	FLDPQ.P 32(R12), (F20, F21)
	BLOCK
	SUM(0); SUM(1); SUM(2); SUM(3)
	SUBS    $4, R9
	BNE     columns

sums:
	FADD(1, 0, 0); FADD(3, 2, 2); FADD(5, 4, 4); FADD(7, 6, 6)
	FADDP(2, 0, 0); FADDP(6, 4, 1)
	FSTPQ (F0, F1), (R14)
	CMP   R0, R1
	BLT   rows
	RET
