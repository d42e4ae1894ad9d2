// Kernels of the secular equation. SI is d, V8 the origin and V9 is τ.

// The second slice, in DI, is zz, prod or z.
#define LOAD_SECULAR MOVQ d_base+0(FP), SI; MOVQ d_len+8(FP), CX; MOVQ second_base+24(FP), DI

#define DELTA(v) VSUBPD V8, v, v; VSUBPD V9, v, v

// Past the end δ becomes 1, so that nothing is divided by zero.
#define DELTA_TAIL(v) LOADT((SI), v); DELTA(v); VMOVUPD one<>(SB), V10; SELECT(M3, v, V10, v)

// Adds zz·r and zz·r², for r = 1/δ.
#define ACCUMULATE(zz, r, sum, slope) VMULPD zz, r, V7; VADDPD V7, sum, sum; VFMADD231PD V7, r, slope

// Set.SecularSums. Division sets the pace, so two vectors share one:
// 1/a = b/(a·b). Deflation keeps |δ| far from the limits of the exponent.
TEXT FN_SECULAR_SUMS(SB), NOSPLIT, $0-80
	LOAD_SECULAR
	VBROADCASTSD origin+48(FP), V8
	VBROADCASTSD tau+56(FP), V9
	VMOVUPD      one<>(SB), V10
	START_SUM
	SUBQ         $(2*VL), CX
	JLT          single

pair:
	VMOVUPD (SI), V4
	VMOVUPD VB(SI), V5
	DELTA(V4)
	DELTA(V5)
	VMULPD  V4, V5, V6
	VDIVPD  V6, V10, V6
	VMULPD  V6, V4, V4
	VMULPD  V6, V5, V5
	ACCUMULATE((DI), V5, V0, V1)
	ACCUMULATE(VB(DI), V4, V2, V3)
	ADDQ    $(2*VB), SI
	ADDQ    $(2*VB), DI
	SUBQ    $(2*VL), CX
	JGE     pair

single:
	ADDQ    $VL, CX
	JLT     tail
	VMOVUPD (SI), V4
	DELTA(V4)
	VDIVPD  V4, V10, V4
	ACCUMULATE((DI), V4, V0, V1)
	ADDQ    $VB, SI
	ADDQ    $VB, DI
	SUBQ    $VL, CX

tail:
	ADDQ   $VL, CX
	JEQ    done
	TAIL(CX)
	DELTA_TAIL(V4)
	VDIVPD V4, V10, V4
	LOADT((DI), V5)
	ACCUMULATE(V5, V4, V2, V3)

done:
	VADDPD V2, V0, V0
	VADDPD V3, V1, V1
	FOLD(VADDPD, V0, Y0, X0)
	FOLD(VADDPD, V1, Y1, X1)
	VMOVSD X0, sum+64(FP)
	VMOVSD X1, slope+72(FP)
	VZEROUPPER
	RET

// What lies past the end is computed, whatever it gives, but not stored.
#define WEIGHT_STEP(o, acc, load, store) \
	load(o(SI)(BX*1), V4); load(o(DI)(BX*1), V6); VSUBPD V10, V4, V5; DELTA(V4); \
	VDIVPD V5, V4, V4; VMULPD V4, V6, V6; store(V6, o(DI)(BX*1))

// Set.SecularWeights
TEXT FN_SECULAR_WEIGHTS(SB), NOSPLIT, $0-72
	LOAD_SECULAR
	VBROADCASTSD origin+48(FP), V8
	VBROADCASTSD tau+56(FP), V9
	VBROADCASTSD pole+64(FP), V10
	XORQ         BX, BX
	STREAM(WEIGHT_STEP)
	VZEROUPPER
	RET

// Set.SecularVector
TEXT FN_SECULAR_VECTOR(SB), NOSPLIT, $0-96
	LOAD_SECULAR
	MOVQ         x_base+48(FP), DX
	VBROADCASTSD origin+72(FP), V8
	VBROADCASTSD tau+80(FP), V9
	ZERO(V0)
	SUBQ         $VL, CX
	JLT          tail

vector:
	VMOVUPD     (SI), V4
	VMOVUPD     (DI), V5
	DELTA(V4)
	VDIVPD      V4, V5, V5
	VMOVUPD     V5, (DX)
	VFMADD231PD V5, V5, V0
	ADDQ        $VB, SI
	ADDQ        $VB, DI
	ADDQ        $VB, DX
	SUBQ        $VL, CX
	JGE         vector

tail:
	ADDQ        $VL, CX
	JEQ         done
	TAIL(CX)
	DELTA_TAIL(V4)
	LOADT((DI), V5)
	VDIVPD      V4, V5, V5
	STORET(V5, (DX))
	VFMADD231PD V5, V5, V0

done:
	FOLD(VADDPD, V0, Y0, X0)
	VMOVSD X0, ret+88(FP)
	VZEROUPPER
	RET
