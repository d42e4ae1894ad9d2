//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// The 4×12 tile is V0 … V23, six registers to a row. V24 … V29 hold a row of b
// or c, and F30 and F31 the numbers that multiply it.

// ROWn(OP, s, from, to) applies OP, by the number in register s, to n columns.
#define ROW4(OP, s, from, to)  OP(s, 0, from, to); OP(s, 0, from+1, to+1)
#define ROW8(OP, s, from, to)  ROW4(OP, s, from, to); ROW4(OP, s, from+2, to+2)
#define ROW12(OP, s, from, to) ROW8(OP, s, from, to); ROW4(OP, s, from+4, to+4)

#define LOAD4(p)   FLDPQ (p), (F24, F25)
#define LOAD8(p)   LOAD4(p); FLDPQ 32(p), (F26, F27)
#define LOAD12(p)  LOAD8(p); FLDPQ 64(p), (F28, F29)
#define STORE12(p) FSTPQ (F24, F25), (p); FSTPQ (F26, F27), 32(p); FSTPQ (F28, F29), 64(p)

// R8 … R11 point at the rows of a, R2 is the offset along them and R3 its step,
// R1 points into b, and R0 counts down k. Each element of a is loaded by itself,
// which serves any strides and, unlike a load to one lane, takes no vector unit.
#define MULTIPLY(loop, LOAD, ROW) \
	PCALIGN $16;                                  \
loop:                                             \
	LOAD(R1);                                     \
	FMOVD (R8)(R2), F30;  FMOVD (R9)(R2), F31;    \
	ROW(FMLA_BY, 30, 24, 0);                      \
	FMOVD (R10)(R2), F30;                         \
	ROW(FMLA_BY, 31, 24, 6);                      \
	FMOVD (R11)(R2), F31;                         \
	ROW(FMLA_BY, 30, 24, 12);                     \
	ADD   $96, R1; ADD R3, R2; SUBS $1, R0;       \
	ROW(FMLA_BY, 31, 24, 18);                     \
	BNE   loop;                                   \
	B     store

// Rows past m repeat the last one, so nothing outside a is read.
#define NEXT_ROW(i, previous, row) ADD R2<<3, previous, row; CMP $i, R6; CSEL GT, row, previous, row

// R4 points at a row of c, R5 is its stride and R6 counts down m. F30 is α and
// F31 is β.
#define SET(sums)    ROW12(FMUL_BY, 30, sums, 24)
#define UPDATE(sums) LOAD12(R4); ROW12(FMUL_BY, 31, 24, 24); ROW12(FMLA_BY, 30, sums, 24)

#define PUT_ROW(PUT, sums) PUT(sums); STORE12(R4); ADD R5, R4; SUB $1, R6; CBZ R6, done
#define PUT_ROWS(PUT)      PUT_ROW(PUT, 0); PUT_ROW(PUT, 6); PUT_ROW(PUT, 12); PUT_ROW(PUT, 18)

#define SPILL(a, b, c, d) VST1.P [a.D2, b.D2, c.D2, d.D2], 64(R2)

// Set.Tile: C = α·A·B + β·C in the first m ≤ 4 rows, from column i+diag of row i
// to column n ≤ 12.
TEXT ·tileNEON(SB), NOSPLIT, $384-144
	MOVD c_base+72(FP), R4
	MOVD ldc+96(FP), R5
	LSL  $3, R5
	MOVD m+120(FP), R6
	MOVD n+128(FP), R7
	CLEAR(V0, V1, V2, V3); CLEAR(V4, V5, V6, V7); CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15); CLEAR(V16, V17, V18, V19); CLEAR(V20, V21, V22, V23)

	MOVD k+0(FP), R0
	CBZ  R0, store
	MOVD a_base+8(FP), R8
	MOVD rsa+32(FP), R2
	NEXT_ROW(1, R8, R9)
	NEXT_ROW(2, R9, R10)
	NEXT_ROW(3, R10, R11)
	MOVD ZR, R2
	MOVD csa+40(FP), R3
	LSL  $3, R3
	MOVD b_base+48(FP), R1
	CMP  $4, R7
	BLE  four
	CMP  $8, R7
	BLE  eight
	MULTIPLY(twelve, LOAD12, ROW12)
	MULTIPLY(eight, LOAD8, ROW8)
	MULTIPLY(four, LOAD4, ROW4)

store:
	FMOVD alpha+104(FP), F30
	FMOVD beta+112(FP), F31
	MOVD  beta+112(FP), R13
	LSL   $1, R13            // zero if β is ±0
	MOVD  diag+136(FP), R12
	CMP   $12, R7
	BLT   edge
	ADD   R6, R12, R0
	CMP   $1, R0             // does the last row start past column 0?
	BGT   edge
	CBZ   R13, set
	PUT_ROWS(UPDATE)

set:
	PUT_ROWS(SET)

	// A partial tile goes through the stack, and is rounded as a whole one is.
edge:
	MOVD $sums-384(SP), R1
	MOVD R1, R2
	SPILL(V0, V1, V2, V3); SPILL(V4, V5, V6, V7); SPILL(V8, V9, V10, V11)
	SPILL(V12, V13, V14, V15); SPILL(V16, V17, V18, V19); SPILL(V20, V21, V22, V23)

row:
	BIC R12->63, R12, R0 // column max(0, i+diag)
	B   more

element:
	FMOVD  (R1)(R0<<3), F0
	FMULD  F30, F0, F1
	CBZ    R13, put
	FMOVD  (R4)(R0<<3), F1
	FMULD  F31, F1
	FMADDD F30, F1, F0, F1

put:
	FMOVD F1, (R4)(R0<<3)
	ADD   $1, R0

more:
	CMP  R7, R0
	BLT  element
	ADD  $96, R1
	ADD  R5, R4
	ADD  $1, R12
	SUB  $1, R6
	CBNZ R6, row

done:
	RET
