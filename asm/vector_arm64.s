//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// R0 counts elements. R1, R2 and R3 read x, y and z into V16 …, V20 … and V24 …,
// four registers each, and R4 writes y. V0 … V3 are sums, F30 is α and F31 is β.

#define LOAD8(p, a, b, c, d) FLDPQ 32(p), (c, d); FLDPQ.P 64(p), (a, b)
#define LOAD2(p, a, b, c, d) FMOVQ.P 16(p), a
#define LOAD1(p, a, b, c, d) FMOVD (p), a // and zero in the other lane

#define READ_X(LOAD)   LOAD(R1, F16, F17, F18, F19)
#define READ_XY(LOAD)  READ_X(LOAD); LOAD(R2, F20, F21, F22, F23)
#define READ_XYZ(LOAD) READ_XY(LOAD); LOAD(R3, F24, F25, F26, F27)

#define STORE8 FSTPQ (F22, F23), 32(R4); FSTPQ.P (F20, F21), 64(R4)
#define STORE2 FMOVQ.P F20, 16(R4)
#define STORE1 FMOVD F20, (R4)

#define WRITE_Y(STORE)    STORE
#define WRITE_NONE(STORE) NOP

// EACH takes the elements in eights, then in twos, then the odd one. STEP(i)
// works on register i of each operand.
#define EACH(READ, STEP, WRITE) \
	SUBS $8, R0;                                                    \
	BLT  rest;                                                      \
eights:                                                             \
	READ(LOAD8); STEP(0); STEP(1); STEP(2); STEP(3); WRITE(STORE8); \
	SUBS $8, R0;                                                    \
	BGE  eights;                                                    \
rest:                                                               \
	ADDS $6, R0;                                                    \
	BLT  odd;                                                       \
twos:                                                               \
	READ(LOAD2); STEP(0); WRITE(STORE2);                            \
	SUBS $2, R0;                                                    \
	BGE  twos;                                                      \
odd:                                                                \
	TBZ  $0, R0, done;                                              \
	READ(LOAD1); STEP(0); WRITE(STORE1);                            \
done:                                                               \
	NOP

// TOTAL adds up V0 … V3 in F0.
#define TOTAL FADD(1, 0, 0); FADD(3, 2, 2); FADD(2, 0, 0); FADDP(0, 0, 0)

#define DOT(i)      FMLA(16+i, 20+i, i)
#define SQ_DIST(i)  FSUB(20+i, 16+i, 16+i); FMLA(16+i, 16+i, i)
#define MAX_ABS(i)  FABS(16+i, 16+i); FMAX(16+i, i, i)
#define SCALE(i)    FMUL_BY(30, 0, 16+i, 20+i)
#define AXPY(i)     FMLA_BY(30, 0, 16+i, 20+i)
#define AXPY2(i)    AXPY(i); FMLA_BY(31, 0, 24+i, 20+i)
#define AXPY_DOT(i) AXPY(i); FMLA(20+i, 24+i, i)
#define DOT_AXPY(i) AXPY(i); FMLA(16+i, 24+i, i)

// Set.Dot: Σ xᵢ·yᵢ.
TEXT ·dotNEON(SB), NOSPLIT, $0-56
	MOVD  x_len+8(FP), R0
	MOVD  x_base+0(FP), R1
	MOVD  y_base+24(FP), R2
	CLEAR(V0, V1, V2, V3)
	EACH(READ_XY, DOT, WRITE_NONE)
	TOTAL
	FMOVD F0, ret+48(FP)
	RET

// Set.SqDist: Σ (xᵢ − yᵢ)².
TEXT ·sqDistNEON(SB), NOSPLIT, $0-56
	MOVD  x_len+8(FP), R0
	MOVD  x_base+0(FP), R1
	MOVD  y_base+24(FP), R2
	CLEAR(V0, V1, V2, V3)
	EACH(READ_XY, SQ_DIST, WRITE_NONE)
	TOTAL
	FMOVD F0, ret+48(FP)
	RET

// Set.MaxAbs: max |xᵢ|, or NaN if any is not finite. FMAX passes NaN on.
TEXT ·maxAbsNEON(SB), NOSPLIT, $0-32
	MOVD  x_len+8(FP), R0
	MOVD  x_base+0(FP), R1
	CLEAR(V0, V1, V2, V3)
	EACH(READ_X, MAX_ABS, WRITE_NONE)
	FMAX(1, 0, 0); FMAX(3, 2, 2); FMAX(2, 0, 0); FMAXP(0, 0, 0)
	FSUBD F0, F0, F1 // NaN for ∞, else 0
	FADDD F1, F0
	FMOVD F0, ret+24(FP)
	RET

// Set.Scale: y = α·x.
TEXT ·scaleNEON(SB), NOSPLIT, $0-56
	MOVD  y_len+8(FP), R0
	MOVD  x_base+32(FP), R1
	MOVD  y_base+0(FP), R4
	FMOVD alpha+24(FP), F30
	EACH(READ_X, SCALE, WRITE_Y)
	RET

// Set.Axpy: y += α·x.
TEXT ·axpyNEON(SB), NOSPLIT, $0-56
	MOVD  y_len+8(FP), R0
	MOVD  x_base+32(FP), R1
	MOVD  y_base+0(FP), R2
	MOVD  R2, R4
	FMOVD alpha+24(FP), F30
	EACH(READ_XY, AXPY, WRITE_Y)
	RET

// Set.Axpy2: y += α·x + β·z.
TEXT ·axpy2NEON(SB), NOSPLIT, $0-88
	MOVD  y_len+8(FP), R0
	MOVD  x_base+32(FP), R1
	MOVD  y_base+0(FP), R2
	MOVD  z_base+64(FP), R3
	MOVD  R2, R4
	FMOVD alpha+24(FP), F30
	FMOVD beta+56(FP), F31
	EACH(READ_XYZ, AXPY2, WRITE_Y)
	RET

// Set.AxpyDot: y += α·x, then Σ yᵢ·zᵢ.
TEXT ·axpyDotNEON(SB), NOSPLIT, $0-88
	MOVD  y_len+8(FP), R0
	MOVD  x_base+32(FP), R1
	MOVD  y_base+0(FP), R2
	MOVD  z_base+56(FP), R3
	MOVD  R2, R4
	FMOVD alpha+24(FP), F30
	CLEAR(V0, V1, V2, V3)
	EACH(READ_XYZ, AXPY_DOT, WRITE_Y)
	TOTAL
	FMOVD F0, ret+80(FP)
	RET

// Set.DotAxpy: y += α·x, and Σ xᵢ·zᵢ.
TEXT ·dotAxpyNEON(SB), NOSPLIT, $0-88
	MOVD  y_len+8(FP), R0
	MOVD  x_base+32(FP), R1
	MOVD  y_base+0(FP), R2
	MOVD  z_base+56(FP), R3
	MOVD  R2, R4
	FMOVD alpha+24(FP), F30
	CLEAR(V0, V1, V2, V3)
	EACH(READ_XYZ, DOT_AXPY, WRITE_Y)
	TOTAL
	FMOVD F0, ret+80(FP)
	RET
