//go:build !purego

#include "textflag.h"

// Set.Transpose, in 4×4 blocks. The last block of a row or column overlaps the
// one before, so only a matrix thinner than a block needs scalar code.
TEXT ·transposeAVX2(SB), NOSPLIT, $0-80
	MOVQ ldd+24(FP), R8
	MOVQ lds+56(FP), R9
	SHLQ $3, R8
	SHLQ $3, R9
	MOVQ rows+64(FP), R10
	MOVQ cols+72(FP), R11
	XORQ CX, CX           // column
	CMPQ R10, $4
	JLT  thin
	CMPQ R11, $4
	JLT  thin
	SUBQ $4, R10          // the last block's row and column
	SUBQ $4, R11
	LEAQ (R8)(R8*2), R12
	LEAQ (R9)(R9*2), R13

columns:
	MOVQ  src_base+32(FP), R14
	LEAQ  (R14)(CX*8), R14
	MOVQ  CX, DX
	IMULQ R8, DX
	ADDQ  dst_base+0(FP), DX
	XORQ  BX, BX               // row

block:
	MOVQ        BX, SI
	IMULQ       R9, SI
	ADDQ        R14, SI
	LEAQ        (DX)(BX*8), DI
	VMOVUPD     (SI), X0
	VMOVUPD     (SI)(R9*1), X1
	VMOVUPD     16(SI), X2
	VMOVUPD     16(SI)(R9*1), X3
	VINSERTF128 $1, (SI)(R9*2), Y0, Y0
	VINSERTF128 $1, (SI)(R13*1), Y1, Y1
	VINSERTF128 $1, 16(SI)(R9*2), Y2, Y2
	VINSERTF128 $1, 16(SI)(R13*1), Y3, Y3
	VUNPCKLPD   Y1, Y0, Y4
	VUNPCKHPD   Y1, Y0, Y5
	VUNPCKLPD   Y3, Y2, Y6
	VUNPCKHPD   Y3, Y2, Y7
	VMOVUPD     Y4, (DI)
	VMOVUPD     Y5, (DI)(R8*1)
	VMOVUPD     Y6, (DI)(R8*2)
	VMOVUPD     Y7, (DI)(R12*1)
	CMPQ        BX, R10
	JEQ         nextColumns
	ADDQ        $4, BX
	CMPQ        BX, R10
	CMOVQGT     R10, BX
	JMP         block

nextColumns:
	CMPQ    CX, R11
	JEQ     done
	ADDQ    $4, CX
	CMPQ    CX, R11
	CMOVQGT R11, CX
	JMP     columns

thin:
	MOVQ  dst_base+0(FP), DI
	TESTQ R10, R10
	JEQ   done

column:
	CMPQ CX, R11
	JGE  done
	MOVQ src_base+32(FP), SI
	XORQ BX, BX

element:
	MOVQ (SI)(CX*8), AX
	MOVQ AX, (DI)(BX*8)
	ADDQ R9, SI
	INCQ BX
	CMPQ BX, R10
	JLT  element
	ADDQ R8, DI
	INCQ CX
	JMP  column

done:
	VZEROUPPER
	RET
