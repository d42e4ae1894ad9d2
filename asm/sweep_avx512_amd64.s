//go:build !purego

#include "textflag.h"

// Four rows are swept together. Z16 … Z27 hold their elements of v, w and u,
// and Z0 … Z3 their sums; Z4 … Z7 hold eight columns of v, w, u and col.

#define BROADCAST(i, vi, wi, ui) \
	VBROADCASTSD (8*i)(R10)(CX*8), vi; VBROADCASTSD (8*i)(R11)(CX*8), wi; VBROADCASTSD (8*i)(R12)(CX*8), ui

#define UPDATE(mem, a, vi, wi, ui) \
	VMOVUPD mem, a; VFNMADD231PD Z5, vi, a; VFNMADD231PD Z4, wi, a; VMOVUPD a, mem; VFMADD231PD a, ui, Z7

#define COLUMNS \
	VMOVUPD (R10)(BX*8), Z4;                 \
	VMOVUPD (R11)(BX*8), Z5;                 \
	VMOVUPD (R13)(BX*8), Z7;                 \
	UPDATE((SI), Z8, Z16, Z17, Z18);         \
	UPDATE((SI)(R9*1), Z9, Z19, Z20, Z21);   \
	UPDATE((SI)(R9*2), Z10, Z22, Z23, Z24);  \
	UPDATE((SI)(DX*1), Z11, Z25, Z26, Z27);  \
	VMOVUPD Z7, (R13)(BX*8)

// Set.Sweep
TEXT ·sweepAVX512(SB), NOSPLIT, $0-168
	MOVQ n+0(FP), R8
	MOVQ from+8(FP), CX
	ANDQ $-4, CX            // row
	MOVQ lda+40(FP), R9
	SHLQ $3, R9
	LEAQ (R9)(R9*2), DX
	MOVQ v_base+48(FP), R10
	MOVQ w_base+72(FP), R11
	MOVQ u_base+96(FP), R12
	MOVQ col_base+120(FP), R13
	MOVQ row_base+144(FP), DI

rows:
	BROADCAST(0, Z16, Z17, Z18)
	BROADCAST(1, Z19, Z20, Z21)
	BROADCAST(2, Z22, Z23, Z24)
	BROADCAST(3, Z25, Z26, Z27)
	VPXORQ Z0, Z0, Z0
	VPXORQ Z1, Z1, Z1
	VPXORQ Z2, Z2, Z2
	VPXORQ Z3, Z3, Z3
	MOVQ   CX, BX
	ANDQ   $-8, BX          // column
	MOVQ   CX, SI
	IMULQ  R9, SI
	ADDQ   a_base+16(FP), SI
	LEAQ   (SI)(BX*8), SI
	COLUMNS                 // the diagonal block
	ADDQ   $8, BX
	CMPQ   BX, R8
	JGE    sums
	PCALIGN $32

columns:
	ADDQ        $64, SI
	VMOVUPD     (R12)(BX*8), Z6
	COLUMNS
	VFMADD231PD Z8, Z6, Z0
	VFMADD231PD Z9, Z6, Z1
	VFMADD231PD Z10, Z6, Z2
	VFMADD231PD Z11, Z6, Z3
	ADDQ        $8, BX
	CMPQ        BX, R8
	JLT         columns

sums:
	VEXTRACTF64X4 $1, Z0, Y4
	VEXTRACTF64X4 $1, Z1, Y5
	VEXTRACTF64X4 $1, Z2, Y6
	VEXTRACTF64X4 $1, Z3, Y7
	VADDPD        Y4, Y0, Y0
	VADDPD        Y5, Y1, Y1
	VADDPD        Y6, Y2, Y2
	VADDPD        Y7, Y3, Y3
	VHADDPD       Y1, Y0, Y0
	VHADDPD       Y3, Y2, Y2
	VPERM2F128    $0x21, Y2, Y0, Y1
	VBLENDPD      $0x0c, Y2, Y0, Y0
	VADDPD        Y1, Y0, Y0
	VMOVUPD       Y0, (DI)(CX*8)
	ADDQ          $4, CX
	CMPQ          CX, R8
	JLT           rows
	VZEROUPPER
	RET
