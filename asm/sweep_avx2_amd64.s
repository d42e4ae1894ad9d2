//go:build !purego

#include "textflag.h"

// Two rows are swept together. Y10 … Y15 hold their elements of v, w and u,
// and Y0 and Y1 their sums; Y4 … Y7 hold four columns of v, w, u and col.

#define BROADCAST(i, vi, wi, ui) \
	VBROADCASTSD (8*i)(R10)(CX*8), vi; VBROADCASTSD (8*i)(R11)(CX*8), wi; VBROADCASTSD (8*i)(R12)(CX*8), ui

#define UPDATE(mem, a, vi, wi, ui) \
	VMOVUPD mem, a; VFNMADD231PD Y5, vi, a; VFNMADD231PD Y4, wi, a; VMOVUPD a, mem; VFMADD231PD a, ui, Y7

#define COLUMNS \
	VMOVUPD (R10)(BX*8), Y4;               \
	VMOVUPD (R11)(BX*8), Y5;               \
	VMOVUPD (R13)(BX*8), Y7;               \
	UPDATE((SI)(BX*8), Y8, Y10, Y11, Y12); \
	UPDATE((DX)(BX*8), Y9, Y13, Y14, Y15); \
	VMOVUPD Y7, (R13)(BX*8)

// Set.Sweep
TEXT ·sweepAVX2(SB), NOSPLIT, $0-168
	MOVQ  n+0(FP), R8
	MOVQ  from+8(FP), CX
	ANDQ  $-2, CX           // row
	MOVQ  lda+40(FP), R9
	SHLQ  $3, R9
	MOVQ  CX, SI
	IMULQ R9, SI
	ADDQ  a_base+16(FP), SI
	MOVQ  v_base+48(FP), R10
	MOVQ  w_base+72(FP), R11
	MOVQ  u_base+96(FP), R12
	MOVQ  col_base+120(FP), R13
	MOVQ  row_base+144(FP), DI

rows:
	BROADCAST(0, Y10, Y11, Y12)
	BROADCAST(1, Y13, Y14, Y15)
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	LEAQ   (SI)(R9*1), DX
	MOVQ   CX, BX
	ANDQ   $-4, BX          // column
	COLUMNS                 // the diagonal block
	ADDQ   $4, BX
	CMPQ   BX, R8
	JGE    sums
	PCALIGN $32

columns:
	VMOVUPD     (R12)(BX*8), Y6
	COLUMNS
	VFMADD231PD Y8, Y6, Y0
	VFMADD231PD Y9, Y6, Y1
	ADDQ        $4, BX
	CMPQ        BX, R8
	JLT         columns

sums:
	VHADDPD      Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VMOVUPD      X0, (DI)(CX*8)
	LEAQ         (SI)(R9*2), SI
	ADDQ         $2, CX
	CMPQ         CX, R8
	JLT          rows
	VZEROUPPER
	RET
