//go:build !purego

#include "textflag.h"

// The 4×12 tile is Y0 … Y11, three registers to a row. Y12 … Y14 hold a row of
// b and Y15 an element of a. R8 … R11 point at the rows of a, AX is the offset
// along them, BX points into b, and CX counts down k.

#define ROW1(a, c0, c1, c2) VBROADCASTSD (a)(AX*1), Y15; VFMADD231PD Y12, Y15, c0
#define ROW2(a, c0, c1, c2) ROW1(a, c0, c1, c2); VFMADD231PD Y13, Y15, c1
#define ROW3(a, c0, c1, c2) ROW2(a, c0, c1, c2); VFMADD231PD Y14, Y15, c2

#define LOAD1(o) VMOVUPD o(BX), Y12
#define LOAD2(o) LOAD1(o); VMOVUPD (o+32)(BX), Y13
#define LOAD3(o) LOAD2(o); VMOVUPD (o+64)(BX), Y14

#define STEP(o, LOAD, ROW) \
	LOAD(o); ROW(R8, Y0, Y1, Y2); ROW(R9, Y3, Y4, Y5); ROW(R10, Y6, Y7, Y8); ROW(R11, Y9, Y10, Y11); ADDQ DX, AX

#define MULTIPLY(loop, LOAD, ROW) \
	PCALIGN $32;        \
loop:                   \
	STEP(0, LOAD, ROW); \
	ADDQ $96, BX;       \
	DECQ CX;            \
	JNE  loop;          \
	JMP  store

// Steps of the full tile also ask for one line of the next tile's a, which is DI
// bytes from this tile's.
#define TWO_STEPS(o, row) STEP(o, LOAD3, ROW3); PREFETCHT1 (row)(DI*1); STEP((o+96), LOAD3, ROW3)

// Rows past m repeat the last one, so nothing outside a is read.
#define NEXT_ROW(i, previous, row) LEAQ (previous)(AX*8), row; CMPQ CX, $i; CMOVQLE previous, row

#define CLEAR(c0, c1, c2) VXORPD c0, c0, c0; VXORPD c1, c1, c1; VXORPD c2, c2, c2

// Y12 is α and Y13 is β.
#define SET(c, offset) VMULPD Y12, c, c; VMOVUPD c, offset(DI)
#define ADD(c, offset) VMULPD offset(DI), Y13, Y14; VFMADD213PD Y14, Y12, c; VMOVUPD c, offset(DI)
#define ACCUMULATE(c, offset) VFMADD213PD offset(DI), Y12, c; VMOVUPD c, offset(DI)
#define SPILL(c, offset) VMOVUPD c, offset(DI)

#define STORE_ROW(PUT, end, c0, c1, c2) PUT(c0, 0); PUT(c1, 32); PUT(c2, 64); ADDQ DX, DI; DECQ CX; JEQ end
#define STORE(PUT, end) \
	STORE_ROW(PUT, end, Y0, Y1, Y2); STORE_ROW(PUT, end, Y3, Y4, Y5); \
	STORE_ROW(PUT, end, Y6, Y7, Y8); STORE_ROW(PUT, end, Y9, Y10, Y11)

#define PREFETCH_ROW PREFETCHT0 (DI); PREFETCHT0 64(DI); PREFETCHT0 88(DI); ADDQ DX, DI

// Set.Tile. The arguments a, c and m move down by one tile at a time.
TEXT ·tileAVX2(SB), NOSPLIT, $384-144
tile:
	MOVQ c_base+72(FP), DI
	MOVQ ldc+96(FP), DX
	SHLQ $3, DX
	PREFETCH_ROW; PREFETCH_ROW; PREFETCH_ROW; PREFETCH_ROW

	CLEAR(Y0, Y1, Y2); CLEAR(Y3, Y4, Y5); CLEAR(Y6, Y7, Y8); CLEAR(Y9, Y10, Y11)

	MOVQ  m+120(FP), CX
	MOVQ  rsa+32(FP), AX
	MOVQ  a_base+8(FP), R8
	NEXT_ROW(1, R8, R9); NEXT_ROW(2, R9, R10); NEXT_ROW(3, R10, R11)
	XORQ  AX, AX
	MOVQ  csa+40(FP), DX
	SHLQ  $3, DX
	MOVQ  b_base+48(FP), BX
	MOVQ  n+128(FP), R12
	MOVQ  k+0(FP), CX
	TESTQ CX, CX
	JEQ   store
	CMPQ  R12, $4
	JLE   loop4x4
	CMPQ  R12, $8
	JLE   loop4x8
	CMPQ  CX, $8
	JLT   loop4x12
	MOVQ  rsa+32(FP), DI
	SHLQ  $5, DI
	PCALIGN $32

eights:
	TWO_STEPS(0, R8); TWO_STEPS(192, R9); TWO_STEPS(384, R10); TWO_STEPS(576, R11)
	LEAQ  (DI)(DX*8), DI
	ADDQ  $768, BX
	SUBQ  $8, CX
	CMPQ  CX, $8
	JGE   eights
	TESTQ CX, CX
	JEQ   store
	MULTIPLY(loop4x12, LOAD3, ROW3)
	MULTIPLY(loop4x8, LOAD2, ROW2)
	MULTIPLY(loop4x4, LOAD1, ROW1)

store:
	VBROADCASTSD alpha+104(FP), Y12
	VBROADCASTSD beta+112(FP), Y13
	MOVQ         beta+112(FP), R13
	ADDQ         R13, R13           // drops the sign, so that −0 is 0
	MOVQ         m+120(FP), CX
	MOVQ         diag+136(FP), R9
	CMPQ         R12, $12
	JLT          edge
	CMPQ         R9, $-3
	JGT          edge
	MOVQ         c_base+72(FP), DI
	MOVQ         ldc+96(FP), DX
	SHLQ         $3, DX
	TESTQ        R13, R13
	JEQ          overwrite
	MOVQ         $0x3ff0000000000000, AX
	CMPQ         AX, beta+112(FP)
	JNE          add
	STORE(ACCUMULATE, done)
	JMP          next

add:
	STORE(ADD, done)
	JMP next

overwrite:
	STORE(SET, done)

next:
	MOVQ DI, c_base+72(FP)
	MOVQ CX, m+120(FP)
	MOVQ rsa+32(FP), AX
	SHLQ $5, AX
	ADDQ AX, a_base+8(FP)
	JMP  tile

	// Masked stores are slow in AVX2: a partial tile goes through the stack,
	// and from there to c by whole vectors and then single elements.
edge:
	MOVQ SP, DI
	MOVQ $96, DX
	STORE(SPILL, spilled)

spilled:
	MOVQ SP, SI
	MOVQ c_base+72(FP), DI
	MOVQ ldc+96(FP), DX
	MOVQ m+120(FP), CX
	LEAQ -4(R12), R10
	LEAQ 384(SI), R11

edgeRow:
	XORQ    BX, BX
	TESTQ   R9, R9
	CMOVQGT R9, BX

vector:
	CMPQ   BX, R10
	JGT    element
	VXORPD Y0, Y0, Y0
	TESTQ  R13, R13
	JEQ    putVector
	VMULPD (DI)(BX*8), Y13, Y0

putVector:
	VFMADD231PD (SI)(BX*8), Y12, Y0
	VMOVUPD     Y0, (DI)(BX*8)
	ADDQ        $4, BX
	JMP         vector

element:
	CMPQ   BX, R12
	JGE    nextRow
	VXORPD X0, X0, X0
	TESTQ  R13, R13
	JEQ    putElement
	VMULSD (DI)(BX*8), X13, X0

putElement:
	VFMADD231SD (SI)(BX*8), X12, X0
	VMOVSD      X0, (DI)(BX*8)
	INCQ        BX
	JMP         element

nextRow:
	ADDQ $96, SI
	LEAQ (DI)(DX*8), DI
	INCQ R9
	DECQ CX
	JEQ  done
	CMPQ SI, R11
	JNE  edgeRow
	JMP  next

done:
	VZEROUPPER
	RET
