//go:build !purego

#include "textflag.h"

// The 8×24 tile is Z0 … Z23, three registers to a row. Z24 … Z26 hold a row of
// b and Z27 an element of a. R8 … R14 and SI point at the rows of a, AX is the
// offset along them, BX points into b, and CX counts down k.

#define ROW1(a, c0, c1, c2) VBROADCASTSD (a)(AX*1), Z27; VFMADD231PD Z24, Z27, c0
#define ROW2(a, c0, c1, c2) ROW1(a, c0, c1, c2); VFMADD231PD Z25, Z27, c1
#define ROW3(a, c0, c1, c2) ROW2(a, c0, c1, c2); VFMADD231PD Z26, Z27, c2

#define LOAD1 VMOVUPD (BX), Z24
#define LOAD2 LOAD1; VMOVUPD 64(BX), Z25
#define LOAD3 LOAD2; VMOVUPD 128(BX), Z26

#define ROWS4(ROW) ROW(R8, Z0, Z1, Z2); ROW(R9, Z3, Z4, Z5); ROW(R10, Z6, Z7, Z8); ROW(R11, Z9, Z10, Z11)
#define ROWS8(ROW) ROWS4(ROW); ROW(R12, Z12, Z13, Z14); ROW(R13, Z15, Z16, Z17); ROW(R14, Z18, Z19, Z20); ROW(SI, Z21, Z22, Z23)

#define MULTIPLY(loop, LOAD, ROWS, ROW) \
	PCALIGN $32;   \
loop:              \
	LOAD;          \
	ROWS(ROW);     \
	ADDQ $192, BX; \
	ADDQ DX, AX;   \
	DECQ CX;       \
	JNE  loop;     \
	JMP  store

// A step of the full tile also asks for one line of the next tile's a, which is DI
// bytes from this tile's.
#define STEP(row) LOAD3; PREFETCHT1 (row)(DI*1); ROWS8(ROW3); ADDQ $192, BX; ADDQ DX, AX

// Rows past m repeat the last one, so nothing outside a is read.
#define NEXT_ROW(i, previous, row) LEAQ (previous)(AX*8), row; CMPQ CX, $i; CMOVQLE previous, row

#define CLEAR(c0, c1, c2) VPXORQ c0, c0, c0; VPXORQ c1, c1, c1; VPXORQ c2, c2, c2

// R9 has a bit for each column below n. Bits 32 and up of R10 mark the columns
// from this row's diagonal on.
#define MASKS \
	MOVQ R10, AX; SHRQ $32, AX; ANDQ R9, AX; ADDQ R10, R10; \
	KMOVD AX, K1; KSHIFTRD $8, K1, K2; KSHIFTRD $16, K1, K3

#define SET(c, offset, mask) VMULPD Z28, c, c; VMOVUPD c, mask, offset(DI)
#define ADD(c, offset, mask) VMULPD.Z offset(DI), Z29, mask, Z27; VFMADD213PD Z27, Z28, c; VMOVUPD c, mask, offset(DI)

#define ACCUMULATE(c, offset, mask) VFMADD213PD offset(DI), Z28, mask, c; VMOVUPD c, mask, offset(DI)
#define SAME_MASKS

#define STORE_ROW(M, PUT, c0, c1, c2) \
	M; PUT(c0, 0, K1); PUT(c1, 64, K2); PUT(c2, 128, K3); \
	ADDQ DX, DI; DECQ CX; JEQ done

#define STORE(M, PUT) \
	STORE_ROW(M, PUT, Z0, Z1, Z2); STORE_ROW(M, PUT, Z3, Z4, Z5);       \
	STORE_ROW(M, PUT, Z6, Z7, Z8); STORE_ROW(M, PUT, Z9, Z10, Z11);     \
	STORE_ROW(M, PUT, Z12, Z13, Z14); STORE_ROW(M, PUT, Z15, Z16, Z17); \
	STORE_ROW(M, PUT, Z18, Z19, Z20); STORE_ROW(M, PUT, Z21, Z22, Z23); \
	JMP next

#define PREFETCH_ROW PREFETCHT0 (DI); PREFETCHT0 64(DI); PREFETCHT0 128(DI); PREFETCHT0 184(DI); ADDQ DX, DI

// Set.Tile. The arguments a, c and m move down by one tile at a time.
TEXT ·tileAVX512(SB), NOSPLIT, $0-144
tile:
	MOVQ c_base+72(FP), DI
	MOVQ ldc+96(FP), DX
	SHLQ $3, DX
	PREFETCH_ROW; PREFETCH_ROW; PREFETCH_ROW; PREFETCH_ROW
	PREFETCH_ROW; PREFETCH_ROW; PREFETCH_ROW; PREFETCH_ROW

	CLEAR(Z0, Z1, Z2); CLEAR(Z3, Z4, Z5); CLEAR(Z6, Z7, Z8); CLEAR(Z9, Z10, Z11)
	CLEAR(Z12, Z13, Z14); CLEAR(Z15, Z16, Z17); CLEAR(Z18, Z19, Z20); CLEAR(Z21, Z22, Z23)

	MOVQ  m+120(FP), CX
	MOVQ  rsa+32(FP), AX
	MOVQ  a_base+8(FP), R8
	NEXT_ROW(1, R8, R9); NEXT_ROW(2, R9, R10); NEXT_ROW(3, R10, R11); NEXT_ROW(4, R11, R12)
	NEXT_ROW(5, R12, R13); NEXT_ROW(6, R13, R14); NEXT_ROW(7, R14, SI)
	XORQ  AX, AX
	MOVQ  csa+40(FP), DX
	SHLQ  $3, DX
	MOVQ  b_base+48(FP), BX
	MOVQ  n+128(FP), DI
	MOVQ  k+0(FP), CX
	TESTQ CX, CX
	JEQ   store

	CMPQ m+120(FP), $4
	JLE  short
	CMPQ DI, $8
	JLE  loop8x8
	CMPQ DI, $16
	JLE  loop8x16
	CMPQ CX, $8
	JLT  loop8x24
	MOVQ rsa+32(FP), DI
	SHLQ $6, DI
	PCALIGN $32

eights:
	STEP(R8); STEP(R9); STEP(R10); STEP(R11); STEP(R12); STEP(R13); STEP(R14); STEP(SI)
	LEAQ  (DI)(DX*8), DI
	SUBQ  $8, CX
	CMPQ  CX, $8
	JGE   eights
	TESTQ CX, CX
	JEQ   store
	MULTIPLY(loop8x24, LOAD3, ROWS8, ROW3)
	MULTIPLY(loop8x16, LOAD2, ROWS8, ROW2)
	MULTIPLY(loop8x8, LOAD1, ROWS8, ROW1)

short:
	CMPQ DI, $8
	JLE  loop4x8
	CMPQ DI, $16
	JLE  loop4x16
	MULTIPLY(loop4x24, LOAD3, ROWS4, ROW3)
	MULTIPLY(loop4x16, LOAD2, ROWS4, ROW2)
	MULTIPLY(loop4x8, LOAD1, ROWS4, ROW1)

store:
	MOVQ         n+128(FP), DI
	MOVQ         $-1, R10
	BZHIQ        DI, R10, R9
	MOVQ         diag+136(FP), AX
	ADDQ         $32, AX
	SHLXQ        AX, R10, R10
	MOVQ         c_base+72(FP), DI
	MOVQ         ldc+96(FP), DX
	SHLQ         $3, DX
	MOVQ         m+120(FP), CX
	VBROADCASTSD alpha+104(FP), Z28
	VBROADCASTSD beta+112(FP), Z29
	MOVQ         beta+112(FP), BX
	ADDQ         BX, BX             // drops the sign, so that −0 is 0
	CMPQ         diag+136(FP), $-8
	JGT          diagonal
	MASKS
	TESTQ        BX, BX
	JEQ          overwrite
	MOVQ         $0x3ff0000000000000, AX
	CMPQ         AX, beta+112(FP)
	JNE          add
	STORE(SAME_MASKS, ACCUMULATE)

add:
	STORE(SAME_MASKS, ADD)

overwrite:
	STORE(SAME_MASKS, SET)

diagonal:
	TESTQ BX, BX
	JEQ   overwriteDiagonal
	STORE(MASKS, ADD)

overwriteDiagonal:
	STORE(MASKS, SET)

next:
	MOVQ DI, c_base+72(FP)
	MOVQ CX, m+120(FP)
	MOVQ rsa+32(FP), AX
	SHLQ $6, AX
	ADDQ AX, a_base+8(FP)
	JMP  tile

done:
	VZEROUPPER
	RET
