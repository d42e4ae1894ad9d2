//go:build !purego

#include "textflag.h"

// Set.Skew, in 4×4 blocks on and above the diagonal. The last block of a row or column overlaps
// the one before. Each asks for as much of the memory ahead as it reads, in order.
TEXT ·skewAVX2(SB), NOSPLIT, $0-56
	MOVQ     gaps_base+0(FP), DI
	MOVQ     gaps_len+8(FP), R15
	MOVQ     a_base+24(FP), R14
	MOVQ     n+48(FP), R8
	MOVQ     R8, R11
	SHLQ     $3, R8              // bytes in a row
	IMULQ    R8, R11             // and in a matrix
	LEAQ     (R8)(R8*2), R9
	MOVQ     n+48(FP), R10
	SUBQ     $4, R10             // the last block's row and column
	VPCMPEQQ Y15, Y15, Y15
	VPSRLQ   $1, Y15, Y15        // all but the sign
	CMPQ     n+48(FP), $3
	JEQ      moreThrees
	JMP      more

three:
	// Fields of 3×3 tensors are common, so that order has no inner loops. The entries are a₀ to a₈.
	VMOVUPD   8(R14), X0        // a₁ a₂
	VMOVSD    24(R14), X1
	VMOVHPD   48(R14), X1, X1   // a₃ a₆
	VMOVUPD   32(R14), X2       // a₄ a₅
	VMOVHPD   56(R14), X2, X3   // a₄ a₇
	VMOVSD    (R14), X4
	VMOVHPD   64(R14), X4, X4   // a₀ a₈
	VSUBPD    X1, X0, X0
	VSUBPD    X3, X2, X2
	VSUBPD    X4, X4, X4
	VANDPD    X15, X0, X0
	VANDPD    X15, X2, X2
	VADDPD    X2, X0, X0
	VADDPD    X4, X0, X0
	VUNPCKHPD X0, X0, X1
	VADDSD    X1, X0, X0
	VMOVSD    X0, (DI)
	ADDQ      $8, DI
	ADDQ      R11, R14

moreThrees:
	DECQ R15
	JGE  three
	VZEROUPPER
	RET

matrix:
	VXORPD Y8, Y8, Y8
	VXORPD Y9, Y9, Y9
	XORQ   BX, BX       // row
	TESTQ  R10, R10
	JLT    small
	LEAQ   (R14)(R11*1), R12

rows:
	MOVQ  BX, CX // column
	MOVQ  BX, DX
	IMULQ R8, DX
	ADDQ  R14, DX

block:
	MOVQ        CX, SI
	IMULQ       R8, SI
	ADDQ        R14, SI
	LEAQ        (SI)(BX*8), SI
	LEAQ        (DX)(CX*8), AX
	PREFETCHT1  (R12)
	PREFETCHT1  64(R12)
	PREFETCHT1  128(R12)
	ADDQ        $192, R12
	VMOVUPD     (SI), X0
	VMOVUPD     (SI)(R8*1), X1
	VMOVUPD     16(SI), X2
	VMOVUPD     16(SI)(R8*1), X3
	VINSERTF128 $1, (SI)(R8*2), Y0, Y0
	VINSERTF128 $1, (SI)(R9*1), Y1, Y1
	VINSERTF128 $1, 16(SI)(R8*2), Y2, Y2
	VINSERTF128 $1, 16(SI)(R9*1), Y3, Y3
	VUNPCKLPD   Y1, Y0, Y4
	VUNPCKHPD   Y1, Y0, Y5
	VUNPCKLPD   Y3, Y2, Y6
	VUNPCKHPD   Y3, Y2, Y7
	VSUBPD      (AX), Y4, Y4
	VSUBPD      (AX)(R8*1), Y5, Y5
	VSUBPD      (AX)(R8*2), Y6, Y6
	VSUBPD      (AX)(R9*1), Y7, Y7
	VANDPD      Y15, Y4, Y4
	VANDPD      Y15, Y5, Y5
	VANDPD      Y15, Y6, Y6
	VANDPD      Y15, Y7, Y7
	VADDPD      Y4, Y8, Y8
	VADDPD      Y5, Y9, Y9
	VADDPD      Y6, Y8, Y8
	VADDPD      Y7, Y9, Y9
	CMPQ        CX, R10
	JEQ         nextRows
	ADDQ        $4, CX
	CMPQ        CX, R10
	CMOVQGT     R10, CX
	JMP         block

nextRows:
	CMPQ    BX, R10
	JEQ     total
	ADDQ    $4, BX
	CMPQ    BX, R10
	CMOVQGT R10, BX
	JMP     rows

total:
	VADDPD       Y9, Y8, Y8
	VEXTRACTF128 $1, Y8, X0
	VADDPD       X0, X8, X8
	VUNPCKHPD    X8, X8, X0
	VADDSD       X0, X8, X8
	JMP          store

small:
	MOVQ R14, DX // the entry on the diagonal

smallRow:
	MOVQ DX, SI
	MOVQ DX, AX
	MOVQ BX, CX

entry:
	VMOVSD (AX), X0
	VSUBSD (SI), X0, X0
	VANDPD X15, X0, X0
	VADDSD X0, X8, X8
	ADDQ   $8, AX
	ADDQ   R8, SI
	ADDQ   $8, CX
	CMPQ   CX, R8
	JLT    entry
	LEAQ   8(DX)(R8*1), DX
	ADDQ   $8, BX
	CMPQ   BX, R8
	JLT    smallRow

store:
	VMOVSD X8, (DI)
	ADDQ   $8, DI
	ADDQ   R11, R14

more:
	DECQ R15
	JGE  matrix
	VZEROUPPER
	RET
