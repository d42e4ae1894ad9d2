// Lane kernels that scale, tridiagonalise and multiply. An element is one
// vector, so these are scalar algorithms with no tails and no shuffles.

#define BYTES(r) IMULQ $VB, r

// Set.LaneScale
TEXT FN_LANE_SCALE(SB), NOSPLIT, $0-56
	MOVQ n+0(FP), R8
	BYTES(R8)
	MOVQ a_base+8(FP), SI
	XORQ CX, CX           // offset of the diagonal in row SI
	ZERO(V0)              // largest exponent field: +Inf for Inf and NaN
	VMOVUPD exponentBits<>(SB), V3

scanRow:
	MOVQ CX, BX

scan:
	VANDPD (SI)(BX*1), V3, V1
	VMAXPD V1, V0, V0
	ADDQ   $VB, BX
	CMPQ   BX, R8
	JLT    scan
	ADDQ   R8, SI
	ADDQ   $VB, CX
	CMPQ   CX, R8
	JLT    scanRow

	VCMPPD  IS_LT, V3, V0, M0
	VMAXPD  minNormal<>(SB), V0, V0
	VMOVUPD one<>(SB), V1
	VDIVPD  V0, V1, V1
	VSUBPD  V0, V0, V2              // Inf − Inf makes the NaN
	VADDPD  V2, V0, V0
	MOVQ    scale_base+32(FP), DI
	VMOVUPD V0, (DI)
	MOVQ    a_base+8(FP), SI
	XORQ    CX, CX

scaleRow:
	MOVQ CX, BX

scale:
	VMULPD  (SI)(BX*1), V1, V2
	KEEP(M0, V2, V2)
	VMOVUPD V2, (SI)(BX*1)
	ADDQ    $VB, BX
	CMPQ    BX, R8
	JLT     scale
	ADDQ    R8, SI
	ADDQ    $VB, CX
	CMPQ    CX, R8
	JLT     scaleRow
	VZEROUPPER
	RET

// Set.LaneReflector. β = −sign(x₀)·‖x‖, τ = (β − x₀)/β, u = x/(x₀ − β).
TEXT FN_LANE_REFLECTOR(SB), NOSPLIT, $0-80
	MOVQ m+0(FP), R8
	BYTES(R8)
	MOVQ x_base+8(FP), SI
	MOVQ beta_base+32(FP), DI
	MOVQ tau_base+56(FP), DX
	ZERO(V1)
	MOVQ $VB, BX

square:
	VMOVUPD     (SI)(BX*1), V2
	VFMADD231PD V2, V2, V1
	ADDQ        $VB, BX
	CMPQ        BX, R8
	JLT         square

	VCMPPD      IS_GT, tinySquare<>(SB), V1, M0
	VMOVUPD     (SI), V0
	VFMADD231PD V0, V0, V1
	VSQRTPD     V1, V1
	VANDPD      signBit<>(SB), V0, V2
	VORPD       V2, V1, V1            // −β
	VADDPD      V1, V0, V2            // x₀ − β
	VMOVUPD     one<>(SB), V4
	VMOVUPD     V4, (SI)
	VDIVPD      V2, V4, V4
	KEEP(M0, V4, V4)
	VDIVPD      V1, V2, V3
	KEEP(M0, V3, V3)
	VMOVUPD     V3, (DX)
	VXORPD      signBit<>(SB), V1, V1
	SELECT(M0, V1, V0, V1)
	VMOVUPD     V1, (DI)
	MOVQ        $VB, BX

scale:
	VMULPD  (SI)(BX*1), V4, V2
	VMOVUPD V2, (SI)(BX*1)
	ADDQ    $VB, BX
	CMPQ    BX, R8
	JLT     scale
	VZEROUPPER
	RET

// Set.LaneSimilar. With p = τ·A·u and w = p − ½τ·(pᵀu)·u, A −= u·wᵀ + w·uᵀ.
// Rows go from last to first, so that each starts its own element of A·u.
TEXT FN_LANE_SIMILAR(SB), NOSPLIT, $0-112
	MOVQ    m+0(FP), R8
	MOVQ    ld+32(FP), R9
	BYTES(R9)
	LEAQ    -1(R8), SI
	IMULQ   R9, SI
	ADDQ    a_base+8(FP), SI      // row i
	BYTES(R8)
	LEAQ    -VB(R8), CX           // offset of element i
	MOVQ    u_base+40(FP), DX
	MOVQ    tau_base+64(FP), AX
	VMOVUPD (AX), V8
	MOVQ    work_base+88(FP), DI

productRow:
	VMOVUPD (DX)(CX*1), V0
	VMULPD  (SI)(CX*1), V0, V1
	LEAQ    VB(CX), BX
	CMPQ    BX, R8
	JGE     productEnd

product:
	VMOVUPD     (SI)(BX*1), V2
	VFMADD231PD (DX)(BX*1), V2, V1
	VFMADD213PD (DI)(BX*1), V0, V2
	VMOVUPD     V2, (DI)(BX*1)
	ADDQ        $VB, BX
	CMPQ        BX, R8
	JLT         product

productEnd:
	VMOVUPD V1, (DI)(CX*1)
	SUBQ    R9, SI
	SUBQ    $VB, CX
	JGE     productRow

	ZERO(V1)
	XORQ BX, BX

dot:
	VMOVUPD     (DI)(BX*1), V2
	VFMADD231PD (DX)(BX*1), V2, V1
	ADDQ        $VB, BX
	CMPQ        BX, R8
	JLT         dot

	VMULPD half<>(SB), V8, V2
	VMULPD V2, V1, V1
	XORQ   BX, BX

correct:
	VMOVUPD      (DI)(BX*1), V2
	VFNMADD231PD (DX)(BX*1), V1, V2
	VMULPD       V8, V2, V2
	VMOVUPD      V2, (DI)(BX*1)
	ADDQ         $VB, BX
	CMPQ         BX, R8
	JLT          correct

	XORQ CX, CX

updateRow:
	ADDQ    R9, SI
	VMOVUPD (DX)(CX*1), V0
	VMOVUPD (DI)(CX*1), V1
	MOVQ    CX, BX

update:
	VMOVUPD      (SI)(BX*1), V2
	VFNMADD231PD (DI)(BX*1), V0, V2
	VFNMADD231PD (DX)(BX*1), V1, V2
	VMOVUPD      V2, (SI)(BX*1)
	ADDQ         $VB, BX
	CMPQ         BX, R8
	JLT          update
	ADDQ         $VB, CX
	CMPQ         CX, R8
	JLT          updateRow
	VZEROUPPER
	RET

// Set.LaneReflect. Rows go in pairs; an odd last row is paired with itself.
TEXT FN_LANE_REFLECT(SB), NOSPLIT, $0-88
	MOVQ    m+0(FP), CX
	MOVQ    CX, R8
	BYTES(R8)
	MOVQ    z_base+8(FP), SI
	MOVQ    ld+32(FP), R9
	BYTES(R9)
	MOVQ    u_base+40(FP), DX
	MOVQ    tau_base+64(FP), AX
	VMOVUPD (AX), V8

rows:
	LEAQ    (SI)(R9*1), DI
	CMPQ    CX, $1
	CMOVQEQ SI, DI
	ZERO(V0)
	ZERO(V1)
	XORQ    BX, BX

dot:
	VMOVUPD     (DX)(BX*1), V2
	VFMADD231PD (SI)(BX*1), V2, V0
	VFMADD231PD (DI)(BX*1), V2, V1
	ADDQ        $VB, BX
	CMPQ        BX, R8
	JLT         dot
	VMULPD      V8, V0, V0
	VMULPD      V8, V1, V1
	XORQ        BX, BX

update:
	VMOVUPD      (DX)(BX*1), V2
	VMOVAPD      V2, V3
	VFNMADD213PD (SI)(BX*1), V0, V2
	VFNMADD213PD (DI)(BX*1), V1, V3
	VMOVUPD      V2, (SI)(BX*1)
	VMOVUPD      V3, (DI)(BX*1)
	ADDQ         $VB, BX
	CMPQ         BX, R8
	JLT          update
	LEAQ         (SI)(R9*2), SI
	SUBQ         $2, CX
	JGT          rows
	VZEROUPPER
	RET

// COLUMNS sums over p for the columns that TERMS covers: V8 is fₚ·aₚ, and BX
// points into row p of b.
#define COLUMNS(loop, TERMS) \
	ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3); \
	ZERO(V4); ZERO(V5); ZERO(V6); ZERO(V7); \
	MOVQ    k+8(FP), CX;                    \
	MOVQ    f_base+40(FP), AX;              \
	MOVQ    a_base+64(FP), SI;              \
	MOVQ    DX, BX;                         \
loop:                                       \
	VMOVUPD (AX), V8;                       \
	VMULPD  (SI), V8, V8;                   \
	TERMS;                                  \
	ADDQ    $VB, AX;                        \
	ADDQ    R9, SI;                         \
	ADDQ    R10, BX;                        \
	DECQ    CX;                             \
	JNE     loop

#define TERM(j, acc) VFMADD231PD (j*VB)(BX), V8, acc
#define TERMS1 TERM(0, V0)
#define TERMS2 TERMS1; TERM(1, V1)
#define TERMS3 TERMS2; TERM(2, V2)
#define TERMS4 TERMS3; TERM(3, V3)
#define TERMS8 TERMS4; TERM(4, V4); TERM(5, V5); TERM(6, V6); TERM(7, V7)
#define PUT(j, acc) VMOVUPD acc, (j*VB)(DI)
#define ADVANCE(j) ADDQ $(j*VB), DI; ADDQ $(j*VB), DX; SUBQ $j, R8

// Set.LaneRow
TEXT FN_LANE_ROW(SB), NOSPLIT, $0-128
	MOVQ n+0(FP), R8
	MOVQ c_base+16(FP), DI
	MOVQ as+88(FP), R9
	BYTES(R9)
	MOVQ b_base+96(FP), DX
	MOVQ bs+120(FP), R10
	BYTES(R10)

eight:
	CMPQ R8, $8
	JLT  four
	COLUMNS(sum8, TERMS8)
	PUT(0, V0); PUT(1, V1); PUT(2, V2); PUT(3, V3)
	PUT(4, V4); PUT(5, V5); PUT(6, V6); PUT(7, V7)
	ADVANCE(8)
	JMP  eight

four:
	CMPQ R8, $4
	JLT  rest
	COLUMNS(sum4, TERMS4)
	PUT(0, V0); PUT(1, V1); PUT(2, V2); PUT(3, V3)
	ADVANCE(4)

rest:
	CMPQ  R8, $2
	JGT   three
	JEQ   pair
	TESTQ R8, R8
	JEQ   done
	COLUMNS(sum1, TERMS1)
	PUT(0, V0)
	JMP   done

pair:
	COLUMNS(sum2, TERMS2)
	PUT(0, V0); PUT(1, V1)
	JMP done

three:
	COLUMNS(sum3, TERMS3)
	PUT(0, V0); PUT(1, V1); PUT(2, V2)

done:
	VZEROUPPER
	RET
