// TURN sets (x, y) = (c·x − s·y, s·x + c·y), with c in V6 and s in V7.
#define TURN(x, y) \
	VMOVUPD x, V0; VMOVUPD y, V1; VMULPD V7, V0, V2; VMULPD V6, V0, V0; \
	VFMADD231PD V6, V1, V2; VFNMADD231PD V7, V1, V0; VMOVUPD V0, x; VMOVUPD V2, y

// Set.LaneRotate. With δ = (a_qq − a_pp)/2, h = √(δ² + a_pq²) and u = |δ| + h, the
// cosine and sine are u and sign(δ)·a_pq over √(2·h·u), and the diagonal moves by
// sign(δ)·2·h·s². Groups are independent, so the CPU overlaps their roots.
TEXT FN_LANE_ROTATE(SB), NOSPLIT, $0-81
	MOVQ    a_base+0(FP), SI
	MOVQ    a_len+8(FP), CX
	LEAQ    (SI)(CX*8), CX
	MOVQ    z_base+24(FP), DI
	MOVQ    p+48(FP), AX
	MOVQ    q+56(FP), BX
	IMUL3Q  $(4*VB), AX, R8  // a_pp
	IMUL3Q  $(4*VB), BX, R9  // a_qq
	IMUL3Q  $(3*VB), AX, AX  // row p
	IMUL3Q  $VB, BX, R10
	ADDQ    AX, R10          // a_pq
	IMUL3Q  $(3*VB), BX, BX  // row q
	MOVQ    rp+64(FP), R11
	BYTES(R11)
	MOVQ    rq+72(FP), R12
	BYTES(R12)
	XORQ    DX, DX
	VMOVUPD one<>(SB), V11
	ZERO(V10)

group:
	VMOVUPD     (SI)(R8*1), V0
	VMOVUPD     (SI)(R9*1), V1
	VMOVUPD     (SI)(R10*1), V2
	VMOVUPD     V10, (SI)(R10*1)
	VMULPD      V0, V1, V3
	VANDPD      absBits<>(SB), V3, V3
	VMOVUPD     splitFloor<>(SB), V4
	VFMADD231PD splitRelative<>(SB), V3, V4
	VMULPD      V2, V2, V5
	VCMPPD      IS_GT, V4, V5, M0
	MTEST(M0)
	JEQ         next
	MOVQ        $1, DX

	VSUBPD      V0, V1, V3
	VMULPD      half<>(SB), V3, V3    // δ
	VFMADD231PD V3, V3, V5
	VSQRTPD     V5, V5                // h
	VANDPD      signBit<>(SB), V3, V4
	VXORPD      V4, V3, V3
	VADDPD      V5, V3, V6            // u
	VADDPD      V5, V5, V5
	VMULPD      V5, V6, V7
	VSQRTPD     V7, V7
	VDIVPD      V7, V11, V7
	VMULPD      V7, V6, V6
	SELECT(M0, V6, V11, V6)           // c
	VXORPD      V4, V2, V2
	VMULPD      V2, V7, V7
	KEEP(M0, V7, V7)                  // s
	VXORPD      V4, V5, V5
	VMULPD      V7, V5, V5
	VFNMADD231PD V7, V5, V0
	VFMADD231PD V7, V5, V1
	VMOVUPD     V0, (SI)(R8*1)
	VMOVUPD     V1, (SI)(R9*1)
	TURN((SI)(R11*1), (SI)(R12*1))
	TURN((DI)(AX*1), (DI)(BX*1))
	TURN(VB(DI)(AX*1), VB(DI)(BX*1))
	TURN((2*VB)(DI)(AX*1), (2*VB)(DI)(BX*1))

next:
	ADDQ $(9*VB), SI
	ADDQ $(9*VB), DI
	CMPQ SI, CX
	JNE  group
	MOVB DX, ret+80(FP)
	VZEROUPPER
	RET
