//go:build !purego

#include "textflag.h"

// Set.Transpose, in 2×2 blocks. An odd last row or column goes by single elements.
// R0 points at a pair of rows of dst and R2 at that pair of columns of src; R6 and R7
// move along them. R5 counts down the columns and R8 the rows.
TEXT ·transposeNEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD ldd+24(FP), R1
	MOVD src_base+32(FP), R2
	MOVD lds+56(FP), R3
	MOVD rows+64(FP), R4
	MOVD cols+72(FP), R5
	LSL  $3, R1
	LSL  $3, R3

columns:
	MOVD R0, R6
	MOVD R2, R7
	MOVD R4, R8
	CMP  $2, R5
	BLT  lastColumn
	ADD  R1, R0, R9

block:
	CMP     $2, R8
	BLT     lastRow
	VLD1.P  (R7)(R3), [V0.D2]
	VLD1.P  (R7)(R3), [V1.D2]
	VZIP1   V1.D2, V0.D2, V2.D2
	VZIP2   V1.D2, V0.D2, V3.D2
	FMOVQ.P F2, 16(R6)
	FMOVQ.P F3, 16(R9)
	SUB     $2, R8
	B       block

lastRow:
	CBZ  R8, next
	LDP  (R7), (R10, R11)
	MOVD R10, (R6)
	MOVD R11, (R9)

next:
	ADD R1<<1, R0
	ADD $16, R2
	SUB $2, R5
	B   columns

lastColumn:
	CBZ R5, done

element:
	CBZ    R8, done
	MOVD   (R7), R10
	MOVD.P R10, 8(R6)
	ADD    R3, R7
	SUB    $1, R8
	B      element

done:
	RET
