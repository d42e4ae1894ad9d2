// Vector kernels. Each is a STEP on one vector, expanded by STREAM.

// Whole-vector counterparts of LOADT and STORET.
#define LOADV(mem, v) VMOVUPD mem, v
#define STOREV(v, mem) VMOVUPD v, mem

// STREAM runs STEP(offset, accumulator, load, store) over CX elements at byte
// index BX: four vectors at a time into V0 … V3, then one, then the tail.
#define STREAM(STEP) \
	SUBQ $(4*VL), CX;                \
	JLT  ones;                       \
fours:                               \
	STEP(0, V0, LOADV, STOREV);      \
	STEP(VB, V1, LOADV, STOREV);     \
	STEP((2*VB), V2, LOADV, STOREV); \
	STEP((3*VB), V3, LOADV, STOREV); \
	ADDQ $(4*VB), BX;                \
	SUBQ $(4*VL), CX;                \
	JGE  fours;                      \
ones:                                \
	ADDQ $(3*VL), CX;                \
	JLT  tail;                       \
single:                              \
	STEP(0, V1, LOADV, STOREV);      \
	ADDQ $VB, BX;                    \
	SUBQ $VL, CX;                    \
	JGE  single;                     \
tail:                                \
	ADDQ $VL, CX;                    \
	JEQ  done;                       \
	TAIL(CX);                        \
	STEP(0, V0, LOADT, STORET);      \
done:

// ALIGN does the elements before the first aligned vector of a long y (DI),
// because a store that straddles two cache lines costs double. Only kernels
// without a sum use it, so that no result depends on an address.
#define ALIGN(STEP) \
	XORQ BX, BX;                \
	CMPQ CX, $(4*VL);           \
	JLT  aligned;               \
	MOVQ DI, R8;                \
	NEGQ R8;                    \
	ANDQ $(VB-1), R8;           \
	JEQ  aligned;               \
	SHRQ $3, R8;                \
	TAIL(R8);                   \
	STEP(0, V0, LOADT, STORET); \
	LEAQ (BX)(R8*8), BX;        \
	SUBQ R8, CX;                \
aligned:

#define START_SUM XORQ BX, BX; ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3)
#define END_SUM(op) op V1, V0, V0; op V3, V2, V2; op V2, V0, V0; FOLD(op, V0, Y0, X0)

#define DOT_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); load(o(DI)(BX*1), V5); VFMADD231PD V4, V5, acc

// Set.Dot
TEXT FN_DOT(SB), NOSPLIT, $0-56
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	MOVQ y_base+24(FP), DI
	START_SUM
	STREAM(DOT_STEP)
	END_SUM(VADDPD)
	VMOVSD X0, ret+48(FP)
	VZEROUPPER
	RET

#define SQ_DIST_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); load(o(DI)(BX*1), V5); VSUBPD V5, V4, V4; VFMADD231PD V4, V4, acc

// Set.SqDist
TEXT FN_SQ_DIST(SB), NOSPLIT, $0-56
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	MOVQ y_base+24(FP), DI
	START_SUM
	STREAM(SQ_DIST_STEP)
	END_SUM(VADDPD)
	VMOVSD X0, ret+48(FP)
	VZEROUPPER
	RET

// VMAXPD drops NaN, so V6 gathers the bits of x − x, which is 0 for finite x.
#define MAX_ABS_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); VSUBPD V4, V4, V5; VORPD V5, V6, V6; VANDPD V7, V4, V4; VMAXPD V4, acc, acc

// Set.MaxAbs
TEXT FN_MAX_ABS(SB), NOSPLIT, $0-32
	MOVQ    x_base+0(FP), SI
	MOVQ    x_len+8(FP), CX
	VMOVUPD absBits<>(SB), V7
	ZERO(V6)
	START_SUM
	STREAM(MAX_ABS_STEP)
	END_SUM(VMAXPD)
	FOLD(VORPD, V6, Y6, X6)
	VADDSD  X6, X0, X0
	VMOVSD  X0, ret+24(FP)
	VZEROUPPER
	RET

// LOAD_AXPY reads the leading arguments (y, alpha, x).
#define LOAD_AXPY \
	MOVQ y_base+0(FP), DI; MOVQ y_len+8(FP), CX; VBROADCASTSD alpha+24(FP), V8; MOVQ x_base+32(FP), SI

#define SCALE_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); VMULPD V8, V4, V4; store(V4, o(DI)(BX*1))

// Set.Scale
TEXT FN_SCALE(SB), NOSPLIT, $0-56
	LOAD_AXPY
	ALIGN(SCALE_STEP)
	STREAM(SCALE_STEP)
	VZEROUPPER
	RET

// Leaves x in V4 and the new y in V5.
#define AXPY_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); load(o(DI)(BX*1), V5); VFMADD231PD V8, V4, V5; store(V5, o(DI)(BX*1))

// Set.Axpy
TEXT FN_AXPY(SB), NOSPLIT, $0-56
	LOAD_AXPY
	ALIGN(AXPY_STEP)
	STREAM(AXPY_STEP)
	VZEROUPPER
	RET

#define AXPY2_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); load(o(DI)(BX*1), V5); load(o(DX)(BX*1), V6); \
	VFMADD231PD V8, V4, V5; VFMADD231PD V9, V6, V5; store(V5, o(DI)(BX*1))

// Set.Axpy2
TEXT FN_AXPY2(SB), NOSPLIT, $0-88
	LOAD_AXPY
	VBROADCASTSD beta+56(FP), V9
	MOVQ         z_base+64(FP), DX
	ALIGN(AXPY2_STEP)
	STREAM(AXPY2_STEP)
	VZEROUPPER
	RET

// This one streams a y that is far larger than the caches, 8 KB of a row at a time.
#define AXPY_DOT_STEP(o, acc, load, store) \
	PREFETCHT1 (o+8192)(DI)(BX*1);         \
	load(o(DX)(BX*1), V6); AXPY_STEP(o, acc, load, store); VFMADD231PD V5, V6, acc

// Set.AxpyDot
TEXT FN_AXPY_DOT(SB), NOSPLIT, $0-88
	LOAD_AXPY
	MOVQ   z_base+56(FP), DX
	START_SUM
	STREAM(AXPY_DOT_STEP)
	END_SUM(VADDPD)
	VMOVSD X0, ret+80(FP)
	VZEROUPPER
	RET

#define DOT_AXPY_STEP(o, acc, load, store) \
	load(o(DX)(BX*1), V6); AXPY_STEP(o, acc, load, store); VFMADD231PD V4, V6, acc

// Set.DotAxpy
TEXT FN_DOT_AXPY(SB), NOSPLIT, $0-88
	LOAD_AXPY
	MOVQ   z_base+56(FP), DX
	START_SUM
	STREAM(DOT_AXPY_STEP)
	END_SUM(VADDPD)
	VMOVSD X0, ret+80(FP)
	VZEROUPPER
	RET
